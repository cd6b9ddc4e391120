add_python_test(packages VARIANT fetch-content CASES FetchContent)
add_python_test(packages VARIANT wheel.alone CASES WheelOfThePackage LABELS slow)
add_python_test(packages VARIANT gpu CASES WheelOnGpu LABELS gpu)

if(CUWELD_BUILD_PROGRAM)
  add_python_test(packages VARIANT cpack CASES CPack LABELS slow)
  add_python_test(packages VARIANT wheel CASES Wheel LABELS slow)
  add_python_test(hook)
endif()
