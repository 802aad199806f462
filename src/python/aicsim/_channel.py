"""The connection to the worker. src/worker/channel.h is the other end, and describes it."""

import errno
import json
import os
import socket
import struct
from collections.abc import Mapping
from typing import Any

from ._errors import BadInput

_SIZES = struct.Struct("=QQ")
_WINDOW_BYTES = 4 << 20


class Channel:
    """A transfer raises ConnectionError if the worker has gone."""

    def __init__(self, ours: socket.socket) -> None:
        self.socket = ours
        self.window = os.memfd_create("aicsim")
        os.ftruncate(self.window, _WINDOW_BYTES)
        self.send({"descriptor": self.window, "bytes": _WINDOW_BYTES})

    def close(self) -> None:
        self.socket.close()
        os.close(self.window)

    def send(self, message: Mapping[str, Any] | None, payload: bytes = b"") -> None:
        text = b"" if message is None else json.dumps(message, allow_nan=False).encode()
        # Without the flag, a program that has restored the default action of SIGPIPE would die with the worker.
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

    def fill_window(self, data: memoryview) -> None:
        done = 0
        while done < len(data):
            done += os.pwrite(self.window, data[done:], done)

    def empty_window(self, into: memoryview) -> None:
        """PyTorch cannot tell that a tensor's pages are read-only. A system call then fails, and does not crash."""
        done = 0
        try:
            while done < len(into):
                done += os.preadv(self.window, [into[done:]], done)
        except OSError as error:
            if error.errno != errno.EFAULT:
                raise
            raise BadInput("a tensor lies in read-only memory; pass a copy of it") from None
