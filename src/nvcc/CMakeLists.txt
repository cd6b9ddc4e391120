# The two tables that the CMake package reads are compiled in, so the two halves cannot disagree.
set(toolkits "${PROJECT_SOURCE_DIR}/cmake/detail/toolkits.json")
set(options "${PROJECT_SOURCE_DIR}/cmake/detail/nvcc_options.txt")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${toolkits}" "${options}")

file(READ "${toolkits}" json)
file(
  CONFIGURE
  OUTPUT toolkits-json.h
  CONTENT "inline constexpr char toolkits_json[] = R\"json(@json@)json\";\n"
  @ONLY
)

# Each row becomes the initialiser of an OptionSpec, so a mistake in a row does not compile.
file(STRINGS "${options}" rows REGEX "^[^#]")
string(REPEAT "([^ ]+) +" 7 columns)
list(
  TRANSFORM rows
  REPLACE
    "^${columns}([^ ]+).*"
    "{Tool::\\1, ValueKind::\\2, Tool::\\3, Caching::\\4, UnderLto::\\5, HostKnows::\\6, \"\\7\", \"\\8\"},"
)
list(JOIN rows "\n" rows)
string(REGEX REPLACE "::(long|short)," "::\\1_spelling," rows "${rows}")
string(REPLACE "::-" "::none" rows "${rows}")
string(REPLACE "\"-\"" "\"\"" rows "${rows}")
string(REPLACE "*\"}" "\", true}" rows "${rows}")
file(CONFIGURE OUTPUT nvcc_options.inc CONTENT "@rows@\n" @ONLY)

add_component(
  SOURCES
    command_line.cpp
    driver.cpp
    dry_run.cpp
    host_options.cpp
    option_table.cpp
    releases.cpp
    search.cpp
    toolkit.cpp
  POSIX compile_command.cpp forwarder.cpp invocation.cpp nvlink_command.cpp tool_options.cpp
  LINKS cuweld_arch cuweld_os nlohmann_json::nlohmann_json
)
target_include_directories(cuweld_nvcc SYSTEM PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
