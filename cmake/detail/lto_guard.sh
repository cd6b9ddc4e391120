#!/bin/sh
# A compiler launcher that leaves out a file's LTO code if nvcc's real flags differ from those seen at
# configure time. The file is then linked as SASS. lto_guard.cmake makes the decision.
#
#   lto_guard.sh CMAKE KNOWN_OPTIONS PLANNED LAUNCHER_WORDS COMPILE_COMMAND...
#
# LAUNCHER_WORDS is the number of words in the command before nvcc.
cmake=$1 known_options=$2 planned=$3 skipped=$4
shift 4

lto_flag='--generate-code=arch=compute_[0-9a-z]*,code=lto_[0-9a-z]*'
words='' has_lto='' response_file=''
for word; do
  skipped=$((skipped - 1))
  [ "$skipped" -lt -1 ] || continue
  case $word in
    --generate-code=arch=compute_*,code=lto_*) has_lto=1 ;;
    -DCMAKE_INTDIR=*) ;;
    # In full, these could make the list too long for one argument.
    -D?* | -I?*) word=-Dx ;;
    # Under Ninja, the flags of a long command are in a response file.
    *.o.rsp) grep -qse "$lto_flag" "$word" && has_lto=1 response_file=$word ;;
  esac
  words="$words
$word"
done
[ -n "$has_lto" ] || exec "$@"

reason=$("$cmake" "-Dwords=$words" "-Dresponse_file=$response_file" "-Dplanned=$planned" \
  "-Dknown_options=$known_options" -P "${0%.sh}.cmake" 2>&1) ||
  reason="its flags could not be checked: $reason"
[ -n "$reason" ] || exec "$@"

echo "cuweld: compiling without LTO, as $reason"
if [ -n "$response_file" ]; then
  # Ninja writes the file anew for each compile.
  flags=$(LC_ALL=C sed "s/$lto_flag//g" "$response_file") && printf '%s\n' "$flags" >"$response_file" || exit
fi
for word; do
  shift
  case $word in
    --generate-code=arch=compute_*,code=lto_*) ;;
    *) set -- "$@" "$word" ;;
  esac
done
exec "$@"
