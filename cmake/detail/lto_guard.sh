#!/bin/sh
# A compiler launcher that leaves out a file's LTO code if nvcc's real flags are not those that the
# configure judged. The file is then linked as machine code. lto_guard.cmake decides.
#
#   lto_guard.sh CMAKE KNOWN_OPTIONS PLANNED LAUNCHER_WORDS COMPILE_COMMAND...
#
# LAUNCHER_WORDS is how many words of the command come before nvcc.
cmake=$1 known_options=$2 planned=$3 skipped=$4
shift 4

words='' has_lto=''
for word; do
  skipped=$((skipped - 1))
  [ "$skipped" -lt -1 ] || continue
  case $word in
    --generate-code=arch=compute_*,code=lto_*) has_lto=1 && continue ;;
    -DCMAKE_INTDIR=*) ;;
    # These could make the list too long for one argument.
    -D?* | -I?*) word=-D ;;
  esac
  words="$words
$word"
done
[ -n "$has_lto" ] || exec "$@"

reason=$("$cmake" "-Dwords=$words" "-Dplanned=$planned" "-Dknown_options=$known_options" \
  -P "${0%.sh}.cmake" 2>&1) || reason="its flags could not be checked: $reason"
[ -n "$reason" ] || exec "$@"

echo "cuweld: compiling without LTO, as $reason"
for word; do
  shift
  case $word in
    --generate-code=arch=compute_*,code=lto_*) ;;
    *) set -- "$@" "$word" ;;
  esac
done
exec "$@"
