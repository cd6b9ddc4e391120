# Places the device links: one in each program, shared library, module and prelinked library that
# has relocatable code, and none anywhere else. It sets
#
#   _device_links           the targets that have one
#   _members.T              the targets whose code it links, including T if T has any
#   _link_architectures.T   the architectures that it links for
#   _custom_link.T          whether it needs a custom command, because CMake cannot make it
#   _linked_into.M          the links that have the code of M
#   _in_shared.T            the targets whose code T also gets from a shared library
#   _prelinked_in.T         the prelinked libraries in T
#   _covered_links          the links whose relocatable code is all device-linked by their libraries

function(_cuweld_plan_device_links)
  set(device_links "")
  set(covered "")
  set(all_members "")
  foreach(target IN LISTS _cuda_links)
    set(facts "${_link_facts.${target}}")
    if(_prelinked.${target})
      _cuweld_list_archives(${target})
    endif()
    _cuweld_select_tagged(members "${facts}" code)
    if(facts MATCHES "prelinked:")
      _cuweld_select_tagged(_prelinked_in.${target} "${facts}" prelinked)
      _cuweld_remove_prelinked_code(members ${target} "${members}")
    endif()
    get_property(resolve TARGET ${target} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS)
    if(DEFINED resolve AND NOT resolve)
      continue() # The project does this device link itself.
    elseif(facts MATCHES "in-shared:")
      _cuweld_select_tagged(_in_shared.${target} "${facts}" in-shared)
    endif()

    if(NOT "${members}" STREQUAL "")
      if(DEFINED _in_shared.${target})
        _cuweld_select_tagged(members "${facts}" "code|in-shared")
        list(REMOVE_DUPLICATES members)
      endif()
      list(APPEND device_links ${target})
      list(APPEND all_members ${members})
      set(_members.${target} "${members}")
      foreach(member IN LISTS members)
        list(APPEND _linked_into.${member} ${target})
      endforeach()
      _cuweld_enable_device_link(_link_architectures.${target} _custom_link.${target} ${target})
    elseif(facts MATCHES "in-shared:|prelinked:")
      _cuweld_override(${target} CUDA_RESOLVE_DEVICE_SYMBOLS OFF "its libraries hold its device link")
      list(APPEND covered ${target})
    elseif(DEFINED _mode.${target} AND NOT DEFINED _cuda.${target})
      set_property(TARGET ${target} PROPERTY CUDA_SEPARABLE_COMPILATION OFF)
    endif()
  endforeach()

  list(REMOVE_DUPLICATES all_members)
  _cuweld_return_tables(all_members _linked_into)
  _cuweld_return_tables(device_links _members _link_architectures _custom_link)
  _cuweld_return_tables(_cuda_links _in_shared _prelinked_in)
  set(_device_links "${device_links}" PARENT_SCOPE)
  set(_covered_links "${covered}" PARENT_SCOPE)
endfunction()

# Removes from `members` the static libraries that a prelinked library has device-linked already.
# CMake gives a device link every archive on the link line, and a file can be registered only once,
# so no other device link is possible in that case.
function(_cuweld_remove_prelinked_code result target members)
  set(taken "")
  foreach(library IN LISTS _prelinked_in.${target})
    foreach(member IN LISTS _members.${library})
      if(NOT member STREQUAL library AND _type.${member} STREQUAL "STATIC_LIBRARY")
        list(APPEND taken ${member})
        set(owner.${member} ${library})
      endif()
    endforeach()
  endforeach()
  list(REMOVE_ITEM members "" ${taken})
  set(${result} "${members}" PARENT_SCOPE)
  while(taken)
    list(POP_BACK taken member)
    set(library ${owner.${member}})
    if(members OR member IN_LIST taken)
      message(
        FATAL_ERROR
        "cuweld: the device code of ${member} would be device-linked twice in ${target}: "
        "${library} has done so already. Make ${library} with cuweld_add_library(${library} "
        "STATIC), so that one device link in ${target} takes everything."
      )
    endif()
  endwhile()
endfunction()

# Turns on CMake's device link for `target`, or else returns that it needs a custom command.
function(_cuweld_enable_device_link architectures is_custom target)
  get_property(own TARGET ${target} PROPERTY CUDA_ARCHITECTURES)
  _cuweld_common_architectures(list ${target} "${own}" "${_link_facts.${target}}")
  set(${architectures} "${list}" PARENT_SCOPE)

  _cuweld_directory_variable(has_cuda ${target} CMAKE_CUDA_COMPILER_LOADED)
  if(_prelinked.${target})
  elseif(NOT has_cuda)
    set(${is_custom} TRUE PARENT_SCOPE)
    return()
  elseif(CMAKE_GENERATOR MATCHES "^Visual Studio" AND NOT target IN_LIST _members.${target})
    # MSBuild device-links only a target that has relocatable code of its own.
    set(${is_custom} TRUE PARENT_SCOPE)
    set_property(TARGET ${target} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS OFF)
    return()
  endif()
  set_property(TARGET ${target} PROPERTY CUDA_RESOLVE_DEVICE_SYMBOLS ON)
  set_property(TARGET ${target} PROPERTY CUDA_ARCHITECTURES "${list}")

  # CMake's IPO property would add -dlto to this link, which fails if the toolkit cannot do LTO.
  get_property(ipo TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION)
  get_property(release_ipo TARGET ${target} PROPERTY INTERPROCEDURAL_OPTIMIZATION_RELEASE)
  if((ipo OR release_ipo) AND NOT DEFINED _cuda.${target})
    _cuweld_probe_lto()
    if(_CUWELD_LTO STREQUAL "NONE")
      _cuweld_turn_off_ipo(${target} "its device link would ask for LTO, which this toolkit cannot do")
    endif()
  endif()
endfunction()

# The architectures for the device link of `target`, given its `own` list and those in its `facts`.
# For an architecture that one member lacks, nvlink would report no error and produce no usable
# kernel.
function(_cuweld_common_architectures result target own facts)
  set(${result} "${own}" PARENT_SCOPE)
  _cuweld_select_tagged(lists "${facts}" arch)
  string(REPLACE "," ";" theirs "${lists}")
  list(FILTER theirs INCLUDE REGEX "^[0-9]")
  string(REPLACE ";" "," own_list "${own}")
  if(NOT theirs OR lists STREQUAL own_list)
    return()
  endif()

  get_property(is_explicit TARGET ${target} PROPERTY _CUWELD_OWN_ARCHITECTURES)
  set(common "")
  if(is_explicit OR DEFINED _cuda.${target})
    _cuweld_linkable_architectures(common "${own}" "${lists}")
  endif()
  if(NOT common)
    _cuweld_linkable_architectures(common "${theirs}" "${lists}")
  endif()
  if(NOT common)
    list(JOIN lists " and " lists)
    message(
      FATAL_ERROR
      "cuweld: no GPU could run all the device code of ${target}, whose parts are built for "
      "${lists}. Give them an architecture in common."
    )
  elseif(DEFINED _cuda.${target} AND NOT _separable.${target})
    # Its own kernels are not part of the device link, and keep their architectures.
    list(PREPEND common ${own})
    list(REMOVE_DUPLICATES common)
  endif()
  if(NOT own STREQUAL "" AND NOT common STREQUAL own)
    list(JOIN common " " text)
    message(STATUS "cuweld: ${target} is built for ${text}, to suit the libraries that it links")
  endif()
  set(${result} "${common}" PARENT_SCOPE)
endfunction()

# The `candidates` for which the code of each of the comma-separated `lists` can be linked.
function(_cuweld_linkable_architectures result candidates lists)
  list(REMOVE_DUPLICATES candidates)
  foreach(list IN LISTS lists)
    string(REPLACE "," ";" list "${list}")
    foreach(architecture IN LISTS candidates)
      _cuweld_can_link(can_link "${list}" ${architecture})
      if(NOT can_link)
        list(REMOVE_ITEM candidates ${architecture})
      endif()
    endforeach()
  endforeach()
  set(${result} "${candidates}" PARENT_SCOPE)
endfunction()

# Tells a cuweld_add_objects target which archives to merge into its object file.
function(_cuweld_list_archives target)
  _cuweld_link_closure(libraries ${target} SHARED_LIBRARY)
  set(archives "")
  foreach(library IN LISTS libraries)
    if(NOT _type.${library} STREQUAL "STATIC_LIBRARY")
    elseif(NOT _imported.${library} OR "code:${library}" IN_LIST _link_facts.${target})
      list(APPEND archives ${library})
    endif()
  endforeach()
  list(TRANSFORM archives REPLACE "(.+)" "$<TARGET_FILE:\\1>" OUTPUT_VARIABLE files)
  set_property(TARGET ${target} PROPERTY _CUWELD_ARCHIVES "${archives}")
  set_property(TARGET ${target} PROPERTY _CUWELD_ARCHIVE_FILES "${files}")
endfunction()

# Gives each device link its options. `launched` says whether device links go through the launcher.
function(_cuweld_write_device_links launched)
  set(has_gnu_flags FALSE)
  if(NOT WIN32 AND NOT _CUWELD_HOST_FLAGS MATCHES "nvc[+][+]")
    set(has_gnu_flags TRUE)
  endif()
  foreach(target IN LISTS _device_links)
    set(options "${_lto_options.${target}}")
    # nvlink drops the kernels and variables that no host code of the link uses, but a library's
    # users may need them.
    get_property(exports TARGET ${target} PROPERTY ENABLE_EXPORTS)
    if(_CUWELD_VERSION VERSION_LESS 11.7)
    elseif(exports OR _custom_link.${target} OR NOT _type.${target} STREQUAL "EXECUTABLE")
      list(APPEND options -Xnvlink=-ignore-host-info)
    endif()
    # The functions that register the link's files must not be exported.
    if(has_gnu_flags AND _type.${target} MATCHES "^(SHARED|MODULE)")
      list(APPEND options -Xcompiler=-fvisibility=hidden)
    endif()
    if(_custom_link.${target})
      _cuweld_add_custom_device_link(${target} "${options}" ${launched})
      continue()
    endif()
    # The object embeds its fatbin in assembly, which -flto in CMAKE_CUDA_FLAGS would lose.
    if(has_gnu_flags)
      list(APPEND options -fno-lto)
    endif()
    if(options)
      set_property(TARGET ${target} APPEND PROPERTY LINK_OPTIONS "$<DEVICE_LINK:${options}>")
    endif()
  endforeach()
endfunction()

# Device-links a target in a directory without CUDA, one that MSBuild would skip, or a companion
# archive.
function(_cuweld_add_custom_device_link target options launched)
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
    if(NOT _type.${member} STREQUAL "OBJECT_LIBRARY")
    elseif(member IN_LIST own OR (_in_interface.${member} AND NOT member IN_LIST archived))
      list(APPEND inputs $<TARGET_OBJECTS:${member}>)
      list(APPEND dependencies ${member} $<TARGET_OBJECTS:${member}>)
    endif()
  endforeach()
  _cuweld_architecture_flags(flags "${_link_architectures.${target}}")

  string(REPLACE ? $<CONFIG> name "${target}.${_config}.dlink")
  set(object "${CMAKE_BINARY_DIR}/CMakeFiles/cuweld/${name}.o")
  set(host_flag -Xcompiler=-fPIC)
  if(WIN32)
    set(object "${CMAKE_BINARY_DIR}/CMakeFiles/cuweld/${name}.obj")
    _cuweld_c_runtime_flag(host_flag ${target})
  endif()
  set(launcher "")
  if(launched)
    set(launcher "${CUWELD_PROGRAM}" launch)
  endif()
  add_custom_command(
    OUTPUT "${object}"
    COMMAND
      ${launcher} "${_CUWELD_NVCC}" ${_CUWELD_HOST_FLAGS} ${_CUWELD_LIBRARY_FLAG}
      -Wno-deprecated-gpu-targets ${flags} "${host_flag}" "${options}" -dlink ${inputs} -o
      "${object}"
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
