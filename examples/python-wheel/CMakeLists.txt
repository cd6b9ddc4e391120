# A Python project that builds its own wheel. With cuweld on PATH, `pip wheel .` makes it.
cmake_minimum_required(VERSION 3.22)
project(python_wheel LANGUAGES CXX)

find_package(cuweld REQUIRED)
# A wheel is for other machines too, so it is not built for this one's GPU alone.
cuweld_enable_cuda(ARCHITECTURES all-major)
find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)

# The CUDA runtime is linked in, so the wheel's user needs only a driver.
cuweld_add_python_module(norms module.cpp norm.cu square.cu)
install(TARGETS norms DESTINATION .)

enable_testing()
add_test(NAME norms COMMAND Python::Interpreter "${PROJECT_SOURCE_DIR}/check.py")
set_tests_properties(
  norms
  PROPERTIES ENVIRONMENT PYTHONPATH=$<TARGET_FILE_DIR:norms> LABELS gpu SKIP_RETURN_CODE 77
)
