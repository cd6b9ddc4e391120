add_unit_tests(SOURCES change_test.cpp configurations_test.cpp build_result_test.cpp)
add_python_test(fix)
