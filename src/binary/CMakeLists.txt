add_component(
  SOURCES
    archive.cpp
    binary.cpp
    bytes.cpp
    coff.cpp
    contents.cpp
    cubin.cpp
    cubin_references.cpp
    demangle.cpp
    elf.cpp
    elf_host.cpp
    embedded.cpp
    fatbin.cpp
    line_table.cpp
    module.cpp
    other_kinds.cpp
    pe.cpp
    ptx.cpp
    ptx_definitions.cpp
    ptx_references.cpp
    reach.cpp
    reach_text.cpp
    runtime.cpp
    symbols.cpp
  LINKS cuweld_arch cuweld_os ${lz4_LIBRARY} ${zstd_LIBRARY}
)
target_include_directories(cuweld_binary SYSTEM PRIVATE ${lz4_INCLUDE_DIR} ${zstd_INCLUDE_DIR})
