add_component(
  SOURCES batches.cpp cost.cpp host_uses.cpp inputs.cpp islands.cpp symbol_table.cpp
  LINKS cuweld_binary
)
