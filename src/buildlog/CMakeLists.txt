add_component(SOURCES line_formats.cpp lines.cpp log.cpp pattern.cpp problems.cpp LINKS cuweld_os)
