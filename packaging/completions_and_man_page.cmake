# Installs the shell completions and the man page, which `cuweld generate` prints.
function(install_generated kind file)
  cmake_path(GET file PARENT_PATH folder)
  set(output "${CMAKE_CURRENT_BINARY_DIR}/${file}")
  file(MAKE_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}/${folder}")
  add_custom_command(
    OUTPUT "${output}"
    COMMAND cuweld generate ${kind} > "${output}"
    DEPENDS cuweld
    VERBATIM
  )
  add_custom_target(generate_${kind} ALL DEPENDS "${output}")
  install(FILES "${output}" DESTINATION share/${folder})
endfunction()

install_generated(bash bash-completion/completions/cuweld)
install_generated(fish fish/vendor_completions.d/cuweld.fish)
install_generated(zsh zsh/site-functions/_cuweld)
install_generated(man man/man1/cuweld.1)
