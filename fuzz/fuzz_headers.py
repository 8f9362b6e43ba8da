"""Any bytes as packets for each codec's header parser, and as a .npy file: typed errors only."""

import warnings
from contextlib import suppress

import yuvkit as yk
from yuvkit.sources import npy
from yuvkit.sources.compressed.bitstream import _PARSERS, UnclearError

# A "|" parts a codec's extradata from its packets.
SEEDS = [
    bytes.fromhex(seed)
    for seed in (
        "000001674d001ef632400000000168ce3880 7c 0000016588829a 7c 00000161888a9a",
        "0164000affe100186764000aacd94477b0110000030001000003003200f1225901000668ebe3cb22c0"
        "7c 000000046588840f",
        "7c 000001420101016000000300900000030000030078a0208316595e4d 0000014401c172 0000012801af1d",
        "7c 000001b306004013 000001b8000800 00000100000fff 000001b58ffff3 7c 000001b61060b1823f",
        "7c 12000a0200003201 10 7c 8249834200 c1 0203 c1 7c 5002009d012a",
    )
] + [b"\x01\x00\x3c\x00{'descr': '|u1', 'fortran_order': False, 'shape': (2, 4, 3)}" + bytes(24)]
WORDS = [b"|", b"\0\0\1", b"\0\0\3", b"\0\0\0\0", b"\xff", b"\x06\x06\x01", b"True", b", 1", b"<u2"]


def check(data):
    extradata, *packets = data.split(b"|")
    for kind in _PARSERS.values():
        parser = kind(extradata)
        for packet in filter(None, packets):
            with suppress(UnclearError):
                parser.parse(packet, True)
    with warnings.catch_warnings(action="ignore"), suppress(yk.Error):
        list(yk.open(npy.MAGIC + data))


if __name__ == "__main__":
    from harness import fuzz

    fuzz(check, SEEDS, WORDS)
