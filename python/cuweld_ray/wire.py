"""The messages of src/sharing/protocol.h, in the encoding of src/cache/encoding.h."""

import enum
import io
import os
import socket
import struct
from dataclasses import dataclass, field

NUMBER = struct.Struct("<Q")


class Kind(enum.Enum):
    STATUS = 0
    RUN = 1
    RUN_ON_EVERY_WORKER = 2


class ClusterError(Exception):
    """The cause follows the cluster's name: "lost a worker"."""

    def __init__(self, cause: str, next_step: str = "") -> None:
        self.cause, self.next_step = cause, next_step


class ClusterDown(ClusterError):
    """A fault of the whole cluster, or of the way to it."""


class ConnectionStalled(ClusterDown):
    """Ray did not finish a connection, which another bridge may well get."""


@dataclass
class Request:
    kind: Kind
    arguments: list[str]
    environment: dict[str, str]
    scratch: str
    toolkit: str
    recorded_directory: str
    toolkit_files: list[str]
    inputs: list[str]
    outputs: list[str]

    @classmethod
    def decode(cls, message: bytes) -> "Request":
        stream = io.BytesIO(message)

        def number() -> int:
            return int(NUMBER.unpack(stream.read(NUMBER.size))[0])

        def text() -> str:
            return os.fsdecode(stream.read(number()))

        def texts() -> list[str]:
            return [text() for _ in range(number())]

        return cls(
            kind=Kind(number()),
            arguments=texts(),
            environment=dict(entry.split("=", 1) for entry in texts()),
            scratch=text(),
            toolkit=text(),
            recorded_directory=text(),
            toolkit_files=texts(),
            inputs=texts(),
            outputs=texts(),
        )


@dataclass
class Reply:
    fault: ClusterError = field(default_factory=lambda: ClusterError(""))
    workers: int = 0
    cpus: int = 0
    status: int = 0
    out: bytes = b""
    err: bytes = b""
    outputs: list[bytes] = field(default_factory=list)

    def encode(self) -> bytes:
        fault = [self.fault.cause, self.fault.next_step]
        kinds = [isinstance(self.fault, kind) for kind in (ClusterDown, ConnectionStalled)]
        numbers = [*kinds, self.workers, self.cpus, self.status]
        return b"".join(
            [
                *(with_length(text.encode(errors="replace")) for text in fault),
                *map(NUMBER.pack, numbers),
                with_length(self.out),
                with_length(self.err),
                NUMBER.pack(len(self.outputs)),
                *map(with_length, self.outputs),
            ]
        )


def with_length(data: bytes) -> bytes:
    return NUMBER.pack(len(data)) + data


def receive(peer: socket.socket) -> bytes | None:
    """The next message, or None if the peer has hung up."""
    head = peer.recv(NUMBER.size, socket.MSG_WAITALL)
    if len(head) < NUMBER.size:
        return None
    (size,) = NUMBER.unpack(head)
    message = peer.recv(size, socket.MSG_WAITALL)
    return message if len(message) == size else None
