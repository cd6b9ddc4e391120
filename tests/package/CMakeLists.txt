# The package without the program. Between these and the corners in tests/toolchains, which have it,
# each generator meets both kinds of toolkit.
function(add_shapes_test variant generator toolkit)
  add_script_test(
    shapes
    VARIANT ${variant}
    CASES Build
    ENVIRONMENT "GENERATOR=${generator}" TOOLKIT=${toolkit} ${ARGN}
  )
endfunction()

add_shapes_test(ninja.no-lto Ninja pip CMAKE=4.4 LABELS slow)
add_shapes_test(multi-config.lto "Ninja Multi-Config" 12.6 CMAKE=4.4 CONSUMERS=cmake LABELS slow)
add_shapes_test(multi-config.no-lto "Ninja Multi-Config" pip)
add_shapes_test(makefiles.no-lto "Unix Makefiles" pip CMAKE=3.22 LABELS slow)

foreach(config IN ITEMS Release Debug)
  add_script_test(shapes VARIANT gpu.${config} CASES Run LABELS gpu ENVIRONMENT CONFIG=${config})
endforeach()

add_script_test(bad_input)
add_script_test(binding CASES TwoCopies Visibility Destructors)
add_script_test(binding VARIANT gpu CASES TwoCopiesOnGpu LABELS gpu)
add_script_test(
  binding
  VARIANT makefiles
  CASES TwoCopies
  LABELS slow
  ENVIRONMENT TOOLKIT=13.0 CONFIG=Release "GENERATOR=Unix Makefiles"
)
add_script_test(enable)
add_script_test(expressions)
add_script_test(layouts)
add_script_test(lto)
add_script_test(options)
add_script_test(python LABELS slow)
add_script_test(recipes)
add_script_test(scopes)
add_script_test(shared_cases)
add_script_test(windows)
add_script_test(workloads LABELS gpu)
add_script_test(examples CASES Start)
add_script_test(examples VARIANT gpu CASES Run LABELS gpu)
