# Companion archives: the device link that an installed static library's user cannot do.
#
# A C++-only project has no nvcc, so the package ships the device-link object in an archive that
# each library lists in its interface. A project with CUDA does its own device link, which defines
# the same symbols, so its linker never opens the companion. Libraries that share device code share
# one companion, since two would each register the common files.

macro(_cuweld_plan_companions)
  get_property(_packages GLOBAL PROPERTY _CUWELD_PACKAGES)
  foreach(package IN LISTS _packages)
    _cuweld_group_archives(groups)
    foreach(first IN LISTS groups)
      set(target ${first}_device_link)
      set(_members.${target} ${members.${first}})
      set(facts "")
      foreach(library IN LISTS libraries.${first})
        list(APPEND facts ${_gives.${library}})
      endforeach()
      list(REMOVE_DUPLICATES facts)
      _cuweld_add_link_archive()
      list(APPEND _companions.${package} ${target})
      _cuweld_install_companion()
    endforeach()
  endforeach()
endmacro()

# A link that gets a static library through a shared one uses that one's copy. But if that hides any of
# it, the linker takes files from the archive too, and they need a device link. In a companion archive,
# that link is taken only if they are.
macro(_cuweld_plan_spare_links)
  foreach(borrower IN LISTS _borrowers)
    _cuweld_may_take_archives(libraries)
    if(NOT libraries)
      continue()
    endif()
    set(_members.${borrower} ${_behind.${borrower}})
    foreach(member IN LISTS _behind.${borrower})
      list(APPEND _holders.${member} ${borrower})
    endforeach()
    string(MD5 key "${_behind.${borrower}}")
    if(NOT DEFINED _spare.${key})
      set(target ${borrower})
      _cuweld_gather_link_facts()
      list(GET libraries 0 first)
      set(target ${borrower}_device_link)
      set(_spare.${key} ${target})
      set(_members.${target} ${_behind.${borrower}})
      _cuweld_add_link_archive()
      set_target_properties(
        ${target}
        PROPERTIES EXCLUDE_FROM_ALL TRUE INTERFACE_LINK_LIBRARIES "${libraries}"
      )
      set(link "$<BUILD_INTERFACE:$<LINK_ONLY:$<TARGET_PROPERTY:_CUWELD_SPARE_LINK>>>")
      set_property(TARGET ${libraries} APPEND PROPERTY INTERFACE_LINK_LIBRARIES "${link}")
    endif()
    set_property(TARGET ${borrower} PROPERTY _CUWELD_SPARE_LINK ${_spare.${key}})
  endforeach()
endmacro()

# The project's static libraries that are behind a shared one for `borrower`, if any symbol of theirs
# may be hidden from it. Since CUDA 13 a kernel is, which matters only to a CUDA file.
function(_cuweld_may_take_archives result)
  set(libraries "")
  string(REGEX MATCH "[.]cu;" hidden "${_sources.${borrower}};")
  list(APPEND hidden ${_cuda.${borrower}})
  foreach(member IN LISTS _behind.${borrower})
    if(_type.${member} STREQUAL "STATIC_LIBRARY" AND NOT _imported.${member})
      list(APPEND libraries ${member})
    endif()
    foreach(target IN LISTS member _holders.${member})
      if(target STREQUAL member OR _type.${target} STREQUAL "SHARED_LIBRARY")
        _cuweld_hides_symbols(hides ${target})
        list(APPEND hidden ${hides})
      endif()
    endforeach()
  endforeach()
  if(hidden STREQUAL "")
    set(libraries "")
  endif()
  set(${result} "${libraries}" PARENT_SCOPE)
endfunction()

# Sorts the static libraries of `package` that bring relocatable code into groups, each named after
# one of them. Sets `libraries.G` to a group's libraries, and `members.G` to all whose code they link.
function(_cuweld_group_archives result)
  get_property(targets GLOBAL PROPERTY _CUWELD_TARGETS_${package})
  set(groups "")
  foreach(library IN LISTS targets)
    if(NOT _type.${library} STREQUAL "STATIC_LIBRARY" OR NOT _gives.${library} MATCHES "code:")
      continue()
    endif()
    _cuweld_select_facts(members "${_gives.${library}}" code)
    set(libraries ${library})
    foreach(member IN LISTS members)
      set(other "${group_of.${member}}")
      if(other IN_LIST groups)
        list(REMOVE_ITEM groups ${other})
        list(APPEND libraries ${libraries.${other}})
        list(APPEND members ${members.${other}})
      endif()
    endforeach()
    list(REMOVE_DUPLICATES members)
    foreach(member IN LISTS members)
      set(group_of.${member} ${library})
    endforeach()
    list(APPEND groups ${library})
    set(libraries.${library} ${libraries})
    set(members.${library} ${members})
  endforeach()
  foreach(group IN LISTS groups)
    set(libraries.${group} ${libraries.${group}} PARENT_SCOPE)
    set(members.${group} ${members.${group}} PARENT_SCOPE)
  endforeach()
  set(${result} "${groups}" PARENT_SCOPE)
endfunction()

# Makes `target`, an archive of the device link of its members, which have these `facts`. It is made
# like the library `first`.
macro(_cuweld_add_link_archive)
  set(_by_hand.${target} TRUE)
  list(APPEND _device_links ${target})
  if(NOT CMAKE_CXX_COMPILER_LOADED)
    _cuweld_borrow_archiver(${first})
  endif()
  add_library(${target} STATIC)
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX CUDA_RESOLVE_DEVICE_SYMBOLS OFF)
  get_property(c_runtime TARGET ${first} PROPERTY MSVC_RUNTIME_LIBRARY)
  set_property(TARGET ${target} PROPERTY MSVC_RUNTIME_LIBRARY ${c_runtime})
  set(own "")
  set(architectures "")
  _cuweld_reconcile_architectures(architectures)
  set(_link_architectures.${target} "${architectures}")
endmacro()

function(_cuweld_install_companion)
  set(libraries ${libraries.${first}})
  if(CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    _cuweld_split_sections(${libraries})
  endif()

  # The companion and its libraries need each other's symbols, and a cycle has CMake repeat them.
  list(
    TRANSFORM libraries
    REPLACE "(.+)" "$<INSTALL_INTERFACE:$<LINK_ONLY:\\1>>"
    OUTPUT_VARIABLE links
  )
  set_property(TARGET ${target} PROPERTY INTERFACE_LINK_LIBRARIES ${links})
  set_property(
    TARGET ${libraries}
    APPEND
    PROPERTY INTERFACE_LINK_LIBRARIES "$<INSTALL_INTERFACE:$<LINK_ONLY:${target}>>"
  )
  _cuweld_export_device_code()

  _cuweld_is_in_all(installed ${first})
  if(installed)
    install(TARGETS ${target} EXPORT ${package}Targets)
  else()
    set_property(TARGET ${target} PROPERTY EXCLUDE_FROM_ALL TRUE)
    install(TARGETS ${target} EXPORT ${package}Targets EXCLUDE_FROM_ALL)
  endif()
endfunction()

# A companion is made in the top directory, where it is too late to enable C++. So that directory gets
# the rules for archives from the directory of `library`.
function(_cuweld_borrow_archiver library)
  get_property(directory TARGET ${library} PROPERTY BINARY_DIR)
  foreach(rule IN ITEMS ARCHIVE_CREATE ARCHIVE_APPEND ARCHIVE_FINISH CREATE_STATIC_LIBRARY)
    get_directory_property(command DIRECTORY "${directory}" DEFINITION CMAKE_CXX_${rule})
    if(command)
      set(CMAKE_CXX_${rule} "${command}" CACHE INTERNAL "")
    endif()
  endforeach()
endfunction()

# Tells a project that has CUDA to device-link the libraries, and for which architectures. One that
# uses cuweld, which _CUWELD_RUNTIME gives away, works those out for itself.
function(_cuweld_export_device_code)
  _cuweld_architecture_flags(flags "${architectures}")
  string(REPLACE "," "$<COMMA>" flags "${flags}")
  set(plain "$<NOT:$<BOOL:$<TARGET_PROPERTY:_CUWELD_RUNTIME>>>")
  foreach(library IN LISTS libraries)
    if(NOT "code:${library}" IN_LIST facts)
      continue()
    endif()
    set_property(TARGET ${library} PROPERTY CUDA_SEPARABLE_COMPILATION ON)
    set_property(
      TARGET ${library}
      APPEND
      PROPERTY EXPORT_PROPERTIES CUDA_SEPARABLE_COMPILATION CUDA_ARCHITECTURES CUWELD_LTO_SIGNATURES
    )
    foreach(flag IN LISTS flags)
      set(option "$<INSTALL_INTERFACE:$<${plain}:$<DEVICE_LINK:${flag}>>>")
      set_property(TARGET ${library} APPEND PROPERTY INTERFACE_LINK_OPTIONS "${option}")
    endforeach()
  endforeach()
endfunction()

# Whether no directory from the target's upward was added with EXCLUDE_FROM_ALL, which also keeps
# it from being installed.
function(_cuweld_is_in_all result target)
  get_property(directory TARGET ${target} PROPERTY SOURCE_DIR)
  set(${result} TRUE PARENT_SCOPE)
  while(directory)
    get_property(excluded DIRECTORY "${directory}" PROPERTY EXCLUDE_FROM_ALL)
    if(excluded)
      set(${result} FALSE PARENT_SCOPE)
    endif()
    get_property(directory DIRECTORY "${directory}" PROPERTY PARENT_DIRECTORY)
  endwhile()
endfunction()
