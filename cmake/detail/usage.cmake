# The usage requirements that bear on CUDA, carried along the graph. It sets `_usage.T`, what T's
# users inherit, where that is anything. Its items are
#
#   std:<year>       a C++ standard that they need
#   source:<path>    a file that they compile
#   options:<text>   compile options that may bear on LTO, with their semicolons as character 3

# Sets `notable` to whether the flags in `variable` are worth a closer look. Most targets have only
# definitions, include folders and warnings, and are spared it.
macro(_cuweld_notice_flags variable)
  string(
    REGEX REPLACE
      "[; ]-([DUIW][^; <>$]*|O[0-3]|g)|SHELL:|NOTFOUND|[$]<[$]<COMPILE_LANGUAGE:[A-Z,]+>:"
    ""
    notable
    ";${${variable}}"
  )
  string(REGEX MATCH "[^; >]" notable "${notable}")
  string(LENGTH "${notable}" notable)
endmacro()

# Adds to `usage` what the targets in the list `edges` give to `target`.
macro(_cuweld_gather_usage edges)
  foreach(edge IN LISTS ${edges})
    if(DEFINED _usage.${edge})
      set(inherited "${_usage.${edge}}")
      if(edge IN_LIST _unsure.${target})
        list(TRANSFORM inherited REPLACE "^options:([$]<[?]:(.*)>$)" "unsure:\\1")
        list(TRANSFORM inherited REPLACE "^options:(.*)" "options:$<?:\\1>")
        list(TRANSFORM inherited REPLACE "^unsure:(.*)" "options:\\1")
      endif()
      list(APPEND usage ${inherited})
    endif()
  endforeach()
endmacro()

macro(_cuweld_spread_usage)
  string(ASCII 3 _semicolon)
  set(passing_on "")
  set(_any_usage "")
  foreach(target IN LISTS _order)
    get_property(features TARGET ${target} PROPERTY INTERFACE_COMPILE_FEATURES)
    get_property(options TARGET ${target} PROPERTY INTERFACE_COMPILE_OPTIONS)
    if("${features}${options}${_shared_sources.${target}}${_public.${target}}" MATCHES .)
      _cuweld_own_usage(_usage.${target})
      list(APPEND passing_on ${target})
      list(APPEND _any_usage ${_usage.${target}})
    endif()
  endforeach()

  # One round does, unless there is a cycle.
  while(passing_on)
    set(changed "")
    foreach(target IN LISTS passing_on)
      set(usage "${_usage.${target}}")
      _cuweld_gather_usage(_public.${target})
      list(REMOVE_DUPLICATES usage)
      if(NOT usage STREQUAL "${_usage.${target}}")
        set(_usage.${target} "${usage}")
        set(changed "${_cyclic}")
      endif()
    endforeach()
    set(passing_on "${changed}")
  endwhile()
endmacro()

# From the `features`, `options` and interface sources of `target`.
function(_cuweld_own_usage result)
  string(REGEX MATCHALL "cxx_std_[12][0-9]" usage "${features}")
  string(REPLACE cxx_std_ std: usage "${usage}")
  _cuweld_notice_flags(options)
  if(notable)
    string(REPLACE ";" "${_semicolon}" options "${options}")
    list(APPEND usage "options:${options}")
  endif()
  set(sources ${_shared_sources.${target}})
  list(TRANSFORM sources PREPEND source:)
  set(${result} ${usage} ${sources} PARENT_SCOPE)
endfunction()
