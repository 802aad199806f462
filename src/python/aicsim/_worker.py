"""The process that compiles and runs kernels: `aicsim worker`, which src/worker/worker.h describes.

Each Python process has one. It starts with the first request, and again after Ctrl-C or its own death.
"""

import atexit
import codecs
import os
import select
import socket
import subprocess
import sys
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import IO, Any

from ._arrays import Buffers
from ._channel import Channel
from ._errors import Incomplete, raise_any_error
from ._installation import executable

Reply = tuple[dict[str, Any], bytes]


class _Relay:
    """Passes what kernels print on to sys.stdout or sys.stderr, where notebooks and pytest look for it."""

    def __init__(self, pipe: IO[bytes] | None, stream: str) -> None:
        assert pipe is not None
        self.pipe = pipe
        self._stream = stream
        self._decoder = codecs.getincrementaldecoder("utf-8")(errors="replace")
        os.set_blocking(pipe.fileno(), False)

    def pass_on(self) -> None:
        while data := self.pipe.read(1 << 16):
            print(self._decoder.decode(data), end="", file=getattr(sys, self._stream), flush=True)


def _piece(whole: memoryview, order: Mapping[str, int]) -> memoryview:
    return whole[order["offset"] : order["offset"] + order["bytes"]]


class _Worker:
    def __init__(self) -> None:
        command = [str(executable()), "worker"]
        ours, theirs = socket.socketpair()
        for end in (ours, theirs):
            end.setblocking(True)  # socket.setdefaulttimeout would change both.
        self._channel = Channel(ours)
        with theirs:
            # In a session of its own, the worker does not hear the terminal's Ctrl-C, which is for Python.
            self._process = subprocess.Popen(
                command,
                stdin=theirs.fileno(),
                stdout=subprocess.PIPE,
                stderr=subprocess.PIPE,
                pass_fds=[self._channel.window],
                bufsize=0,
                start_new_session=True,
            )
        self._relays = [_Relay(self._process.stdout, "stdout"), _Relay(self._process.stderr, "stderr")]
        self._poll = select.poll()
        for descriptor in [ours.fileno(), *(relay.pipe.fileno() for relay in self._relays)]:
            self._poll.register(descriptor, select.POLLIN)

    def is_alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, request: Mapping[str, Any], payload: bytes, buffers: Buffers) -> Reply:
        """Moves the bytes of arrays as the worker orders, until it replies."""
        try:
            self._channel.send({**request, "buffers": buffers.describe()}, payload)
            while True:
                message, payload = self._next_message()
                if "read" in message:
                    whole = buffers.bytes_of(message["read"])
                    self._channel.fill_window(message["at"], _piece(whole, message))
                elif "write" in message:
                    whole = buffers.bytes_to_write(message["write"], message["of"])
                    self._channel.empty_window(message["at"], _piece(whole, message))
                else:
                    break
                self._channel.send(None)
        except ConnectionError:
            self._pass_on_output()
            raise Incomplete("aicsim's worker process ended; the system may have run out of memory") from None
        self._pass_on_output()
        return message, payload

    def _next_message(self) -> Reply:
        """Passes output on as it comes, while it waits."""
        while self._channel.socket.fileno() not in dict(self._poll.poll()):
            self._pass_on_output()
        return self._channel.receive()

    def _pass_on_output(self) -> None:
        for relay in self._relays:
            relay.pass_on()

    def stop(self) -> None:
        """Ends the worker and whatever it runs."""
        self._channel.socket.shutdown(socket.SHUT_RDWR)
        self._close()
        self._process.wait()

    def disown(self) -> None:
        """Leaves the worker to the process that this one was forked from."""
        self._close()
        self._process.returncode = 0  # so that Popen does not try to wait for it

    def _close(self) -> None:
        self._channel.close()
        for relay in self._relays:
            relay.pipe.close()


_turn = threading.Lock()
_worker: _Worker | None = None


def exchange(request: Mapping[str, Any], payload: bytes = b"", buffers: Buffers | None = None) -> Reply:
    """Sends a request, and returns the reply and its payload. Threads take turns."""
    global _worker
    request = {**request, "folder": str(Path.cwd())}
    with _turn:
        if _worker is not None and not _worker.is_alive():
            _stop()
        if _worker is None:
            _worker = _Worker()
        try:
            return _worker.ask(request, payload, buffers or Buffers([]))
        except BaseException:  # such as Ctrl-C, while the kernel still runs
            _stop()
            raise


def ask(request: Mapping[str, Any], payload: bytes = b"") -> Reply:
    """Is like `exchange`, but raises if the worker reports an error."""
    reply = exchange(request, payload)
    raise_any_error(reply[0])
    return reply


@atexit.register
def _stop() -> None:
    global _worker
    worker, _worker = _worker, None
    if worker is not None:
        worker.stop()


def _start_afresh() -> None:
    global _turn, _worker
    if _worker is not None:
        _worker.disown()
    _turn, _worker = threading.Lock(), None


os.register_at_fork(after_in_child=_start_afresh)
