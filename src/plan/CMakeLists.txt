add_component(SOURCES graph.cpp slots.cpp LINKS cuweld_os)
