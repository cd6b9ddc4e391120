# cuweld_add_executable(<name> [WIN32] [MACOSX_BUNDLE] [EXCLUDE_FROM_ALL] <source>... [<options>])
#
# add_executable(), then cuweld_configure_target().
function(cuweld_add_executable name)
  _cuweld_parse_target_arguments()
  _cuweld_check_sources(arg WIN32 MACOSX_BUNDLE EXCLUDE_FROM_ALL)
  _cuweld_require_cuda()
  add_executable(${name} ${arg_UNPARSED_ARGUMENTS})
  _cuweld_configure(${name} arg)
endfunction()
