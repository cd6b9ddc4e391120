add_component(SOURCES entry_files.cpp settings.cpp store.cpp LINKS cuweld_os ${zstd_LIBRARY})
target_include_directories(cuweld_cache SYSTEM PRIVATE ${zstd_INCLUDE_DIR})
