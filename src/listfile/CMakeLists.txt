add_component(SOURCES condition.cpp edit.cpp lexer.cpp style.cpp syntax.cpp)
