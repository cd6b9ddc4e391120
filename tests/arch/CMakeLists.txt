add_unit_tests(SOURCES arch_test.cpp)
target_compile_definitions(
  arch_test
  PRIVATE SHARED_CASES="${PROJECT_SOURCE_DIR}/tests/package/cases"
)
