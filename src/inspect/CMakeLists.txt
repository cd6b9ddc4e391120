add_component(
  SOURCES islands.cpp json.cpp report.cpp text.cpp
  LINKS cuweld_binary cuweld_nvcc cuweld_symbols nlohmann_json::nlohmann_json
)
