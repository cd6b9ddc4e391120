import argparse
import os
import socket
import sys
from pathlib import Path

from .bridge import Bridge
from .heartbeat import Heartbeat
from .jobs import JobBuilder
from .server import serve


def main() -> None:
    parser = argparse.ArgumentParser("cuweld_ray", description="cuweld starts this by itself.")
    parser.add_argument("address", help="ray://host:port")
    parser.add_argument("timeout", type=int, help="in milliseconds")
    parser.add_argument("idle", type=int, help="in milliseconds")
    parser.add_argument(
        "preload_library", type=Path, help="src/os/pretend_directory-posix.cpp, built"
    )
    options = parser.parse_args()

    host, _, port = options.address.removeprefix("ray://").rpartition(":")
    heartbeat = Heartbeat(host.strip("[]"), int(port), options.timeout / 1000)
    bridge = Bridge(options.address, heartbeat, JobBuilder(options.preload_library))
    serve(socket.socket(fileno=sys.stdin.fileno()), bridge, options.idle / 1000)
    os._exit(0)  # Ray's own farewell would wait for a cluster that is gone.


main()
