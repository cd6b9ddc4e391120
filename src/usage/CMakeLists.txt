add_component(SOURCES completions.cpp man.cpp LINKS cuweld_os)
