add_script_test(packages VARIANT fetch-content CASES FetchContent)
add_script_test(packages VARIANT wheel.alone CASES WheelOfThePackage LABELS slow)
add_script_test(packages VARIANT gpu CASES WheelOnGpu LABELS gpu)

if(CUWELD_BUILD_PROGRAM)
  add_script_test(packages VARIANT cpack CASES CPack)
  add_script_test(packages VARIANT wheel CASES Wheel LABELS slow)
  add_script_test(hook)
endif()
