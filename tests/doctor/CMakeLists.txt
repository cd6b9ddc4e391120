find_package(nlohmann_json REQUIRED)
add_unit_tests(SOURCES faults_test.cpp search_test.cpp LINKS nlohmann_json::nlohmann_json)
target_compile_definitions(
  doctor_test
  PRIVATE SHARED_CASES="${PROJECT_SOURCE_DIR}/tests/package/cases"
)
add_python_test(command CASES Command)
add_python_test(command VARIANT gpu CASES OnGpu LABELS gpu)
