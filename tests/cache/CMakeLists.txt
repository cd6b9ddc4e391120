add_unit_tests(SOURCES encoding_test.cpp store_test.cpp)
target_compile_definitions(cache_test PRIVATE FIXTURES="${CMAKE_CURRENT_SOURCE_DIR}/fixtures")
