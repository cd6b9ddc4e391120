# CTest would start this machine's Python through Wine, which drops its exit status.
set_property(TARGET Python3::Interpreter PROPERTY CROSSCOMPILING_EMULATOR "")

add_executable(msvc_tool fixtures/msvc/tool.cpp)
target_link_libraries(msvc_tool PRIVATE cuweld_os)

add_python_test(program)
add_python_test(package VARIANT ninja CASES Shapes Search)
add_python_test(
  package
  VARIANT multi-config
  CASES Shapes
  ENVIRONMENT "GENERATOR=Ninja Multi-Config" CONFIG=Debug CMAKE=3.22
)
