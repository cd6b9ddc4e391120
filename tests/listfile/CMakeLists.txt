find_package(nlohmann_json REQUIRED)

add_unit_tests(SOURCES branch_test.cpp condition_test.cpp edit_test.cpp fuzz.cpp syntax_test.cpp LINKS cuweld_os nlohmann_json::nlohmann_json)
set(cmake "${CMAKE_COMMAND}")
if(CMAKE_CROSSCOMPILING)
  set(cmake cmake) # The target's own, on its PATH.
endif()
target_compile_definitions(
  listfile_test
  PRIVATE CMAKE_PROGRAM="${cmake}" CMAKE_ROOT="${CMAKE_ROOT}" TOOLS="${CUWELD_TEST_TOOLS}"
)
