"""Packets that a header parser must call unclear, so that their frames are found by decoding."""

import pytest

from yuvkit.sources.compressed.bitstream import _PARSERS, UnclearError

ENORMOUS_ORDER_COUNT = "00000142010101600000 9b9b9b9b9b9b9b9b9b 0300900000030000030078a0208316595e4d"
ENORMOUS_ORDER_COUNT += "0000014401c172 0000012801af1d"


@pytest.mark.parametrize(("codec", "packet"), [("hevc", ENORMOUS_ORDER_COUNT), ("vp9", "c0")])
def test_an_impossible_header_is_unclear(codec, packet):
    with pytest.raises(UnclearError):
        _PARSERS[codec](b"").parse(bytes.fromhex(packet), True)
