add_unit_tests(SOURCES command_line_test.cpp releases_test.cpp POSIX dry_run_test.cpp forwarder_test.cpp invocation_test.cpp toolkit_test.cpp)
target_compile_definitions(nvcc_test PRIVATE TOOLS="${CUWELD_TEST_TOOLS}")
add_python_test(option_table)
