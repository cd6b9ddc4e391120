"""Proxies that imitate a bad connection to a server on loopback."""

import contextlib
import socket
import threading
import time


class Proxy:
    """Relays to a port. What goes there is first given to `passes`."""

    def __init__(self, port):
        self.target = port
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.port = self.listener.getsockname()[1]
        threading.Thread(target=self.serve, daemon=True).start()

    def serve(self):
        with contextlib.suppress(OSError):
            while True:
                near, _ = self.listener.accept()
                far = socket.create_connection(("127.0.0.1", self.target))
                for way in (near, far, True), (far, near, False):
                    threading.Thread(target=self.relay, args=way, daemon=True).start()

    def relay(self, source, sink, is_outward):
        with contextlib.suppress(OSError), source:
            sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while data := source.recv(1 << 22):
                if not is_outward or self.passes(source, data):
                    sink.sendall(data)
            sink.shutdown(socket.SHUT_RDWR)

    def stop(self):
        self.listener.shutdown(socket.SHUT_RDWR)
        self.listener.close()


class SlowProxy(Proxy):
    """Holds back all that is sent to a Valkey. It keeps that, in `sent`."""

    def __init__(self, port, delay):
        super().__init__(port)
        self.delay, self.sent = delay, b""
        self.address = f"redis://127.0.0.1:{self.port}"

    def passes(self, _, data):
        self.sent += data
        time.sleep(self.delay)
        return True


class DeafProxy(Proxy):
    """Loses all that the first so many speakers say to a Ray head. They hear its greeting."""

    def __init__(self, port, count):
        super().__init__(port)
        self.count, self.ignored = count, set()
        self.address = f"ray://127.0.0.1:{self.port}"

    def passes(self, speaker, _):
        if len(self.ignored) < self.count:
            self.ignored.add(speaker)
        return speaker not in self.ignored
