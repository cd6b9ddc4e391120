add_component(
  SOURCES build.cpp launcher_hook.cpp preset.cpp products.cpp progress.cpp
  LINKS cuweld_sharing cuweld_arch cuweld_binary cuweld_diagnose
)
