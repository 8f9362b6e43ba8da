"""H.264 that no encoder here writes: pairs of field pictures, spelled out as raw macroblocks."""


def _golomb(value):
    return format(value + 1, "b").zfill(2 * (value + 1).bit_length() - 1)


def _nal(header, bits):
    bits += "1" + "0" * (-(len(bits) + 1) % 8)
    data, payload = bytearray(), int(bits, 2).to_bytes(len(bits) // 8)
    for byte in payload:
        data += b"\3" * (data[-2:] == b"\0\0" and byte <= 3) + bytes([byte])
    return b"\0\0\0\1" + bytes([header]) + data


def field_pictures(frames, gop=5):
    """Annex B, 16x32. Frame N has rows of luma 16 + 4N and, from its bottom field, 18 + 4N."""
    zero = _golomb(0)
    # Main profile; four bits of frame_num and of the order count; one macroblock to a field; not frames only.
    sequence = _nal(0x67, f"{77:08b}{0:08b}{30:08b}{zero * 4}{_golomb(2)}0{zero * 2}00100")
    picture = _nal(0x68, f"{zero * 2}00{zero * 3}000{zero * 3}000")
    stream = b""
    for frame in range(frames):
        number = frame % gop
        stream += b"" if number else sequence + picture
        for bottom in (0, 1):
            is_idr = not number and not bottom
            bits = f"{zero}{_golomb(7)}{zero}{number:04b}1{bottom}{_golomb(frame // gop % 2) * is_idr}"
            bits += f"{(2 * number + bottom) % 16:04b}{'00' if is_idr else '0'}{zero}{_golomb(25)}"
            bits += "0" * (-len(bits) % 8) + f"{16 + 4 * frame + 2 * bottom:08b}" * 256 + f"{128:08b}" * 128
            stream += _nal(0x65 if is_idr else 0x61, bits)
    return stream
