"""Whether the cluster's head still answers. Ray itself takes many seconds to find out."""

import os
import socket
import threading
import time
from concurrent.futures import wait

from .background import in_background
from .wire import ClusterDown


class Heartbeat:
    def __init__(self, host: str, port: int, timeout: float) -> None:
        self.address, self.timeout = (host, port), timeout
        self.is_resolved = False
        self.last = float("-inf")
        self.lock = threading.Lock()

    def check(self) -> None:
        """Raises ClusterDown if it does not. It asks at most four times a second."""
        with self.lock:
            if time.monotonic() - self.last < 0.25:
                return
            try:
                self.probe_with_retry()
            except TimeoutError:
                next_step = (
                    "check that it runs; if it is only far away, raise CUWELD_REMOTE_TIMEOUT"
                )
                raise ClusterDown("does not answer in time", next_step) from None
            except OSError as error:
                next_step = "check that `ray start --head` runs there, and check CUWELD_REMOTE_EXEC"
                raise ClusterDown(
                    f"cannot be reached ({error.strerror or error})", next_step
                ) from None
            self.last = time.monotonic()

    def probe_with_retry(self) -> None:
        """One lost packet must not cost a build the cluster that it is using."""
        was_alive = time.monotonic() - self.last < 5
        self.last = float("-inf")
        try:
            self.probe()
        except TimeoutError:
            if not was_alive:
                raise
            self.probe()

    def probe(self) -> None:
        # A socket's timeout does not cover a name server that is dead too.
        if not self.is_resolved:
            lookup = in_background(lambda: socket.getaddrinfo(*self.address))
            if not wait([lookup], self.timeout).done:
                raise TimeoutError
            lookup.result()
        # A gRPC server speaks first, unless it waits for TLS.
        uses_tls = os.environ.get("RAY_USE_TLS", "0").lower() in ("1", "true")
        with socket.create_connection(self.address, self.timeout) as head:
            if not uses_tls and not head.recv(256):
                raise ConnectionError("it hung up")
            self.address, self.is_resolved = head.getpeername()[:2], True
