# Placing the device links: one in each program, shared library, module and cuweld_add_objects
# target that holds relocatable code, and none anywhere else. It sets
#
#   _device_links   the targets that have one
#   _members.T      the targets whose code T's takes, T too if it has any
#   _by_hand.T      whether CMake cannot make this one, so that a command of ours must
#   _link_architectures.T   what it links for
#   _holders.M      the links that take the code of M
#   _behind.T       the targets whose code T also gets from a shared library
#   _seals.T        the static libraries in T that hold a device link
#   _borrowers      the links whose relocatable code is all device-linked in their libraries
#   _any_shared_link   whether a shared library is among or before these links
#   _welded         every link that has a target of cuweld's in it

macro(_cuweld_settle_links)
  set(_device_links "")
  set(_welded "")
  set(links "")
  foreach(group IN LISTS _groups)
    list(GET _targets.${group} 0 target)
    if(_imported.${target})
      continue()
    endif()
    if(_own.${target} MATCHES "runtime:S" AND NOT _type.${target} MATCHES "^(MODULE|EXECUTABLE)")
      _cuweld_pass_on_runtime(${_targets.${group}})
    endif()
    if(_sealed.${target})
      list(PREPEND links ${_targets.${group}})
    elseif(_type.${target} MATCHES "^(SHARED|MODULE|EXECUTABLE)")
      list(APPEND links ${_targets.${group}})
    elseif(_type.${target} STREQUAL "STATIC_LIBRARY" AND NOT _separable.${target})
      _cuweld_leave_unlinked(${_targets.${group}})
    endif()
  endforeach()

  foreach(target IN LISTS links)
    _cuweld_gather_link_facts()
    if(_sealed.${target})
      if(_own.${target} MATCHES "runtime:S")
        set(has_cuda TRUE)
        _cuweld_place_device_link()
        _cuweld_list_archives()
      endif()
    elseif(facts MATCHES "runtime:")
      _cuweld_settle_link()
    endif()
  endforeach()
endmacro()

# CMake would device-link a static library that is not separable itself but links one that is. The
# link that it ends up in could then not see that code.
function(_cuweld_leave_unlinked)
  foreach(target IN LISTS ARGN)
    if(_gives.${target} MATCHES "code:|behind:" AND _gives.${target} MATCHES "runtime:S")
      set_property(TARGET ${target} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS OFF)
    endif()
  endforeach()
endfunction()

macro(_cuweld_settle_link)
  list(APPEND _welded ${target})
  if(facts MATCHES "nonpic:" AND NOT _type.${target} STREQUAL "EXECUTABLE")
    _cuweld_select_facts(libraries "${facts}" nonpic)
    foreach(library IN LISTS libraries)
      _cuweld_override(${library} POSITION_INDEPENDENT_CODE ON "it goes into ${target}")
    endforeach()
  endif()
  if(facts MATCHES "runtime:S")
    if(NOT _type.${target} STREQUAL "EXECUTABLE" OR facts MATCHES "behind:")
      set(_any_shared_link TRUE)
    endif()
    get_property(directory TARGET ${target} PROPERTY BINARY_DIR)
    get_directory_property(has_cuda DIRECTORY "${directory}" DEFINITION CMAKE_CUDA_COMPILER_LOADED)
    if(NOT has_cuda)
      _cuweld_keep_host_linker()
    endif()
    _cuweld_link_runtime()
    _cuweld_place_device_link()
  endif()
endmacro()

macro(_cuweld_place_device_link)
  get_property(resolve TARGET ${target} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS)
  _cuweld_select_facts(members "${facts}" code)
  if(facts MATCHES "sealed:")
    _cuweld_select_facts(_seals.${target} "${facts}" sealed)
    _cuweld_respect_seals()
  endif()
  if(facts MATCHES "behind:" AND (resolve OR NOT DEFINED resolve))
    _cuweld_select_facts(_behind.${target} "${facts}" behind)
  endif()

  if(DEFINED resolve AND NOT resolve)
    # The project does this device link itself.
  elseif(DEFINED members)
    if(facts MATCHES "behind:")
      _cuweld_select_facts(members "${facts}" "code|behind")
      list(REMOVE_DUPLICATES members)
    endif()
    list(APPEND _device_links ${target})
    set(_members.${target} "${members}")
    foreach(member IN LISTS members)
      list(APPEND _holders.${member} ${target})
    endforeach()
    _cuweld_enable_device_link()
  elseif(facts MATCHES "behind:|sealed:")
    _cuweld_override(${target} CUDA_RESOLVE_DEVICE_SYMBOLS OFF "its libraries hold its device link")
    list(APPEND _borrowers ${target})
  elseif(DEFINED _mode.${target} AND NOT DEFINED _cuda.${target})
    set_property(TARGET ${target} PROPERTY CUDA_SEPARABLE_COMPILATION OFF)
  endif()
endmacro()

# Takes out of `members` those that a static library has device-linked. CMake gives a device link
# every archive on the line, and a file can be registered only once, so no second link may follow.
function(_cuweld_respect_seals)
  set(taken "")
  foreach(seal IN LISTS _seals.${target})
    foreach(member IN LISTS _members.${seal})
      if(NOT member STREQUAL seal AND _type.${member} STREQUAL "STATIC_LIBRARY")
        if(member IN_LIST taken)
          _cuweld_refuse_second_link(${seal} ${member})
        endif()
        list(APPEND taken ${member})
        set(last ${seal} ${member})
      endif()
    endforeach()
  endforeach()
  if(taken)
    list(REMOVE_ITEM members ${taken})
    if(members)
      _cuweld_refuse_second_link(${last})
    endif()
  endif()
  set(members ${members} PARENT_SCOPE)
endfunction()

function(_cuweld_refuse_second_link seal member)
  message(
    FATAL_ERROR
    "cuweld: the device code of ${member} would be device-linked twice in ${target}: ${seal} has "
    "done so already. Make ${seal} with cuweld_add_library(${seal} STATIC), so that one device "
    "link in ${target} takes everything."
  )
endfunction()

function(_cuweld_enable_device_link)
  get_property(own TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
  string(REPLACE ";" "," own_fact "arch:${own}")
  set(others "${facts}")
  list(FILTER others INCLUDE REGEX "^arch:")
  list(REMOVE_ITEM others "${own_fact}")
  set(architectures "${own}")
  if(others)
    _cuweld_reconcile_architectures(architectures)
  endif()

  set(_link_architectures.${target} "${architectures}" PARENT_SCOPE)
  if(NOT has_cuda)
    set(_by_hand.${target} TRUE PARENT_SCOPE)
    return()
  elseif(
    CMAKE_GENERATOR MATCHES "^Visual Studio"
    AND NOT _sealed.${target}
    AND NOT target IN_LIST members
  )
    # MSBuild device-links only a target that has relocatable code of its own.
    set(_by_hand.${target} TRUE PARENT_SCOPE)
    set_property(TARGET ${target} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS OFF)
    return()
  endif()
  set_target_properties(
    ${target}
    PROPERTIES CUDA_RESOLVE_DEVICE_SYMBOLS ON CUDA_ARCHITECTURES "${architectures}"
  )
  if(NOT DEFINED _cuda.${target})
    _cuweld_probe_lto_if_ipo()
  endif()
endfunction()

# CMake's property would add -dlto to this link, which is fatal for a toolkit that cannot do it.
function(_cuweld_probe_lto_if_ipo)
  get_property(enabled TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION)
  get_property(in_release TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION_RELEASE)
  if(enabled OR in_release)
    _cuweld_probe_lto()
    if(_CUWELD_LTO STREQUAL "NONE")
      set(targets ${target})
      _cuweld_turn_off_ipo("its device link would ask for LTO, which this toolkit cannot do")
    endif()
  endif()
endfunction()

# The architectures for a device link whose `facts` name lists other than its `own`. An image that
# one member cannot contribute to links without complaint, and holds no usable kernel.
function(_cuweld_reconcile_architectures result)
  _cuweld_select_facts(lists "${facts}" arch)
  string(REPLACE "," ";" theirs "${lists}")
  list(FILTER theirs INCLUDE REGEX "^[0-9]")
  get_property(chosen TARGET ${target} PROPERTY _CUWELD_OWN_ARCHITECTURES)

  set(served "")
  if(chosen OR DEFINED _cuda.${target})
    _cuweld_architectures_served(served ${own})
  endif()
  if(NOT served)
    _cuweld_architectures_served(served ${theirs})
  endif()
  if(NOT theirs)
    return()
  elseif(NOT served)
    list(JOIN lists " and " lists)
    message(
      FATAL_ERROR
      "cuweld: no GPU could run all the device code of ${target}, whose parts are built for "
      "${lists}. Give them an architecture in common."
    )
  elseif(DEFINED _cuda.${target} AND NOT _separable.${target})
    # Its own kernels stand apart from the device link, and lose nothing.
    list(PREPEND served ${own})
    list(REMOVE_DUPLICATES served)
  endif()
  if(NOT own STREQUAL "" AND NOT served STREQUAL own)
    list(JOIN served " " text)
    message(STATUS "cuweld: ${target} is built for ${text}, to suit the libraries that it links")
  endif()
  set(${result} "${served}" PARENT_SCOPE)
endfunction()

# Those of the further arguments that every one of `lists` can serve.
function(_cuweld_architectures_served result)
  set(served ${ARGN})
  list(REMOVE_DUPLICATES served)
  foreach(list IN LISTS lists)
    string(REPLACE "," ";" list "${list}")
    foreach(architecture IN LISTS served)
      _cuweld_architectures_serve(serves "${list}" ${architecture})
      if(NOT serves)
        list(REMOVE_ITEM served ${architecture})
      endif()
    endforeach()
  endforeach()
  set(${result} "${served}" PARENT_SCOPE)
endfunction()

# Tells a cuweld_add_objects target which of the project's archives go into its object.
function(_cuweld_list_archives)
  set(archives "")
  set(wave ${_links.${target}})
  while(wave)
    list(POP_FRONT wave library)
    if(NOT DEFINED seen.${library} AND NOT _type.${library} STREQUAL "SHARED_LIBRARY")
      set(seen.${library} TRUE)
      list(APPEND wave ${_public.${library}} ${_private.${library}})
      if(_type.${library} STREQUAL "STATIC_LIBRARY")
        if(NOT _imported.${library} OR "code:${library}" IN_LIST facts)
          list(APPEND archives ${library})
        endif()
      endif()
    endif()
  endwhile()
  list(TRANSFORM archives REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE files)
  set_target_properties(
    ${target}
    PROPERTIES _CUWELD_ARCHIVES "${archives}" _CUWELD_ARCHIVE_FILES "${files}"
  )
endfunction()

# Gives each device link the options that the planning of LTO has left in `_link_options.T`.
macro(_cuweld_write_device_links)
  foreach(target IN LISTS _device_links)
    # nvlink drops the kernels and variables that no host code in its sight uses. A library's users
    # are out of its sight.
    if(_CUWELD_VERSION VERSION_GREATER_EQUAL 11.7)
      get_property(exports TARGET ${target} PROPERTY ENABLE_EXPORTS)
      if(exports OR _by_hand.${target} OR NOT _type.${target} STREQUAL "EXECUTABLE")
        list(APPEND _link_options.${target} -Xnvlink=-ignore-host-info)
      endif()
    endif()
    # The functions that register its files are for this link alone.
    if(
      _type.${target} MATCHES "^(SHARED|MODULE)"
      AND NOT WIN32
      AND NOT _CUWELD_HOST_FLAGS MATCHES "nvc[+][+]"
    )
      list(APPEND _link_options.${target} -Xcompiler=-fvisibility=hidden)
    endif()
    if(_by_hand.${target})
      _cuweld_device_link_by_hand()
      continue()
    endif()
    # The object embeds its fatbin in assembly, which -flto in CMAKE_CUDA_FLAGS would lose.
    if(NOT WIN32 AND NOT _CUWELD_HOST_FLAGS MATCHES "nvc[+][+]")
      list(APPEND _link_options.${target} -fno-lto)
    endif()
    if(DEFINED _link_options.${target})
      set_property(
        TARGET ${target}
        APPEND
        PROPERTY LINK_OPTIONS "$<DEVICE_LINK:${_link_options.${target}}>"
      )
    endif()
  endforeach()
endmacro()

# For a link in a directory that has no CUDA language, one that MSBuild would pass over, and a
# companion archive.
function(_cuweld_device_link_by_hand)
  set(inputs "")
  set(dependencies "")
  set(archived "")
  foreach(member IN LISTS _members.${target})
    if(_type.${member} STREQUAL "STATIC_LIBRARY")
      list(APPEND inputs $<TARGET_FILE:${member}>)
      list(APPEND dependencies ${member})
      list(APPEND archived ${_links.${member}} ${_objects.${member}})
    endif()
  endforeach()
  set(own ${_links.${target}} ${_objects.${target}})
  foreach(member IN LISTS _members.${target})
    if(
      _type.${member} STREQUAL "OBJECT_LIBRARY"
      AND (member IN_LIST own OR (_lent.${member} AND NOT member IN_LIST archived))
    )
      list(APPEND inputs $<TARGET_OBJECTS:${member}>)
      list(APPEND dependencies ${member} $<TARGET_OBJECTS:${member}>)
    endif()
  endforeach()
  _cuweld_architecture_flags(flags "${_link_architectures.${target}}")
  set(host_flag -Xcompiler=-fPIC)
  if(WIN32)
    _cuweld_c_runtime_flag(host_flag ${target})
  endif()

  set(object "${CMAKE_BINARY_DIR}/CMakeFiles/cuweld/${target}.${_config}.dlink")
  string(REGEX REPLACE "[?][.]dlink$" "$<CONFIG>.dlink" object "${object}")
  if(WIN32)
    string(APPEND object .obj)
  else()
    string(APPEND object .o)
  endif()
  set(launcher "")
  if(_launches_links)
    set(launcher "${CUWELD_PROGRAM}" launch)
  endif()
  add_custom_command(
    OUTPUT "${object}"
    COMMAND
      ${launcher} "${_CUWELD_NVCC}" ${_CUWELD_HOST_FLAGS} ${_CUWELD_LIBRARY_FLAG}
      -Wno-deprecated-gpu-targets ${flags} "${host_flag}" "${_link_options.${target}}" -dlink
      ${inputs} -o "${object}"
    DEPENDS ${dependencies}
    COMMENT "Linking CUDA device code of ${target}"
    COMMAND_EXPAND_LISTS
    VERBATIM
  )
  # The command belongs to the top directory, so a target of that directory must run it.
  add_custom_target(cuweld.device_link.${target} DEPENDS "${object}")
  add_dependencies(${target} cuweld.device_link.${target})
  set_property(TARGET ${target} APPEND PROPERTY SOURCES "${object}")
  foreach(config IN LISTS _configs)
    string(REPLACE "$<CONFIG>" ${config} file "${object}")
    set_property(SOURCE "${file}" TARGET_DIRECTORY ${target} PROPERTY GENERATED TRUE)
  endforeach()
endfunction()
