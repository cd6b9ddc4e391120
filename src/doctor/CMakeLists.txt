add_component(
  SOURCES faults.cpp host_compilers.cpp json.cpp machine.cpp test_build.cpp text.cpp
  LINKS cuweld_nvcc cuweld_report cuweld_sharing nlohmann_json::nlohmann_json
)
