# The wheel has this as cuweld-config.cmake in site-packages, where scikit-build-core has CMake look.
# It includes the real package, which is under the environment's root. CMake cannot find that through
# PATH on Windows, or when the environment is not activated.

# For `pip install --target`, for Lib/site-packages and for lib/python3.x/site-packages.
foreach(_cuweld_up IN ITEMS .. ../../.. ../../../..)
  get_filename_component(_cuweld_root "${CMAKE_CURRENT_LIST_DIR}/${_cuweld_up}" ABSOLUTE)
  if(EXISTS "${_cuweld_root}/share/cuweld/cmake")
    break()
  endif()
endforeach()
include("${_cuweld_root}/share/cuweld/cmake/cuweld-config.cmake")
unset(_cuweld_root)
