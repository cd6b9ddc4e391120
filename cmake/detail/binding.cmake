# Device code that is in two links of one process, as when a static library goes into a program and
# into a shared library that it loads.
#
# Each link registers its own copy with the driver. Left alone, the loader would bind the library's
# registration, kernels and device variables to the program's, and launches would fail or mix the two
# copies. So those symbols, and the functions that lead to them, are kept to their own link. Every other
# symbol binds as in a plain target. Only the objects can tell which is which, so bind.sh does, at the link.

function(_cuweld_bind_device_symbols)
  set(every_source "")
  foreach(target IN LISTS _order)
    if(DEFINED _holders.${target})
      list(APPEND every_source ${_cuda.${target}})
    endif()
  endforeach()

  set(shared_code "")
  foreach(target IN LISTS _welded)
    if(NOT _type.${target} STREQUAL "EXECUTABLE")
      _cuweld_code_held_twice(twice)
      if(twice)
        _cuweld_bind_library()
        list(APPEND shared_code ${twice})
      endif()
    endif()
  endforeach()

  # A program with its own copy must not be given the library's functions for it.
  list(TRANSFORM shared_code PREPEND code: OUTPUT_VARIABLE shared_facts)
  foreach(target IN LISTS _device_links)
    if(_type.${target} STREQUAL "EXECUTABLE")
      set(others "${_members.${target}}")
      list(REMOVE_ITEM others ${shared_code} "")
      if(_behind.${target} OR NOT others STREQUAL "${_members.${target}}")
        _cuweld_link_through_binder()
      endif()
    endif()
  endforeach()

  foreach(target IN LISTS _order)
    if(_type.${target} MATCHES "^(STATIC|OBJECT)" AND NOT _imported.${target})
      set(others "${_gives.${target}}")
      string(REPLACE ";sealed:" ";code:" others ";${others}")
      foreach(fact IN LISTS shared_facts)
        if(fact IN_LIST others)
          _cuweld_show_references()
          break()
        endif()
      endforeach()
    endif()
  endforeach()
endfunction()

# The targets whose code the shared library `target` holds, and another link may hold too: one here,
# or one in a project that uses what is installed.
function(_cuweld_code_held_twice result)
  set(twice ${_seals.${target}})
  set(sources "")
  foreach(member IN LISTS _members.${target})
    list(APPEND sources ${_cuda.${member}})
    get_property(installed TARGET ${member} PROPERTY _CUWELD_PACKAGE)
    if(
      _holders.${member} MATCHES ";"
      OR _imported.${member}
      OR (installed AND _type.${member} STREQUAL "STATIC_LIBRARY")
    )
      list(APPEND twice ${member})
    endif()
  endforeach()

  # A file that two targets compile registers under one name in both.
  set(others "${every_source}")
  list(REMOVE_ITEM others ${sources} "")
  list(APPEND others ${sources})
  list(LENGTH others if_compiled_once)
  list(LENGTH every_source count)
  if(count GREATER if_compiled_once AND NOT twice)
    set(twice ${_members.${target}})
  endif()
  set(${result} "${twice}" PARENT_SCOPE)
endfunction()

function(_cuweld_bind_library)
  list(JOIN twice ", " names)
  message(
    STATUS
    "cuweld: ${target} keeps its own copy of the device code of ${names}, and its users get -fPIC"
  )
  _cuweld_link_through_binder()
  _cuweld_show_references()
  # The device runtime has variables and a fatbin too, and comes by -l, out of bind.sh's sight.
  set(option "$<HOST_LINK:LINKER:--exclude-libs=libcudadevrt.a>")
  set_property(TARGET ${target} APPEND PROPERTY LINK_OPTIONS "${option}")
  # A program compiled without this would copy the variables and virtual tables that are now bound.
  target_compile_options(
    ${target}
    INTERFACE $<$<COMPILE_LANGUAGE:C,CXX>:-fPIC> $<$<COMPILE_LANGUAGE:CUDA>:-Xcompiler=-fPIC>
  )
endfunction()

function(_cuweld_link_through_binder)
  if(NOT CMAKE_READELF OR NOT CMAKE_OBJDUMP)
    message(
      FATAL_ERROR
      "cuweld: linking ${target} takes readelf and objdump, as another link holds some of its device code. "
      "Install binutils, or name the programs in CMAKE_READELF and CMAKE_OBJDUMP."
    )
  endif()
  get_property(compiler GLOBAL PROPERTY _CUWELD_C_COMMAND)
  _cuweld_write_rule(
    rule
    sh
    "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/bind.sh"
    "${CMAKE_READELF}"
    "${CMAKE_OBJDUMP}"
    "/${target}.dir/"
    "${CMAKE_BINARY_DIR}/CMakeFiles/cuweld/${target}.bind"
    "${compiler}"
  )
  file(MAKE_DIRECTORY "${CMAKE_BINARY_DIR}/CMakeFiles/cuweld")
  _cuweld_link_rule(chosen ${target})
  set_property(TARGET ${target} PROPERTY RULE_LAUNCH_LINK "${rule} ${chosen}")
endfunction()

# Has the objects of `target` show what each function refers to. The host compiler's LTO would hide it.
function(_cuweld_show_references)
  _cuweld_split_sections(${target})
  set(
    option
    "$<$<OR:$<COMPILE_LANG_AND_ID:C,GNU,Clang>,$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>>:-fno-lto>"
  )
  set_property(TARGET ${target} APPEND PROPERTY COMPILE_OPTIONS "${option}")
  _cuweld_host_settings(settings ${target})
  if(settings MATCHES "-flto|OPTIMIZATION[A-Z_]*=(1|[Oo][Nn]|[TtYy])")
    message(STATUS "cuweld: ${target} is compiled with -fno-lto: two links hold its device code")
  endif()
endfunction()

# Without a section for each function and variable, a whole file is bound if any of it is.
function(_cuweld_split_sections)
  set(flags -ffunction-sections -fdata-sections)
  set(options "$<$<COMPILE_LANG_AND_ID:C,GNU,Clang>:${flags}>")
  list(APPEND options "$<$<COMPILE_LANG_AND_ID:CXX,GNU,Clang>:${flags}>")
  if(NOT _CUWELD_HOST_FLAGS MATCHES "nvc[+][+]")
    list(TRANSFORM flags PREPEND -Xcompiler=)
    list(APPEND options "$<$<COMPILE_LANGUAGE:CUDA>:${flags}>")
  endif()
  set_property(TARGET ${ARGN} APPEND PROPERTY COMPILE_OPTIONS "${options}")
endfunction()
