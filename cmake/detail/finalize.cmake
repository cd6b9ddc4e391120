# The pass that runs once the whole project has been read.
#
# Where a device link belongs, and which files may share LTO in it, depends on every target that
# takes part, plain ones too, and any directory may add a source or a dependency at any time. So
# the commands only record wishes, and this pass, deferred to the end of the top directory, grants
# them. Its steps are macros that share one scope, in which `_<what>.<target>` holds a fact about a
# target; each step's file lists those it sets. A step costs a few commands for each target and
# each edge, which keeps a large project's configure as quick as a hand-written one's.

macro(_cuweld_schedule_finalize)
  get_property(scheduled DIRECTORY PROPERTY _CUWELD_SCHEDULED)
  if(NOT scheduled)
    _cuweld_schedule_directories()
  endif()
endmacro()

function(_cuweld_schedule_directories)
  set(directory "${CMAKE_CURRENT_SOURCE_DIR}")
  while(NOT scheduled)
    set_property(DIRECTORY "${directory}" PROPERTY _CUWELD_SCHEDULED TRUE)
    get_property(parent DIRECTORY "${directory}" PROPERTY PARENT_DIRECTORY)
    if(NOT parent)
      cmake_language(DEFER DIRECTORY "${directory}" CALL _cuweld_finalize_last)
      break()
    endif()
    cmake_language(DEFER DIRECTORY "${directory}" CALL _cuweld_remember_imported)
    set(directory "${parent}")
    get_property(scheduled DIRECTORY "${directory}" PROPERTY _CUWELD_SCHEDULED)
  endwhile()
endfunction()

# The project's own deferred calls may add sources too.
function(_cuweld_finalize_last)
  cmake_language(DEFER CALL _cuweld_finalize)
endfunction()

function(_cuweld_finalize)
  # Under a multi-config generator, "?" stands for any of its configurations.
  get_property(multi_config GLOBAL PROPERTY GENERATOR_IS_MULTI_CONFIG)
  if(multi_config)
    set(_configs ${CMAKE_CONFIGURATION_TYPES})
    set(_config ?)
  else()
    set(_config "${CMAKE_BUILD_TYPE}")
    if(_config STREQUAL "")
      set(_config NoConfig)
    endif()
    set(_configs ${_config})
  endif()

  _cuweld_read_graph()
  _cuweld_spread_usage()
  _cuweld_find_cuda_sources()
  _cuweld_settle_settings()
  _cuweld_spread_link_facts()
  _cuweld_settle_links()
  _cuweld_plan_companions()
  _cuweld_plan_spare_links()
  _cuweld_launch_links(_launches_links ${_device_links})
  if(_any_shared_link AND CMAKE_EXECUTABLE_FORMAT STREQUAL "ELF")
    _cuweld_bind_device_symbols()
  endif()
  _cuweld_plan_lto()
  _cuweld_write_device_links()
  _cuweld_write_packages()
  _cuweld_use_launcher()
  _cuweld_guard_lto()
  if(WIN32)
    _cuweld_place_dlls()
  endif()
endfunction()
