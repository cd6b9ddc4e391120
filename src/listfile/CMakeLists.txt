add_component(SOURCES branch.cpp condition.cpp edit.cpp lexer.cpp style.cpp syntax.cpp LINKS cuweld_os)
