add_unit_tests(SOURCES text_test.cpp)
add_python_test(formats)
