"""Undo a ``Content-Encoding``, and tell a body that is whole from one that is cut or damaged."""

import sys
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from io import BytesIO
from typing import IO

import brotli

from crawler_project.errors import PageError
from crawler_project.reasons import Reason
from crawler_project.web.media_types import is_binary, media_type

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

MAX_CODINGS = 5
_BLOCK = 64 * 1024
_GZIP = b"\x1f\x8b"
_FLUSH = b"\0\0\xff\xff"
_ZSTD = (b"\x28\xb5\x2f\xfd", *(b"%c\x2a\x4d\x18" % first for first in range(0x50, 0x60)))
"""How a frame starts, and how the frames that are to be skipped do."""
_UNSUPPORTED = frozenset(
    {"compress", "x-compress", "dcb", "dcz", "sdch", "aes128gcm", "exi", "pack200-gzip"}
    | {"bzip2", "x-bzip2", "xz", "lzma", "lz4", "snappy"}
)


def codings_of(header: str) -> list[str]:
    """In the order of applying. Other words, such as ``identity`` or a charset, change no byte."""
    words = (word.partition(";")[0].strip() for word in header.lower().split(","))
    return [word for word in words if word in _DECODERS or word in _UNSUPPORTED]


def decoded(body: IO[bytes], codings: list[str], limit: int) -> Iterator[bytes]:
    """The content in small pieces, which are the whole of it only if no ``PageError`` follows.

    Neither the content nor a stage on the way to it may pass ``limit``, unless that is 0.
    """
    if len(codings) > MAX_CODINGS or not _UNSUPPORTED.isdisjoint(codings):
        raise PageError(Reason.BAD_ENCODING, f"cannot decode {', '.join(codings[:9])}")
    for coding in reversed(codings[1:]):
        body = BytesIO(decode(body, [coding], limit))
    body.seek(0)
    is_plain = not codings or _is_plain(body.read(1024))
    body.seek(0)
    size = 0
    try:
        for piece in _blocks(body) if is_plain else _DECODERS[codings[0]](body):
            if 0 < limit < (size := size + len(piece)):
                raise PageError(Reason.TOO_LARGE, f"the body inflates past {limit:,} bytes")
            yield piece
    except EOFError:
        raise cut_short(codings[0]) from None
    except (zlib.error, brotli.error, zstd.ZstdError) as error:
        detail = f"the {codings[0]} data is damaged: {error}"
        raise PageError(Reason.BAD_ENCODING, detail, transient=True) from None


def decode(body: IO[bytes], codings: list[str], limit: int) -> bytes:
    """All that ``decoded`` gives."""
    # Closing frees what was inflated, which an error's traceback would keep.
    with BytesIO() as content:
        content.writelines(decoded(body, codings, limit))
        return content.getvalue()


def decode_start(body: bytes, codings: list[str], size: int) -> bytes:
    """The content up to ``size``. What follows may be of any length, or missing."""
    content = bytearray()
    for piece in decoded(BytesIO(body), codings, 2 * size + _BLOCK):
        content += piece
        if len(content) >= size:
            break
    return bytes(content[:size])


def cut_short(coding: str) -> PageError:
    return PageError(Reason.BAD_ENCODING, f"the {coding} data is cut short", transient=True)


def _is_plain(head: bytes) -> bool:
    """Whether the body is evidently not encoded, as when a proxy has decoded it already."""
    # Brotli and raw deflate have no signature, and a short run of them can pass for text.
    if len(head) < 8 or is_binary(head):
        return head.startswith(b"%PDF-")
    return media_type("", head) != "text/plain"


def _blocks(body: IO[bytes]) -> Iterator[bytes]:
    return iter(partial(body.read, _BLOCK), b"")


def _starts_with(body: IO[bytes], *signatures: bytes) -> bool:
    """Whether what is left starts with a signature, or ends in the middle of one."""
    head = body.read(4)
    body.seek(-len(head), 1)
    return bool(head) and any(head[: len(one)] == one[: len(head)] for one in signatures)


def _inflate(body: IO[bytes]) -> Iterator[bytes]:
    """Servers mix up gzip, zlib and raw deflate, so the data says which it is."""
    head = body.read(2)
    body.seek(0)
    if head != _GZIP:
        is_zlib = head[:1] and head[0] & 0x8F == 8 and int.from_bytes(head) % 31 == 0
        yield from _inflate_member(body, zlib.MAX_WBITS if is_zlib else -zlib.MAX_WBITS)
        return
    while _starts_with(body, _GZIP):
        yield from _inflate_member(body, 16 + zlib.MAX_WBITS)
        for block in _blocks(body):  # Zeros may pad a member.
            if rest := block.lstrip(b"\0"):
                body.seek(-len(rest), 1)
                break


def _inflate_member(body: IO[bytes], wbits: int) -> Iterator[bytes]:
    stream, is_gzip = zlib.decompressobj(wbits), wbits > zlib.MAX_WBITS
    add = zlib.crc32 if is_gzip else zlib.adler32
    checksum, size, tail = add(b""), 0, b""
    while not stream.eof:
        data = stream.unconsumed_tail or body.read(_BLOCK)
        piece = stream.decompress(data, _BLOCK)
        if not (data or piece or stream.eof):
            # The content is whole if the trailer that it calls for is all that is missing.
            trailer = checksum.to_bytes(4)
            if is_gzip:
                trailer = trailer[::-1] + (size % 2**32).to_bytes(4, "little")
            if wbits > 0 and any(_ends(stream.copy(), trailer[at:]) for at in range(len(trailer))):
                return
            # Some servers flush a page and never end the stream. Only the page can tell.
            body.seek(-min(body.tell(), len(_FLUSH)), 2)
            if body.read() == _FLUSH and tail.rstrip().lower().endswith(b"</html>"):
                return
            raise EOFError
        checksum, size, tail = add(piece, checksum), size + len(piece), (tail + piece[-99:])[-99:]
        yield piece
    body.seek(-len(stream.unused_data), 1)


def _ends(stream: "zlib._Decompress", rest: bytes) -> bool:
    try:
        return not stream.decompress(rest) and stream.eof
    except zlib.error:
        return False


def _unzstd(body: IO[bytes]) -> Iterator[bytes]:
    while True:
        frame = zstd.ZstdDecompressor()
        while not frame.eof:
            data = body.read(_BLOCK) if frame.needs_input else b""
            if frame.needs_input and not data:
                raise EOFError
            yield frame.decompress(data, _BLOCK)
        body.seek(-len(frame.unused_data), 1)
        if not _starts_with(body, *_ZSTD):
            return


def _unbrotli(body: IO[bytes]) -> Iterator[bytes]:
    given = 0
    try:
        for piece in _brotli_pieces(_blocks(body)):
            given += len(piece)
            yield piece
    except brotli.error:
        # The library takes bytes after the end for damage, unless it is stopped before them.
        for piece in _brotli_pieces(_last_block_by_bytes(body, body.tell())):
            yield piece[given:]
            given = max(given - len(piece), 0)


def _last_block_by_bytes(body: IO[bytes], end: int) -> Iterator[bytes]:
    body.seek(0)
    while body.tell() < end:
        yield body.read(_BLOCK if body.tell() + _BLOCK < end else 1)


def _brotli_pieces(blocks: Iterator[bytes]) -> Iterator[bytes]:
    stream = brotli.Decompressor()
    for block in blocks:
        piece = stream.process(block, output_buffer_limit=_BLOCK)
        while piece:
            yield piece
            piece = b"" if stream.is_finished() else stream.process(b"", output_buffer_limit=_BLOCK)
        if stream.is_finished():
            return
    raise EOFError


_DECODERS: dict[str, Callable[[IO[bytes]], Iterator[bytes]]] = {
    "gzip": _inflate,
    "x-gzip": _inflate,
    "deflate": _inflate,
    "br": _unbrotli,
    "zstd": _unzstd,
}
