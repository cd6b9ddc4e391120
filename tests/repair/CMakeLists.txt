add_unit_tests(SOURCES change_test.cpp configurations_test.cpp evidence_test.cpp)
add_script_test(fix)
