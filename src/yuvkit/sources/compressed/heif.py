"""AVIF and HEIC stills. FFmpeg gives their tiles and alpha as separate streams, which are joined here."""

import struct
from collections.abc import Iterator
from contextlib import closing
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from yuvkit.errors import ContentError, FormatError
from yuvkit.picture import color
from yuvkit.picture.formats import FORMATS
from yuvkit.picture.frame import Frame, blank_frame
from yuvkit.picture.pixel_format import Component, PixelFormat, Size, divide_up
from yuvkit.picture.pyav import in_known_format
from yuvkit.picture.samples import write_codes
from yuvkit.picture.spec import check_size, describe
from yuvkit.sources.compressed.decoder import described, no_frames
from yuvkit.sources.compressed.demuxer import Demuxer
from yuvkit.sources.description import Description, picture_options, stated_options
from yuvkit.sources.files import File
from yuvkit.sources.reader import Reader, SeekingReader, off_main_thread

_LONGEST_META = 16 << 20
_ALPHA = (b"urn:mpeg:mpegB:cicp:systems:auxiliary:alpha", b"urn:mpeg:hevc:2015:auxid:1")


def open_still(file: File, given: dict[str, Any]) -> Reader | None:
    """None unless the file is such a still."""
    meta, has_tracks = _meta_box(file)
    # A still is known by its list of items, as FFmpeg knows it, whatever brands the file claims.
    listed = dict(_boxes(meta)).get(b"iinf")
    if listed is None or (has_tracks and b"grid" not in listed):
        return None
    try:
        items = _Items(meta)  # which also checks the grid of an animation's cover
        return None if has_tracks else off_main_thread(lambda: _Still(file, given, items))
    except (LookupError, struct.error, ZeroDivisionError):
        raise ContentError(f"the list of images in {file.name!r} is damaged") from None


def _meta_box(file: File) -> tuple[bytes, bool]:
    """The content of the file's own `meta` box, and whether the tracks of a video or animation follow it."""
    position, meta = 0, b""
    while len(header := file.peek(16, position)) >= 8 and (position or header[4:8] == b"ftyp"):
        size, kind = int.from_bytes(header[:4]), header[4:8]
        if kind == b"moov":
            return meta, True
        if kind == b"meta" and 12 <= size <= _LONGEST_META:
            meta = file.peek(size - 12, position + 12)
        if size == 1:  # the length has 64 bits, and follows
            size = int.from_bytes(header[8:])
        if not 8 <= size <= file.length() - position:
            break
        position += size
    return meta, False


def _boxes(data: bytes) -> Iterator[tuple[bytes, bytes]]:
    position = 0
    while (size := int.from_bytes(data[position : position + 4])) >= 8:
        yield data[position + 4 : position + 8], data[position + 8 : position + size]
        position += size


class _Items:
    """The `meta` box of ISO/IEC 23008-12. Item numbers have 16 bits in a box of version 0, and else 32."""

    def __init__(self, meta: bytes) -> None:
        boxes = dict(_boxes(meta))
        self.primary = int.from_bytes(boxes[b"pitm"][4:])
        entries = [entry for _, entry in _boxes(boxes[b"iinf"][8 if boxes[b"iinf"][0] else 6 :])]
        self.kinds = dict(
            struct.unpack_from(">I2x4s" if entry[0] > 2 else ">H2x4s", entry, 4) for entry in entries
        )
        self.references: dict[tuple[bytes, int], tuple[int, ...]] = {}
        references = boxes.get(b"iref", bytes(4))
        number = "I" if references[0] else "H"
        for kind, data in _boxes(references[4:]):
            item, count = struct.unpack_from(f">{number}H", data)
            self.references[kind, item] = struct.unpack_from(f">{number}H{count}{number}", data)[2:]
        self.properties = self._properties(dict(_boxes(boxes[b"iprp"])))
        for item in self.kinds:  # FFmpeg never finishes laying out a grid whose tile has no size
            for tile in self.tiles(item) if self.kinds[item] == b"grid" else ():
                self.size(tile)

    @staticmethod
    def _properties(boxes: dict[bytes, bytes]) -> dict[int, dict[bytes, bytes]]:
        listed, links, position = list(_boxes(boxes[b"ipco"])), boxes[b"ipma"], 8
        head, wide = struct.Struct(">IB" if links[0] else ">HB"), links[3] & 1
        properties = {}
        while position < len(links):
            item, count = head.unpack_from(links, position)
            places = struct.unpack_from(f">{count}{'H' if wide else 'B'}", links, position + head.size)
            own = [listed[place - 1] for flagged in places if (place := flagged & (0x7FFF if wide else 0x7F))]
            properties[item] = {kind: data for kind, data in own if kind != b"colr" or data[:4] == b"nclx"}
            position += head.size + (count << wide)
        return properties

    def size(self, item: int) -> Size:
        return check_size(struct.unpack_from(">2I", self.properties[item][b"ispe"], 4))

    def tiles(self, item: int) -> tuple[int, ...]:
        return self.references[b"dimg", item] if self.kinds[item] == b"grid" else (item,)

    def alpha(self) -> int | None:
        for (kind, item), targets in self.references.items():
            purpose = self.properties.get(item, {}).get(b"auxC", b"")[4:].partition(b"\0")[0]
            if kind == b"auxl" and self.primary in targets and purpose in _ALPHA:
                return item
        return None

    def tags(self) -> dict[str, Any]:
        """The primary image's crop, rotation, mirroring and colour, as frame options."""
        properties, (width, height) = self.properties[self.primary], self.size(self.primary)
        mirror = properties.get(b"imir")
        upside_down = mirror is not None and not mirror[0] & 1  # which is a half turn, mirrored
        rotation = -90 * (properties.get(b"irot", b"\0")[0] & 3) + 180 * upside_down
        tags: dict[str, Any] = {"rotation": rotation, "mirror": mirror is not None}
        if b"clap" in properties:
            terms = struct.unpack(">4IiIiI", properties[b"clap"])
            across, down, x, y = map(Fraction, terms[::2], terms[1::2])
            tags["crop"] = int(x + (width - across) / 2), int(y + (height - down) / 2), int(across), int(down)
        if b"colr" in properties:
            primaries, transfer, matrix, full = struct.unpack_from(">3HB", properties[b"colr"], 4)
            tags["primaries"] = color.PRIMARIES_CODES.get(primaries)
            tags["transfer"] = color.TRANSFER_CODES.get(transfer)
            tags["matrix"] = color.MATRIX_CODES.get(matrix)
            tags["range"] = "full" if full >> 7 else "limited"
        if tags.get("transfer") == "pq" and (nits := int.from_bytes(properties.get(b"clli", b"")[:2])):
            tags["peak"] = min(nits, color.PQ_PEAK)
        return {name: value for name, value in tags.items() if value is not None}


class _Still(SeekingReader):
    def __init__(self, file: File, given: dict[str, Any], items: _Items) -> None:
        self.description, self.path = Description(file.name, "", dict(given)), file.path
        alpha = items.alpha()
        wanted = (*items.tiles(items.primary), *(() if alpha is None else items.tiles(alpha)))
        with closing(file), closing(Demuxer(file, given, probe=False)) as demuxer:
            decoded, kind = _decode(demuxer, set(wanted)), f"heif {demuxer.stream.codec_context.name}"
        tiles = [decoded[tile] for tile in items.tiles(items.primary)]
        format = tiles[0].format
        parts = {component.name: (tiles, component.name) for component in format.components}
        if alpha is not None and (transparent := _with_alpha(format)):
            format, parts["a"] = transparent, ([decoded[tile] for tile in items.tiles(alpha)], "y")
        elif alpha is not None:
            self.description.notice(f"The alpha of {file.name!r} is left out: no format adds it to {format}.")
        options = stated_options(tiles[0]) | {"crop": None} | items.tags() | picture_options(given)
        if tiles[0].format.jpeg:  # only JPEG's chroma is centred
            options.setdefault("siting", "left")
        frame = blank_frame(describe(format, items.size(items.primary), **options), given.get("time", 0))
        for component in format.components:
            codes = _joined(*parts[component.name], frame.size, component)
            write_codes(frame.planes[component.plane], component, codes)
        self._frame = described(frame, self.description, kind, None)

    def count(self, enough: int | None = None) -> int:
        return 1

    def read(self, index: int) -> Frame | None:
        return None if index else self._frame

    def close(self) -> None:
        """The file is closed already."""


def _decode(demuxer: Demuxer, items: set[int]) -> dict[int, Frame]:
    streams = [
        stream for stream in demuxer.container.streams.video if stream.id in items and stream.codec_context
    ]
    if len(streams) < len(items):
        raise FormatError(
            f"{demuxer.name!r} holds a kind of image that FFmpeg cannot decode; convert it first"
        )
    for stream in streams:
        stream.codec_context.thread_count = 1  # each of dozens of tiles has a decoder
    try:
        pictures = {p.stream.id: picture for p in demuxer.container.demux(streams) for picture in p.decode()}
    except demuxer.av.FFmpegError:
        pictures = {}
    if len(pictures) < len(items):
        raise no_frames(demuxer.name)
    return {item: Frame.from_av(in_known_format(picture)) for item, picture in pictures.items()}


def _with_alpha(format: PixelFormat) -> PixelFormat | None:
    rows = [row for row in FORMATS if row.alpha and row.samples[:-1] == format.samples]
    return max(rows, key=lambda row: len(row.planes), default=None)


def _joined(tiles: list[Frame], name: str, size: Size, target: Component) -> NDArray[Any]:
    """One component of the tiles, in rows, as the `target` component of a picture of that size."""
    first = tiles[0]
    columns, rows = (divide_up(whole, part) for whole, part in zip(size, first.size, strict=True))
    alike = all((tile.size, tile.format) == (first.size, first.format) for tile in tiles)
    if len(tiles) != columns * rows or not alike or first.format.depth != target.depth:
        raise LookupError
    codes = [[tile.component(name) for tile in tiles[row * columns :][:columns]] for row in range(rows)]
    width, height = target.size(size)
    return np.block(codes)[:height, :width]
