# cuweld_add_objects(<name> [EXCLUDE_FROM_ALL] <source>... [<options>])
#
# Compiles and device-links the sources, with the static libraries that they link, so that a linker
# which knows nothing of CUDA accepts them. In CMake, link <name> to any target. For a link outside
# CMake, the target's property CUWELD_OBJECTS lists the object files, and CUWELD_LINK_LIBRARIES the
# libraries that must follow them. Under a multi-config generator the objects' paths hold $<CONFIG>.
function(cuweld_add_objects name)
  _cuweld_parse_target_arguments()
  _cuweld_check_sources(arg EXCLUDE_FROM_ALL)
  _cuweld_require_cuda()

  set(directory "${CMAKE_CURRENT_BINARY_DIR}")
  set(stamp "${CMAKE_CURRENT_BINARY_DIR}/CMakeFiles/${name}.stamp")
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    string(APPEND directory /$<CONFIG>)
    string(APPEND stamp .$<CONFIG>)
  endif()

  # CMake does not redo a static library's device link when a library that it links changes. An
  # empty source file that depends on those libraries forces it to.
  set(libraries "$<TARGET_PROPERTY:${name},_CUWELD_ARCHIVES>")
  add_custom_command(
    OUTPUT "${stamp}.cpp"
    COMMAND "${CMAKE_COMMAND}" -E touch "${stamp}.cpp"
    DEPENDS "${libraries}"
    COMMENT "Checking the libraries of ${name}"
    VERBATIM
  )
  add_library(${name} STATIC ${arg_UNPARSED_ARGUMENTS} "${stamp}.cpp")
  _cuweld_set_library_defaults(${name})
  _cuweld_configure(${name} arg)
  set_property(TARGET ${name} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS ON)

  set(archives "$<TARGET_GENEX_EVAL:${name},$<TARGET_PROPERTY:${name},_CUWELD_ARCHIVE_FILES>>")
  if(MSVC)
    # Microsoft's linker cannot merge objects, but accepts a library in place of an object.
    set(object "${directory}/${name}.objects.lib")
    set(merge "${CMAKE_AR}" /nologo "/out:${object}")
    list(APPEND merge $<TARGET_FILE:${name}> "${archives}")
  else()
    set(object "${directory}/${name}${CMAKE_CXX_OUTPUT_EXTENSION}")
    set(merge "${CMAKE_LINKER}" -r -o "${object}")
    list(APPEND merge --whole-archive $<TARGET_FILE:${name}> --no-whole-archive)
    list(APPEND merge --start-group "${archives}" --end-group)
  endif()
  add_custom_command(
    TARGET ${name}
    POST_BUILD
    COMMAND "${CMAKE_COMMAND}" -E make_directory "${directory}"
    COMMAND ${merge}
    BYPRODUCTS "${object}"
    COMMAND_EXPAND_LISTS
    VERBATIM
  )
  set_property(TARGET ${name} PROPERTY CUWELD_OBJECTS "${object}")
  if(CUWELD_CUDA_FOUND)
    get_property(runtime TARGET ${name} PROPERTY CUDA_RUNTIME_LIBRARY)
    _cuweld_runtime_libraries(libraries "${runtime}" TRUE)
    set_property(TARGET ${name} PROPERTY CUWELD_LINK_LIBRARIES "${libraries}")
  endif()
endfunction()
