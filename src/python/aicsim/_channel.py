"""The connection to the worker. src/worker/channel.h is the other end, and describes it."""

import ctypes
import errno
import json
import mmap
import os
import socket
import struct
from collections.abc import Mapping
from typing import Any

import numpy as np

from ._errors import BadInput

_SIZES = struct.Struct("=QQ")
_WINDOW_BYTES = 8 << 20


def _memory_file() -> int:
    """conda-forge's Python is built for an older C library, and so lacks os.memfd_create."""
    close_on_exec = 1
    descriptor: int = ctypes.CDLL(None, use_errno=True).memfd_create(b"aicsim", close_on_exec)
    if descriptor < 0:
        raise OSError(ctypes.get_errno(), os.strerror(ctypes.get_errno()))
    return descriptor


class Channel:
    """A transfer raises ConnectionError if the worker has gone."""

    def __init__(self, ours: socket.socket) -> None:
        self.socket = ours
        self.window = _memory_file()
        os.ftruncate(self.window, _WINDOW_BYTES)
        self._mapped = np.frombuffer(mmap.mmap(self.window, _WINDOW_BYTES), np.uint8)
        self.send({"descriptor": self.window, "bytes": _WINDOW_BYTES})

    def close(self) -> None:
        self.socket.close()
        os.close(self.window)

    def send(self, message: Mapping[str, Any] | None, payload: bytes = b"") -> None:
        text = b"" if message is None else json.dumps(message, allow_nan=False).encode()
        # Without the flag, a program that does not ignore SIGPIPE would die with the worker.
        self.socket.sendall(_SIZES.pack(len(text), len(payload)) + text + payload, socket.MSG_NOSIGNAL)

    def receive(self) -> tuple[dict[str, Any], bytes]:
        text_size, payload_size = _SIZES.unpack(self._receive_bytes(_SIZES.size))
        return json.loads(self._receive_bytes(text_size)), self._receive_bytes(payload_size)

    def _receive_bytes(self, count: int) -> bytes:
        data = b""
        while len(data) < count:
            more = self.socket.recv(count - len(data), socket.MSG_WAITALL)
            if not more:
                raise ConnectionResetError
            data += more
        return data

    def fill_window(self, at: int, data: memoryview) -> None:
        self._mapped[at : at + len(data)] = np.frombuffer(data, np.uint8)

    def empty_window(self, at: int, into: memoryview) -> None:
        # A tensor may lie in read-only pages. A system call then fails, where the faster copy would crash.
        try:
            os.preadv(self.window, [into[:1]], at)
        except OSError as error:
            if error.errno != errno.EFAULT:
                raise
            raise BadInput("a tensor lies in read-only memory; pass a copy of it") from None
        np.frombuffer(into, np.uint8)[:] = self._mapped[at : at + len(into)]
