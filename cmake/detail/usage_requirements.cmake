# Propagates the usage requirements that matter for CUDA along the graph. It sets `_usage.T` to what
# the users of T inherit, and `_any_usage` to whether any target has some. The items are
#
#   std:<year>       a C++ standard that the users need
#   source:<path>    a file that they compile
#   options:<text>   compile options that may affect LTO, with ASCII 3 in place of each semicolon

function(_cuweld_propagate_usage)
  set(any_usage FALSE)
  set(providers "")
  foreach(target IN LISTS _targets)
    get_property(features TARGET ${target} PROPERTY INTERFACE_COMPILE_FEATURES)
    get_property(options TARGET ${target} PROPERTY INTERFACE_COMPILE_OPTIONS)
    if("${features}${options}${_interface_sources.${target}}${_public.${target}}" MATCHES .)
      list(APPEND providers ${target})
      _cuweld_own_usage(_usage.${target} "${features}" "${options}" ${_interface_sources.${target}})
      if(DEFINED _usage.${target})
        set(any_usage TRUE)
      endif()
    endif()
  endforeach()
  set(_any_usage ${any_usage} PARENT_SCOPE)

  # One round is enough, unless there is a cycle.
  set(pending "${providers}")
  while(any_usage AND NOT pending STREQUAL "")
    set(next "")
    foreach(target IN LISTS pending)
      _cuweld_inherited_usage(usage ${target} ${_public.${target}})
      list(PREPEND usage ${_usage.${target}})
      list(REMOVE_DUPLICATES usage)
      if(NOT usage STREQUAL "${_usage.${target}}")
        set(_usage.${target} "${usage}")
        set(next "${_cyclic}")
      endif()
    endforeach()
    set(pending "${next}")
  endwhile()
  _cuweld_return_tables(providers _usage)
endfunction()

# The items for a target's interface compile features, options and sources (ARGN).
function(_cuweld_own_usage result features options)
  string(REGEX MATCHALL "cxx_std_[12][0-9]" usage "${features}")
  string(REPLACE cxx_std_ std: usage "${usage}")
  _cuweld_may_affect_lto(matters "${options}")
  if(matters)
    string(ASCII 3 semicolon)
    string(REPLACE ";" "${semicolon}" options "${options}")
    list(APPEND usage "options:${options}")
  endif()
  list(TRANSFORM ARGN PREPEND source:)
  set(${result} ${usage} ${ARGN} PARENT_SCOPE)
endfunction()

# What `target` inherits from the libraries in ARGN.
function(_cuweld_inherited_usage result target)
  set(usage "")
  foreach(library IN LISTS ARGN)
    set(items "${_usage.${library}}")
    if(library IN_LIST _conditional.${target})
      # The options become conditional, but are not wrapped twice, or a cycle would never converge.
      list(TRANSFORM items REPLACE "^options:[$]<[?]:(.*)>$" "options:\\1")
      list(TRANSFORM items REPLACE "^options:(.*)" "options:$<?:\\1>")
    endif()
    list(APPEND usage ${items})
  endforeach()
  set(${result} "${usage}" PARENT_SCOPE)
endfunction()
