"""What the headers in a packet say about the picture in it, read without decoding.

A parser answers only for packets that plainly hold one picture, or none. For any other it raises
`UnclearError`, and the frames around that packet are found by decoding them.
"""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any, NamedTuple

_HIGH_PROFILES = (44, 83, 86, 100, 110, 118, 122, 128, 134, 135, 138, 139, 244)  # of H.264


class UnclearError(Exception):
    """A packet is damaged, or uses a feature whose effect on the output is not worked out here."""


class PacketHeader(NamedTuple):
    order: int | None  # rises in display order, by even steps; None if the packet shows no frame
    is_key: bool = False  # decoding from here gives this frame and all later ones exactly
    is_open: bool = False  # `order` runs on through this key frame, and earlier frames may follow its packet


def _require(condition: object) -> None:
    if not condition:
        raise UnclearError


class _Bits:
    def __init__(self, data: bytes) -> None:
        self._value, self._left = int.from_bytes(data), 8 * len(data)

    def take(self, count: int) -> int:
        self._left -= count
        if self._left < 0:
            raise UnclearError
        value = self._value >> self._left
        self._value -= value << self._left
        return value

    def golomb(self) -> int:
        """An unsigned Exp-Golomb code."""
        return self.take(2 * (self._left - self._value.bit_length()) + 1) - 1

    def counter_bits(self) -> int:
        """A `log2_max_..._minus4` of H.264 or HEVC, as the length that it stands for."""
        length = self.golomb() + 4
        _require(length <= 16)
        return length

    def skip_golombs(self, count: int) -> None:
        for _ in range(count):
            self.golomb()


def _payload(nal: bytes, start: int, stop: int | None = None) -> bytes:
    return nal[start:stop].replace(b"\0\0\3", b"\0\0")


class HeaderParser:
    """Is given every packet in turn. This one is for codecs whose every frame is a key frame."""

    def __init__(self, extradata: bytes) -> None:
        self.headers_changed = False  # a decoder that has come this far is unfit for earlier packets
        self._order = 0

    def parse(self, data: bytes, flagged_key: bool) -> PacketHeader:
        return self._next(True)

    def _next(self, is_key: bool) -> PacketHeader:
        """For a frame that is shown in its turn."""
        self._order += 1
        return PacketHeader(self._order, is_key)

    def _unwrap(self, low_bits: int, bits: int) -> int:
        """The order nearest to the last that ends in these bits."""
        half = 1 << bits - 1
        self._order += (low_bits - self._order + half) % (2 * half) - half
        return self._order


class _Jpeg(HeaderParser):
    def parse(self, data: bytes, flagged_key: bool) -> PacketHeader:
        # With no tables of its own, it uses those of an earlier frame.
        _require(data.startswith(b"\xff\xd8") and b"\xff\xdb" in data and b"\xff\xda" in data)
        return self._next(True)


class _Ffv1(HeaderParser):
    def parse(self, data: bytes, flagged_key: bool) -> PacketHeader:
        return self._next(data[:2] >= b"\x7f\x80")  # the first bit that the range coder gives


class _Vp8(HeaderParser):
    def parse(self, data: bytes, flagged_key: bool) -> PacketHeader:
        tag = int.from_bytes(data[:3], "little")
        is_key = not tag & 1
        _require(tag >> 5 < len(data) and (not is_key or data[3:6] == b"\x9d\x01\x2a"))
        return self._next(is_key) if tag & 0x10 else PacketHeader(None)


class _Vp9(HeaderParser):
    def parse(self, data: bytes, flagged_key: bool) -> PacketHeader:
        frames = [self._frame(_Bits(data[start : start + 5])) for start in self._starts(data)]
        shown = sum(is_shown for _, is_shown in frames)
        _require(shown <= 1)
        return self._next(frames[0] == (True, True)) if shown else PacketHeader(None)

    @staticmethod
    def _starts(data: bytes) -> Iterator[int]:
        """A superframe ends in an index of the frames in it."""
        marker, start = data[-1], 0
        count, width = (marker & 7) + 1, (marker >> 3 & 3) + 1
        index = data[-2 - count * width : -1]
        yield start
        if marker >> 5 == 0b110 and index[:1] == data[-1:]:
            for at in range(1, 1 + (count - 1) * width, width):
                start += int.from_bytes(index[at : at + width], "little")
                yield start

    @staticmethod
    def _frame(bits: _Bits) -> tuple[bool, bool]:
        """Whether it is a key frame, and whether it is shown."""
        _require(bits.take(2) == 2)
        if bits.take(2) == 3:  # profile
            bits.take(1)
        if bits.take(1):  # show_existing_frame
            return False, True
        is_key, is_shown, _ = not bits.take(1), bool(bits.take(1)), bits.take(1)
        _require(not is_key or bits.take(24) == 0x498342)
        return is_key, is_shown


class _Av1(HeaderParser):
    def parse(self, data: bytes, flagged_key: bool) -> PacketHeader:
        has_sequence_header, frames, position = False, [], 0
        while position < len(data):
            header, size, shift = data[position], 0, 0
            _require(header & 0x87 == 0x02)  # it states its size, and is not one of several layers
            position += 1
            while not shift or data[position - 1] & 0x80:
                _require(position < len(data) and shift < 56)
                size, shift, position = size | (data[position] & 0x7F) << shift, shift + 7, position + 1
            first, position = data[position : position + 1], position + size
            _require(position <= len(data))
            if header >> 3 == 1:
                _require(size and not first[0] & 0x08)  # reduced_still_picture_header
                has_sequence_header = True
            elif header >> 3 in (3, 6):
                frames.append(_Bits(first).take(4))  # show_existing_frame, frame_type and show_frame
        _require(sum(bool(bits & 0b1001) for bits in frames) == 1)
        return self._next(has_sequence_header and frames[0] == 0b0001)


class _Mpeg2(HeaderParser):
    """MPEG-1 too."""

    def __init__(self, extradata: bytes) -> None:
        super().__init__(extradata)
        self._sequence: bytes | None = None
        self._group_start = self._furthest = -1

    def parse(self, data: bytes, flagged_key: bool) -> PacketHeader:
        before, *pictures = data.split(b"\0\0\1\0")
        sequence, group, _ = before.partition(b"\0\0\1\xb8")
        if has_sequence_header := b"\0\0\1\xb3" in sequence:
            # Its first four bytes are the size, aspect and rate, and the rest may vary harmlessly.
            header, _, extensions = sequence.partition(b"\0\0\1\xb3")[2].partition(b"\0\0\1")
            known, self._sequence = (
                self._sequence,
                header[:4] + extensions.partition(b"\0\0\1\xb2")[0].rstrip(b"\0"),
            )
            if known not in (None, self._sequence):
                self.headers_changed = True
                raise UnclearError
        _require(pictures)
        structures = [self._structure(picture) for picture in pictures]
        _require(structures in ([3], [1, 2], [2, 1]))  # a frame, or its two fields
        bits = _Bits(pictures[0][:2])
        reference, kind = bits.take(10), bits.take(3)
        _require(kind in (1, 2, 3))
        if group:  # temporal_reference starts again
            self._order = self._group_start = self._furthest + 1
        order = self._unwrap(reference + self._group_start, 10)
        self._furthest = max(self._furthest, order)
        return PacketHeader(order, kind == 1 and has_sequence_header, True)

    @staticmethod
    def _structure(picture: bytes) -> int:
        extension = picture[:64].partition(b"\0\0\1\xb5")[2]
        return extension[2] & 3 if len(extension) > 2 and extension[0] >> 4 == 8 else 3


class _Mpeg4(HeaderParser):
    """Without B-frames, which encoders pack into other packets and decoders drop by rules of their own."""

    def __init__(self, extradata: bytes) -> None:
        super().__init__(extradata)
        self._layer = self._layer_header(extradata)

    def parse(self, data: bytes, flagged_key: bool) -> PacketHeader:
        before, *planes = data.split(b"\0\0\1\xb6")
        layer = self._layer_header(before)
        if layer and layer != self._layer:
            self._layer, self.headers_changed = layer, True
            raise UnclearError
        _require(len(planes) == 1 and len(planes[0]) > 4)  # a shorter one may be marked as not coded
        kind = planes[0][0] >> 6
        _require(kind != 2)
        return self._next(kind == 0 and bool(layer or not self.headers_changed))

    @staticmethod
    def _layer_header(data: bytes) -> bytes:
        return data.partition(b"\0\0\1\x20")[2].partition(b"\0\0\1")[0]


class _NalParser(HeaderParser):
    """What H.264 and HEVC share: NAL units, and parameter sets that outlast their packets."""

    def __init__(self, extradata: bytes) -> None:
        super().__init__(extradata)
        self._length_size = 0  # with none, start codes part the units
        self._sets: dict[tuple[str, int], tuple[bytes, Any]] = {}  # each one's bytes, and what was read of it
        self._constant: set[tuple[str, int]] = set()  # those that a new decoder starts with
        self._usable: set[tuple[str, int]] = set()  # those that one has if it starts at the last key frame
        self._sequence_changed = False
        with suppress(UnclearError, IndexError):
            for nal in self._configuration(extradata) if extradata[:1] == b"\1" else self._units(extradata):
                self._read_parameter_set(nal)
        self._constant = set(self._sets)

    def parse(self, data: bytes, flagged_key: bool) -> PacketHeader:
        if flagged_key:
            self._usable = set(self._constant)
        self._sequence_changed = False
        try:
            units = [nal for nal in self._units(data) if not self._read_parameter_set(nal)]
        except UnclearError:  # a parameter set may have been missed
            self._constant, self._usable, self.headers_changed = set(), set(), True
            raise
        header = self._picture(units)
        _require(not self._sequence_changed)
        return header

    def _units(self, data: bytes) -> Iterator[bytes]:
        if not self._length_size:
            yield from (unit.rstrip(b"\0") for unit in data.split(b"\0\0\1")[1:])
            return
        position = 0
        while position < len(data):
            start = position + self._length_size
            position = start + int.from_bytes(data[position:start])
            _require(position <= len(data))
            yield data[start:position]

    @staticmethod
    def _listed_units(data: bytes, position: int, count: int) -> tuple[list[bytes], int]:
        """`count` units of an MP4 configuration record, and the position after them."""
        units = []
        for _ in range(count):
            start = position + 2
            position = start + int.from_bytes(data[position:start])
            units.append(data[start:position])
        return units, position

    def _store(self, kind: str, number: int, nal: bytes, fields: Any) -> None:
        key, nal = (kind, number), nal.rstrip(b"\0")
        if self._sets.get(key, (nal,))[0] != nal:
            self._constant.discard(key)
            self.headers_changed = True
            self._sequence_changed = self._sequence_changed or kind == "sequence"
        self._sets[key] = nal, fields
        self._usable.add(key)

    def _fields(self, kind: str, number: int) -> Any:
        _require((kind, number) in self._usable)
        return self._sets[kind, number][1]

    def _configuration(self, record: bytes) -> list[bytes]:
        raise NotImplementedError

    def _read_parameter_set(self, nal: bytes) -> bool:
        """False if the unit is something else."""
        raise NotImplementedError

    def _picture(self, units: list[bytes]) -> PacketHeader:
        raise NotImplementedError


class _H264(_NalParser):
    _frame_number = 0
    _first_field: tuple[int, int] | None = None  # its frame_num and bottom_field_flag, until the second comes

    def _configuration(self, record: bytes) -> list[bytes]:
        self._length_size = (record[4] & 3) + 1
        sequences, position = self._listed_units(record, 6, record[5] & 31)
        return sequences + self._listed_units(record, position + 1, record[position])[0]

    def _read_parameter_set(self, nal: bytes) -> bool:
        kind = nal[0] & 31 if nal else 0
        if kind == 7:
            self._read_sequence(nal)
        elif kind == 8:
            bits = _Bits(_payload(nal, 1, 9))
            self._store("picture", bits.golomb(), nal, bits.golomb())
        return kind in (0, 7, 8)

    def _read_sequence(self, nal: bytes) -> None:
        bits = _Bits(_payload(nal, 1, 1024))
        profile, _, number = bits.take(8), bits.take(16), bits.golomb()
        if profile in _HIGH_PROFILES:
            chroma_format = bits.golomb()
            _require(chroma_format != 3 or not bits.take(1))  # separate_colour_plane_flag
            bits.skip_golombs(2)
            bits.take(1)
            for matrix in range((12 if chroma_format == 3 else 8) * bits.take(1)):
                scale = 8
                for _ in range((16 if matrix < 6 else 64) * bits.take(1)):
                    code = bits.golomb()
                    if not (scale := (scale + ((code + 1) // 2 if code & 1 else -code // 2)) % 256):
                        break
        number_bits, order_type = bits.counter_bits(), bits.golomb()
        order_bits = bits.counter_bits() if order_type == 0 else 0
        if order_type == 1:
            bits.take(1)
            bits.skip_golombs(2)
            bits.skip_golombs(bits.golomb())
        bits.golomb()
        bits.take(1)
        bits.skip_golombs(2)
        self._store("sequence", number, nal, (number_bits, order_bits, not bits.take(1)))

    def _picture(self, units: list[bytes]) -> PacketHeader:
        # A picture's first slice has a first_mb_in_slice of 0, which is coded as one set bit.
        starts = [nal for nal in units if nal[0] & 31 in (1, 5) and nal[1:2] >= b"\x80"]
        headers = [self._slice(nal, units) for nal in starts]
        _require(len(headers) == 1 or (len(headers) == 2 and headers[1].order is None))
        return headers[0]

    def _slice(self, nal: bytes, units: list[bytes]) -> PacketHeader:
        bits, is_idr = _Bits(_payload(nal, 1, 24)), nal[0] & 31 == 5
        _, kind, picture_set = bits.take(1), bits.golomb() % 5, bits.golomb()
        number_bits, order_bits, has_fields = self._fields("sequence", self._fields("picture", picture_set))
        before, self._frame_number = self._frame_number, bits.take(number_bits)
        field = (self._frame_number, bits.take(1)) if has_fields and bits.take(1) else None
        first_field, self._first_field = self._first_field, None
        if first_field is not None:
            _require(field == (first_field[0], 1 - first_field[1]))
            return PacketHeader(None)
        self._first_field = field
        _require(not nal[0] & 0x80 and (is_idr or (self._frame_number - before) % (1 << number_bits) <= 1))
        if is_idr:
            bits.golomb()
        _require(order_bits or kind != 1)  # a B slice, whose order would take more than these fields
        order = self._unwrap(bits.take(order_bits), order_bits) if order_bits else self._next(False).order
        return PacketHeader(
            order, is_idr or (kind == 2 and any(map(self._recovers_at_once, units))), not is_idr
        )

    @staticmethod
    def _recovers_at_once(nal: bytes) -> bool:
        """Whether this is SEI with a recovery point, of no frames and with exact_match_flag."""
        messages, position = _payload(nal, 1) if nal[0] & 31 == 6 else b"", 0
        while position + 2 < len(messages):
            if messages[position] == 6:
                return messages[position + 2] >= 0xC0
            size_at = position + 1
            while size_at + 1 < len(messages) and messages[size_at] == 0xFF:
                size_at += 1
            position = size_at + 1 + sum(messages[position + 1 : size_at + 1])
        return False


class _Hevc(_NalParser):
    def _configuration(self, record: bytes) -> list[bytes]:
        self._length_size = (record[21] & 3) + 1
        units, position = [], 23
        for _ in range(record[22]):
            more, position = self._listed_units(
                record, position + 3, int.from_bytes(record[position + 1 : position + 3])
            )
            units += more
        return units

    def _read_parameter_set(self, nal: bytes) -> bool:
        if len(nal) < 2 or int.from_bytes(nal[:2]) & 0x1F8:  # of another layer, which FFmpeg passes over
            return True
        kind = nal[0] >> 1
        if kind == 33:
            self._read_sequence(nal)
        elif kind == 34:
            bits = _Bits(_payload(nal, 2, 10))
            number, sequence, _ = bits.golomb(), bits.golomb(), bits.take(1)
            self._store("picture", number, nal, (sequence, bits.take(1), bits.take(3)))
        return kind in (33, 34)

    def _read_sequence(self, nal: bytes) -> None:
        bits = _Bits(_payload(nal, 2, 256))
        sub_layers = bits.take(8) >> 1 & 7
        bits.take(96)  # the profile, tier and level
        present = [bits.take(2) for _ in range(8 if sub_layers else 0)][:sub_layers]
        bits.take(sum(88 * (flags >> 1) + 8 * (flags & 1) for flags in present))
        number = bits.golomb()
        _require(bits.golomb() != 3 or not bits.take(1))  # separate_colour_plane_flag
        bits.skip_golombs(2)
        bits.skip_golombs(4 * bits.take(1) + 2)  # the conformance window, and the depths
        self._store("sequence", number, nal, bits.counter_bits())

    def _picture(self, units: list[bytes]) -> PacketHeader:
        # After an end of sequence, frames are dropped.
        _require(not any(nal[0] >> 1 in (36, 37) for nal in units))
        starts = [nal for nal in units if nal[0] >> 1 < 32 and nal[2:3] >= b"\x80"]
        _require(len(starts) == 1)
        kind, bits = starts[0][0] >> 1, _Bits(_payload(starts[0], 2, 24))
        is_idr, is_cra, _ = kind in (19, 20), kind == 21, bits.take(1)
        _require(kind < 10 or is_idr or is_cra)
        drops_earlier = (is_idr or is_cra) and bits.take(1)  # no_output_of_prior_pics_flag
        sequence, has_output_flag, extra_bits = self._fields("picture", bits.golomb())
        order_bits = self._fields("sequence", sequence)
        bits.take(extra_bits)
        _require(
            bits.golomb() <= 2 and (not has_output_flag or bits.take(1)) and not (is_idr and drops_earlier)
        )
        return PacketHeader(
            self._unwrap(0 if is_idr else bits.take(order_bits), order_bits), is_idr or is_cra, is_cra
        )


_PARSERS: dict[str, type[HeaderParser]] = {
    "ffv1": _Ffv1,
    "h264": _H264,
    "hevc": _Hevc,
    "libdav1d": _Av1,
    "mjpeg": _Jpeg,
    "mpeg1video": _Mpeg2,
    "mpeg2video": _Mpeg2,
    "mpeg4": _Mpeg4,
    "vp8": _Vp8,
    "vp9": _Vp9,
}


def parser_for(codec: Any) -> type[HeaderParser] | None:
    """`codec` is an `av.CodecContext`."""
    return _PARSERS.get(codec.name, HeaderParser if codec.codec.intra_only else None)
