add_unit_tests(SOURCES settings_test.cpp shared_slot_test.cpp)
