"""Serves launchers, by the protocol of src/os/local_socket.h, with a thread for each."""

import contextlib
import select
import socket
import threading
import time
from pathlib import Path

from . import wire
from .bridge import Bridge


def serve_client(peer: socket.socket, bridge: Bridge) -> None:
    # A launcher sends nothing while it waits, so a readable socket means that it has hung up.
    def is_wanted() -> bool:
        with contextlib.suppress(ValueError):
            news = select.poll()
            news.register(peer, select.POLLIN)
            return not news.poll(0)
        return False

    with peer, contextlib.suppress(ConnectionError):
        while (message := wire.receive(peer)) is not None:
            reply = bridge.answer(wire.Request.decode(message), is_wanted)
            if bridge.is_broken:
                stop_listening()  # Before the reply, so that whoever acts on it finds a new bridge.
            peer.sendall(wire.with_length(reply.encode()))


stopped_listening = threading.Lock()


def stop_listening() -> None:
    """Only once, as the next socket of that name is another bridge's."""
    if stopped_listening.acquire(blocking=False):
        Path("socket").unlink(missing_ok=True)


def serve(listener: socket.socket, bridge: Bridge, idle: float) -> None:
    """Returns once the bridge is broken, or has been idle for so many seconds."""
    threads: list[threading.Thread] = []

    def accept() -> bool:
        try:
            peer, _ = listener.accept()
        except TimeoutError:
            return False
        threads.append(threading.Thread(target=serve_client, args=(peer, bridge)))
        threads[-1].start()
        return True

    listener.settimeout(0.25)
    last_busy = time.monotonic()
    while time.monotonic() - last_busy < idle and not bridge.is_broken:
        if accept() or threads:
            last_busy = time.monotonic()
        threads[:] = [thread for thread in threads if thread.is_alive()]
    stop_listening()
    while accept():
        pass
    for thread in threads:
        thread.join()
