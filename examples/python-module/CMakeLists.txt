# A pybind11 module whose kernel calls a class's device methods, which another file defines.
cmake_minimum_required(VERSION 3.22)
project(python_module LANGUAGES CXX)
set(CMAKE_CXX_STANDARD 17)

find_package(cuweld REQUIRED)
cuweld_enable_cuda()

find_package(Python REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(
  COMMAND "${Python_EXECUTABLE}" -c "import pybind11; print(pybind11.get_cmake_dir(), end='')"
  OUTPUT_VARIABLE pips_pybind11
  ERROR_QUIET
)
find_package(pybind11 CONFIG REQUIRED HINTS "${pips_pybind11}")

cuweld_add_python_module(particles bindings.cpp particle.cu simulate.cu)
target_link_libraries(particles PRIVATE pybind11::module)

enable_testing()
add_test(NAME particles COMMAND Python::Interpreter "${PROJECT_SOURCE_DIR}/check.py")
set_tests_properties(
  particles
  PROPERTIES ENVIRONMENT PYTHONPATH=$<TARGET_FILE_DIR:particles> LABELS gpu SKIP_RETURN_CODE 77
)
