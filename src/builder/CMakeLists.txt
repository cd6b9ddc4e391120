add_component(
  SOURCES
    architectures.cpp
    build.cpp
    build_preset.cpp
    configurations.cpp
    configure.cpp
    cuda_options.cpp
    fingerprint.cpp
    launcher_hook.cpp
    preset.cpp
    products.cpp
    progress.cpp
    summary.cpp
  LINKS cuweld_sharing cuweld_arch cuweld_binary cuweld_diagnose nlohmann_json::nlohmann_json
)
