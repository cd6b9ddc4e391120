add_component(
  SOURCES
    archive.cpp
    binary.cpp
    bytes.cpp
    coff.cpp
    contents.cpp
    cubin.cpp
    cubin_references.cpp
    cudart.cpp
    demangle.cpp
    elf.cpp
    elf_edit.cpp
    elf_host.cpp
    fatbin.cpp
    fatbin_sections.cpp
    gpu_support.cpp
    gpu_support_text.cpp
    line_table.cpp
    pe.cpp
    ptx.cpp
    ptx_definitions.cpp
    ptx_references.cpp
    symbols.cpp
  LINKS cuweld_arch cuweld_os ${lz4_LIBRARY} ${zstd_LIBRARY}
)
target_include_directories(cuweld_binary SYSTEM PRIVATE ${lz4_INCLUDE_DIR} ${zstd_INCLUDE_DIR})
