# The script that lto_guard.sh runs. It prints why a compile must go without LTO, or nothing. It
# takes
#
#   words           nvcc's arguments, one on each line
#   response_file   the file among them in which CMake has put the flags, if any
#   planned         the target's signatures at configure time, as "<configuration>:<signature>/..."
#   known_options   a file that lists the options of this nvcc
cmake_minimum_required(VERSION 3.22)
foreach(module IN ITEMS generator_expressions lto_signature nvcc_options)
  include("${CMAKE_CURRENT_LIST_DIR}/${module}.cmake")
endforeach()
file(READ "${known_options}" _CUWELD_OPTIONS)

if(response_file)
  file(READ "${response_file}" text)
  string(REGEX REPLACE "[][;]" _ text "${text}")
  separate_arguments(text UNIX_COMMAND "${text}")
  string(REPLACE ";" "\n" text "${text}")
  string(REPLACE "--options-file\n${response_file}" "${text}" words "${words}")
endif()

# Only a multi-config generator defines this.
set(config "")
if(words MATCHES "\n-DCMAKE_INTDIR=\"([^\"]*)")
  set(config "${CMAKE_MATCH_1}")
endif()

# Paths and definitions must not be read as lists or generator expressions.
string(REGEX REPLACE "[][;$?\\]" _ words "${words}")
set(lto_flag "--generate-code=arch=compute_[0-9a-z]+,code=lto_[0-9a-z]+")
set(files "-o\n[^\n]*|--options-file\n[^\n]*/includes_CUDA[.]rsp")
string(REGEX REPLACE "\n(${lto_flag}|${files})" "" words "${words}")
string(REPLACE "\n" ";" words "${words}")
_cuweld_lto_signature(signature obstacle Any "SHELL: $ENV{NVCC_PREPEND_FLAGS};${words}")

string(FIND "/${planned}/" "/${config}:${signature}/" position)
if(obstacle)
  message("${obstacle}")
elseif(position EQUAL -1)
  message("its flags (${signature}) are not those that CMake saw at configure time")
endif()
