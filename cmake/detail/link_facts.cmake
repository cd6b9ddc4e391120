# Propagates what each target contributes to a link along the graph. It sets `_facts.T` to the facts
# that the users of T get. They are
#
#   code:X        X has relocatable device code that is not device-linked yet
#   in-shared:X   the same, but a shared library earlier on the link line has its own copy of X
#   prelinked:X   the static library X holds a device link, of its own code and of what it links
#   arch:<list>   the architectures of some relocatable code, separated by commas
#   nonpic:X      the static or object library X is not position-independent
#   runtime:R     a cuweld target uses the STATIC or SHARED runtime, or NONE if there is no toolkit.
#                 A link without this fact has nothing to do with cuweld, and is left alone.

function(_cuweld_propagate_link_facts)
  set(types "")
  foreach(group IN LISTS _groups)
    list(APPEND types ${_type.${group}})
  endforeach()
  string(REGEX MATCH OBJECT_LIBRARY any_object_library "${types}")

  # One round is enough, unless there is a cycle. Facts only accumulate, so the rounds end.
  set(pending "${_targets}")
  set(known "")
  while(NOT pending STREQUAL "")
    foreach(target IN LISTS pending)
      set(facts "")
      foreach(edge IN LISTS _public.${target} _private.${target})
        list(APPEND facts ${_facts.${edge}})
      endforeach()
      if(_type.${target} MATCHES "^(SHARED|MODULE|EXECUTABLE)")
        _cuweld_facts_after_link(facts ${target} "${facts}")
      else()
        list(APPEND facts ${_own_facts.${target}})
        if("${_prelinked.${target}}${any_object_library}" MATCHES .)
          _cuweld_facts_after_archive(facts ${target} "${facts}")
        endif()
      endif()
      list(APPEND _facts.${target} ${facts})
      list(REMOVE_DUPLICATES _facts.${target})
    endforeach()

    set(before "${known}")
    set(known "")
    foreach(target IN LISTS _cyclic)
      string(APPEND known "${_facts.${target}}")
    endforeach()
    set(pending "${_cyclic}")
    if(known STREQUAL before)
      break()
    endif()
  endwhile()
  _cuweld_return_tables(_targets _facts)
endfunction()

# The facts of `target` itself, with @ in place of its name, so that they fit its whole group.
function(_cuweld_own_link_facts result target architectures)
  set(facts "")
  get_property(pic TARGET ${target} PROPERTY POSITION_INDEPENDENT_CODE)
  if(NOT pic AND _type.${target} MATCHES "^(STATIC|OBJECT)" AND NOT _imported.${target})
    set(facts nonpic:@)
  endif()
  set(has_code "${_cuda.${target}}")
  if(_imported.${target})
    string(COMPARE EQUAL ${_type.${target}} STATIC_LIBRARY has_code)
  endif()
  if(has_code AND _separable.${target})
    string(REPLACE ";" "," list "${architectures}")
    list(APPEND facts code:@ arch:${list})
  endif()
  get_property(runtime TARGET ${target} PROPERTY CUDA_RUNTIME_LIBRARY)
  if(NOT DEFINED _mode.${target})
  elseif(_mode.${target} STREQUAL "NO_CUDA")
    list(APPEND facts runtime:NONE)
  elseif("${runtime}" MATCHES "^[Ss][Hh]")
    list(APPEND facts runtime:SHARED)
  else()
    list(APPEND facts runtime:STATIC)
  endif()
  set(${result} "${facts}" PARENT_SCOPE)
endfunction()

# A shared library has device-linked the code of the libraries in its interface. But a DLL does not
# export what it takes from a static library, so on Windows its user links a copy of its own.
function(_cuweld_facts_after_link result target facts)
  if(NOT WIN32)
    list(TRANSFORM facts REPLACE "^code:(.*)" "in-shared:\\1")
  endif()
  list(FILTER facts EXCLUDE REGEX "^nonpic:")
  string(REGEX MATCH "runtime:[A-Z]+" runtime "${_own_facts.${target}}")
  set(${result} ${facts} ${runtime} PARENT_SCOPE)
endfunction()

# A static library holds the code of the object libraries that it archives. A prelinked one has
# device-linked all of its code.
function(_cuweld_facts_after_archive result target facts)
  foreach(edge IN LISTS _objects.${target} _links.${target})
    if("${_type.${target}} ${_type.${edge}}" STREQUAL "STATIC_LIBRARY OBJECT_LIBRARY")
      list(APPEND facts ${_facts.${edge}})
      if(DEFINED _mode.${edge})
        _cuweld_choose_linker_language(${target})
      endif()
      if("code:${edge}" IN_LIST _facts.${edge})
        list(APPEND facts code:${target})
      endif()
    endif()
  endforeach()
  if(_prelinked.${target})
    list(FILTER facts EXCLUDE REGEX "^(code|arch):")
    list(APPEND facts prelinked:${target})
  endif()
  set(${result} "${facts}" PARENT_SCOPE)
endfunction()

# The facts of everything that goes into the link of `target`.
function(_cuweld_facts_of_link result target)
  set(facts "${_own_facts.${target}}")
  foreach(edge IN LISTS _links.${target} _objects.${target})
    list(APPEND facts ${_facts.${edge}})
  endforeach()
  list(REMOVE_DUPLICATES facts)
  set(${result} "${facts}" PARENT_SCOPE)
endfunction()

# The X of each <tag>:X among `items`. The tag is a regular expression.
function(_cuweld_select_tagged result items tag)
  list(FILTER items INCLUDE REGEX "^(${tag}):")
  string(REGEX REPLACE ";(${tag}):" ";" items ";${items}")
  set(${result} ${items} PARENT_SCOPE)
endfunction()
