#!/bin/sh
# A compiler launcher that leaves out a file's LTO code if nvcc gets flags that the configure has not
# judged. The file is then linked as machine code.
#
#   lto_guard.sh PREPENDED+APPENDED COMPILE_COMMAND...
#
# The first argument is what NVCC_PREPEND_FLAGS and NVCC_APPEND_FLAGS were at the configure.
judged=$1
shift
reason=''
if [ "${NVCC_PREPEND_FLAGS-}+${NVCC_APPEND_FLAGS-}" != "$judged" ]; then
  reason='NVCC_PREPEND_FLAGS or NVCC_APPEND_FLAGS has changed since the configure'
fi
# The configure cannot see what add_definitions() is given in an included file.
for word; do
  case ${word#-} in
    device-stack-protector* | -device-stack-protector* | sanitize* | -sanitize* | fdevice-sanitize* | -fdevice-sanitize*)
      reason="it would drop $word"
      ;;
  esac
done

[ -n "$reason" ] || exec "$@"
left_out=''
for word; do
  shift
  case $word in
    --generate-code=arch=compute_*,code=lto_*) left_out=$word ;;
    *) set -- "$@" "$word" ;;
  esac
done
[ -z "$left_out" ] || echo "cuweld: compiling without LTO, as $reason"
exec "$@"
