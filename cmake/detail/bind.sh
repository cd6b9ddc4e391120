#!/bin/sh
# A link launcher for a program or shared library whose device code is in another link too.
# symbol_binding.cmake explains why, and bind.awk chooses the symbols.
#
#   bind.sh READELF OBJDUMP OBJECT_DIRECTORY SCRATCH COMPILER COMPILER_ARGUMENTS LINK_COMMAND...
#
# A symbol takes the strictest visibility that any object of the link gives it. So this adds an object
# that only sets their visibility, ahead of the libraries.
set -efu
readelf=$1 objdump=$2 own=$3 scratch=$4 compiler=$5 arguments=$6
shift 6

# CMake puts a launcher before the device link too.
output='' previous=''
for word; do
  case $word in -dlink) exec "$@" ;; esac
  case $previous in -o) output=$word ;; esac
  previous=$word
done
[ -n "$output" ] || exec "$@"

# Several configurations may link at once.
stem=$scratch.$(printf %s "$output" | cksum | cut -d ' ' -f 1)
for word; do
  case $word in
    @*) xargs printf '%s\n' <"${word#@}" ;;
    *) printf '%s\n' "$word" ;;
  esac
done >"$stem.words"

# readelf fails on an input that is not ELF, but goes on with the others.
LC_ALL=C grep -E '^[^-].*[.][oa]$' "$stem.words" | tr '\n' '\0' |
  LC_ALL=C xargs -0 "$readelf" --wide --section-headers --relocs --syms 2>/dev/null |
  LC_ALL=C OBJDUMP=$objdump DESTRUCTORS_AWK=${0%/*}/destructors.awk \
    awk -v own="$own" -f "${0%/*}/bind.awk" >"$stem.c"

# The output loses an ELF property, such as that of -fcf-protection, if even one object lacks it.
target_flags=$(LC_ALL=C grep -E '^(-m[a-z0-9_=+.-]+|-fcf-protection[a-z=]*|--target=.*)$' "$stem.words" |
  grep -v '^-mllvm') || true
# shellcheck disable=SC2086 # Each is a list of words.
"$compiler" $arguments $target_flags -c "$stem.c" -o "$stem.o"

# Unlike other linkers, gold and mold do not skip a shared library's definition of a protected symbol.
# For them, the archives that define one must come first.
# shellcheck disable=SC2086
linker=$(grep -E '^(-fuse-ld=|--ld-path=|-B.)' "$stem.words" | tr '\n' '\0' |
  xargs -0 "$compiler" $arguments -Wl,--version 2>/dev/null) || true
archives=''
case $linker in *'GNU gold'* | mold*)
  grep -q -e --whole-archive "$stem.words" || archives=$(sed -n 's|^//||p' "$stem.c" | sort -u)
  ;;
esac

IFS='
'
for word; do
  shift
  case $word in
    -o) set -- "$@" "$stem.o" ;;
    -* | "$output") ;;
    *.so | *.so.* | @*Libs.rsp | @*libs.rsp)
      # shellcheck disable=SC2086 # One archive a line.
      [ -z "$archives" ] || set -- "$@" -Wl,--start-group $archives -Wl,--end-group
      archives=''
      ;;
  esac
  set -- "$@" "$word"
done
exec "$@"
