"""What goes between the crawler and a reader process: pickles, each after its length.

The reader gets its plan, and answers with an empty message once it is ready. Then it gets two
messages for each page, the second being the bare body, and answers the pages in their order.
"""

import struct
from typing import BinaryIO

_LENGTH = struct.Struct("!Q")


def framed(message: bytes) -> tuple[bytes, bytes]:
    """The parts to write for a message."""
    return _LENGTH.pack(len(message)), message


def read_message(stream: BinaryIO) -> bytes:
    """Wait for the next message. Raises ``EOFError`` if the other side has gone."""
    if len(head := stream.read(_LENGTH.size)) == _LENGTH.size:
        [size] = _LENGTH.unpack(head)
        if len(message := stream.read(size)) == size:
            return message
    raise EOFError


def take_messages(received: bytearray) -> list[bytearray]:
    """Remove the whole messages from the start of ``received``."""
    messages, start = [], 0
    while (body := start + _LENGTH.size) <= len(received):
        end = body + _LENGTH.unpack_from(received, start)[0]
        if end > len(received):
            break
        messages.append(received[body:end])
        start = end
    del received[:start]
    return messages
