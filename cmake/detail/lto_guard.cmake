# A script for lto_guard.sh. It prints why a compile must go without LTO, or nothing.
#
# `words` has nvcc's arguments, one a line. `planned` has the signatures that the configure gave the
# target, as "<configuration>:<signature>/...". `known_options` is a file that lists nvcc's options.
cmake_minimum_required(VERSION 3.22)
foreach(part IN ITEMS expressions link_facts nvcc_options signature)
  include("${CMAKE_CURRENT_LIST_DIR}/${part}.cmake")
endforeach()
_cuweld_define_nvcc_options()
file(READ "${known_options}" _CUWELD_OPTIONS)

# Only a multi-config generator defines this.
set(config "")
if(words MATCHES "\n-DCMAKE_INTDIR=\"([^\"]*)")
  set(config "${CMAKE_MATCH_1}")
endif()

# What is left of a path or a definition must not read as a list or a generator expression.
string(REGEX REPLACE "[][;$?\\]" _ words "${words}")
string(REGEX REPLACE "\n(-o|--options-file\n[^\n]*/includes_CUDA[.]rsp)\n" "\n" words "${words}")
string(REPLACE "\n" ";" words "${words}")
set(options "SHELL: $ENV{NVCC_PREPEND_FLAGS};${words};SHELL: $ENV{NVCC_APPEND_FLAGS}")
set(prefix "${config}:")
set(config Any)
_cuweld_signature(signature obstacle "${options}")

string(FIND "/${planned}/" "/${prefix}${signature}/" at)
if(obstacle)
  message("${obstacle}")
elseif(at EQUAL -1)
  message("its flags (${signature}) are not those that the configure saw")
endif()
