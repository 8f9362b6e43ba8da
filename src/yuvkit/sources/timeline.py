"""Which packet of a compressed file is which frame, found by reading packets and not decoding them.

Packets are numbered in the file's order. A key frame and the packets up to the next one form a group, whose
frames are shown one after another, so only the order inside a group depends on timestamps. That holds for
streams that have none, and across a jump in them.
"""

import threading
from array import array
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from yuvkit.sources.decoder import Decoder, Packet
from yuvkit.sources.faults import closed

_NOT_SHOWN = -1


class Mark(NamedTuple):
    """Enough of a packet to seek to it, and to know it again."""

    position: int | None
    size: int
    pts: int | None
    dts: int | None

    @classmethod
    def of(cls, packet: Packet) -> "Mark":
        return cls(packet.pos, packet.size, packet.pts, packet.dts)


class Group(NamedTuple):
    first_packet: int
    first_frame: int
    frames: int
    mark: Mark
    counted: bool  # timestamps do not give the order, so frames are counted as they leave the decoder
    stands_alone: bool  # no frame in it is predicted from the group before


def numbered(packets: Iterable[Packet], first: int) -> Iterator[Packet]:
    """Each packet with its number for a timestamp, which the decoder copies to the frame."""
    for number, packet in enumerate(packets, first):
        packet.pts, packet.dts = number, None
        yield packet


class Timeline:
    """Reads only as far as it is asked about. Any thread may ask."""

    def __init__(self, scanner: Decoder, first_packet: int, decoded: set[int] | None) -> None:
        """`first_packet` gives the first frame. `decoded`, if known, holds all the packets that give one."""
        self._scanner, self._packets = scanner, scanner.packets()
        self._first_packet, self._decoded = first_packet, decoded
        self._reorders = bool(scanner.codec.has_b_frames)
        self._clock = scanner.clock()
        self._lock = threading.Lock()
        self._groups: list[Group] = []
        self._frame_of = array("q")  # by packet
        self._times = array("d")  # by frame
        self._closed = False
        self._next: Packet | None = next(self._packets, None)

    def count(self) -> int:
        while self._advance():
            pass
        return len(self._times)

    def has(self, frame: int) -> bool:
        while frame >= len(self._times) and self._advance():
            pass
        return frame < len(self._times)

    def time(self, frame: int) -> float:
        return self._times[frame]

    def start_for(self, frame: int) -> tuple[Group, Group]:
        """The group at which decoding must begin, and the one that holds `frame`."""
        index = bisect_right(self._groups, frame, key=lambda group: group.first_frame) - 1
        group = self._groups[index]
        if not group.first_frame:
            return self._groups[0], group
        return self._groups[index if group.stands_alone else index - 1], group

    def locate(self, packet: int) -> tuple[Group, int] | None:
        """The group and the frame of a packet that is shown."""
        while packet >= len(self._frame_of) and self._advance():
            pass
        if not 0 <= packet < len(self._frame_of) or self._frame_of[packet] == _NOT_SHOWN:
            return None
        index = bisect_right(self._groups, packet, key=lambda group: group.first_packet) - 1
        return self._groups[index], self._frame_of[packet]

    def close(self) -> None:
        self._closed = True
        with self._lock:
            self._scanner.close()

    def _advance(self) -> bool:
        """False at the end. A thread that is counting hardly lets go of the lock, so do not wait for it."""
        if not self._lock.acquire(timeout=0.005):
            return True
        try:
            if self._closed:
                raise closed(self._scanner.name)
            if self._next is None:
                return False
            self._next = self._scan_group(self._next)
            return True
        finally:
            self._lock.release()

    def _scan_group(self, packet: Packet) -> Packet | None:
        """From one key frame to the next, which is returned."""
        first, mark, stamps = len(self._frame_of), Mark.of(packet), {}
        number = first
        while packet is not None and (number == first or not packet.is_keyframe):
            if not packet.is_discard and (self._decoded is None or number in self._decoded):
                stamps[number] = packet.pts if self._scanner.is_timed else None
            packet, number = next(self._packets, None), number + 1
        self._add_group(first, number, mark, stamps)
        return packet

    def _add_group(self, first: int, end: int, mark: Mark, stamps: dict[int, int | None]) -> None:
        timed = {number: pts for number, pts in stamps.items() if pts is not None}
        if 2 * len(timed) < len(stamps):  # half may lack one, being second fields
            timed = {}
        order = sorted(timed, key=timed.__getitem__) if timed else list(stamps)
        counted = self._reorders and all(a < b for a, b in pairwise(order))
        # A recording may start between key frames, or with frames predicted from one that it lacks.
        if self._first_packet >= end:
            order = []
        elif self._first_packet in order and not counted:
            order = order[order.index(self._first_packet) :]
        stands_alone = not self._reorders or (not counted and order[:1] == [first])
        frames = dict(zip(order, range(len(self._times), len(self._times) + len(order)), strict=True))
        # In this order, since other threads read without the lock.
        self._groups.append(Group(first, len(self._times), len(order), mark, counted, stands_alone))
        self._times.extend([self._clock.next(timed.get(number)) for number in order])
        self._frame_of.extend([frames.get(number, _NOT_SHOWN) for number in range(first, end)])
