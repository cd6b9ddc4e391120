add_component(SOURCES formats.cpp lines.cpp log.cpp pattern.cpp problems.cpp LINKS cuweld_os)
