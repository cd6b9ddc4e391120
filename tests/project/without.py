"""`without.py FEATURE,... COMMAND...` runs a command on a kernel that lacks those features.

A seccomp filter makes their system calls fail, as a container's or an old kernel does. The feature
"root" is given up by becoming another user.
"""

import ctypes
import errno
import os
import platform
import shutil
import struct
import sys

USER = 1234
ON_ARM = platform.machine() == "aarch64"
CALLS = {
    "namespaces": (97 if ON_ARM else 272, errno.EPERM),  # unshare
    "mounts": (40 if ON_ARM else 165, errno.EPERM),  # Ubuntu grants a namespace, but not its use.
    "landlock": (444, errno.ENOSYS),  # landlock_create_ruleset
    "seccomp": (277 if ON_ARM else 317, errno.ENOSYS),
}
LOAD, JUMP_IF_EQUAL, RETURN = 0x20, 0x15, 0x06
FAIL, ALLOW = 0x00050000, 0x7FFF0000
SET_NO_NEW_PRIVS, SET_SECCOMP, FILTER_MODE = 38, 22, 2


def refuse(calls):
    steps = [(LOAD, 0, 0, 0)]
    for number, error in calls:
        steps += [(JUMP_IF_EQUAL, 0, 1, number), (RETURN, 0, 0, FAIL | error)]
    steps.append((RETURN, 0, 0, ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in steps))
    program = struct.pack("HP", len(steps), ctypes.addressof(code))
    prctl = ctypes.CDLL(None).prctl
    zero = ctypes.c_ulong(0)
    if prctl(SET_NO_NEW_PRIVS, 1, zero, zero, zero) or prctl(SET_SECCOMP, FILTER_MODE, program):
        sys.exit("the filter was refused")


if __name__ == "__main__":
    features = sys.argv[1].split(",")
    refuse(CALLS[feature] for feature in features if feature in CALLS)
    if "root" in features and os.geteuid() == 0:
        os.setgroups([])
        os.setgid(USER)
        os.setuid(USER)
    os.execv(shutil.which(sys.argv[2]) or sys.argv[2], sys.argv[2:])
