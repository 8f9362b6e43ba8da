"""Choosing the reader for a source."""

import os
from contextlib import suppress
from typing import Any, BinaryIO, Unpack

from yuvkit.sources import kinds
from yuvkit.sources.clip import Clip
from yuvkit.sources.description import OpenOptions, check_options
from yuvkit.sources.faults import ContentError, LengthError, UndescribedError
from yuvkit.sources.files import File, Pipe, open_bytes
from yuvkit.sources.raw import open_raw
from yuvkit.sources.reader import Reader
from yuvkit.sources.y4m import open_y4m
from yuvkit.sources.y4m_header import MAGIC

Source = str | os.PathLike[str] | bytes | bytearray | memoryview | BinaryIO


def open_clip(source: Source, **options: Unpack[OpenOptions]) -> Clip:
    """`yuvkit.open`, but for guessing."""
    return Clip(open_reader(source, check_options(options)))


def open_reader(source: Source, given: dict[str, Any]) -> Reader:
    if address := kinds.address_of(source):
        return _decoded(address, given)
    data = open_bytes(source)
    try:
        return _reader_for(data, given)
    except BaseException:
        data.close()
        raise


def _reader_for(data: File | Pipe, given: dict[str, Any]) -> Reader:
    head = data.peek(kinds.HEAD_BYTES)
    if not head:
        cause = "check what writes to it" if isinstance(data, Pipe) else "it holds 0 bytes"
        raise LengthError(f"{data.name!r} is empty; {cause}")
    if not given.get("offset"):  # which asks for the bytes beyond some header, whatever that is
        if head.startswith(MAGIC):
            return open_y4m(data, given)
        if kinds.is_encoded(data.name, head):
            return _decoded(data, given)
    try:
        return open_raw(data, given)
    except UndescribedError:
        if data.name.lower().endswith(".y4m"):
            raise ContentError(
                f"{data.name!r} does not start with YUV4MPEG2, so it is not Y4M; if it holds raw frames, "
                "pass size= and format="
            ) from None
        if kinds.may_be_encoded(head):
            with suppress(ContentError):  # then it was a picture that began with those bytes
                return _decoded(data, given)
        raise


def _decoded(source: File | Pipe | kinds.Address, given: dict[str, Any]) -> Reader:
    from yuvkit.sources.containers import ContainerFile
    from yuvkit.sources.streams import Stream

    return ContainerFile(source, given) if isinstance(source, File) else Stream(source, given)
