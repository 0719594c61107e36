"""What `graphbloat attach` has the job run. It must never raise, and may run long after we left.

It begins a block, and leaves a thread to end that once the command closes its socket, or dies.
"""

from typing import Any


def end_when_closed(probe: Any, channel: Any) -> None:
    try:
        channel.recv(1)
    except OSError:
        pass
    finally:
        probe.gb_block_end(0)
        channel.close()


def begin(channel: Any, library: bytes, capture: bytes) -> bytes:
    """Returns why it cannot, or nothing."""
    import _thread
    import ctypes
    import os

    try:  # it may be there already
        probe = ctypes.PyDLL("libgraphbloat.so", os.RTLD_NOLOAD)
    except OSError:
        probe = ctypes.PyDLL(os.fsdecode(library))
    probe.gb_block_begin.restype = ctypes.c_char_p
    obstacle: bytes = probe.gb_block_begin(capture, False) or b""
    if not obstacle:
        _thread.start_new_thread(end_when_closed, (probe, channel))
    return obstacle


def main(address: bytes, library: bytes, capture: bytes) -> None:
    import _socket

    channel = _socket.socket(_socket.AF_UNIX)
    try:
        channel.settimeout(None)
        channel.connect(address)
        try:
            obstacle = begin(channel, library, capture)
        except Exception as failure:
            obstacle = str(failure).encode(errors="replace")
        channel.send(obstacle + b"\n", _socket.MSG_NOSIGNAL)
    except OSError:
        obstacle = b"the command has gone"
    if obstacle:
        channel.close()
