"""A body decodes to the whole content, or is refused."""

import gzip
import random
import zlib
from io import BytesIO

import brotli
import pytest

from crawler_project.errors import PageError
from crawler_project.web.content_coding import codings_of, decode, zstd

PAGE = b"<html>" + b" ".join(b"lamp %d" % (n * n) for n in range(60))
LONG = random.Random(1).randbytes(100_000).hex().encode()
CODERS = [
    ("gzip", gzip.compress),
    ("deflate", zlib.compress),
    ("deflate", lambda data: zlib.compress(data, wbits=-15)),
    ("br", lambda data: brotli.compress(data, quality=4)),
    ("zstd", zstd.compress),
]


def read(body, header, limit=0):
    try:
        return decode(BytesIO(body), codings_of(header), limit)
    except PageError as error:
        return error.reason, error.transient


@pytest.mark.parametrize(("name", "encode"), CODERS)
class TestEachCoding:
    def test_every_cut_is_retried_unless_it_takes_only_the_trailer(self, name, encode):
        body = encode(PAGE)
        trailer = {gzip.compress: 8, zlib.compress: 4}.get(encode, 0)
        for size in range(len(body) + 1):
            expected = PAGE if size >= len(body) - trailer else ("bad_encoding", True)
            assert read(body[:size], name) == expected, size

    @pytest.mark.parametrize("content", [b"", PAGE, LONG, bytes(300_000)], ids=len)
    @pytest.mark.parametrize("after", [b"", b"\0\0", b"\n<!-- cached -->"])
    def test_bytes_after_the_end_are_ignored(self, name, encode, content, after):
        assert read(encode(content) + after, name) == content

    def test_a_plain_body_is_taken_as_it_is(self, name, encode):
        assert read(PAGE, name) == PAGE

    def test_stacked_codings_and_other_words(self, name, encode):
        assert read(encode(PAGE), f"identity, {name.upper()}, UTF-8, none") == PAGE
        assert read(gzip.compress(encode(PAGE)), f"{name},x-gzip") == PAGE
        assert read(gzip.compress(encode(PAGE)[:99]), f"{name},gzip") == ("bad_encoding", True)

    def test_the_limit_holds_at_every_stage(self, name, encode):
        bomb = encode(bytes(500_000))
        assert read(bomb, name, 1000) == read(bomb, f"gzip, {name}", 1000) == ("too_large", False)


@pytest.mark.parametrize(("name", "encode"), [CODERS[0], CODERS[-1]])
def test_every_member_is_read_and_must_be_whole(name, encode):
    first, second = encode(LONG), encode(PAGE)
    assert read(first + second, name) == LONG + PAGE
    for size in (1, 3, 50):
        assert read(first + second[:size], name) == ("bad_encoding", True)


def test_a_wrong_checksum_is_damage_even_in_half_a_trailer():
    body = gzip.compress(PAGE, 0).replace(b"lamp", b"lump", 1)
    assert read(body, "gzip") == read(body[:-4], "gzip") == ("bad_encoding", True)


@pytest.mark.parametrize("wbits", [31, 15, -15])
def test_a_stream_that_is_flushed_and_never_ended_is_whole_only_if_its_page_is(wbits):
    def flushed(content):
        stream = zlib.compressobj(wbits=wbits)
        return stream.compress(content) + stream.flush(zlib.Z_SYNC_FLUSH)

    whole = PAGE + b"</HTML>\n"
    assert read(flushed(whole), "gzip") == whole
    assert read(flushed(PAGE), "gzip") == ("bad_encoding", True)
    assert read(flushed(whole)[:-1], "gzip") == ("bad_encoding", True)


@pytest.mark.parametrize("header", ["compress", "gzip, dcb", "gzip," * 6])
def test_what_cannot_be_decoded_is_not_retried(header):
    assert read(gzip.compress(PAGE), header) == ("bad_encoding", False)
