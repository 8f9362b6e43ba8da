from collections import Counter

from support import needs
from yuvkit.app import keys


def test_no_key_has_two_meanings():
    used = Counter(key for row in keys.ROWS for spelt in row.commands.values() for key in spelt.split())
    assert used.most_common(1)[0][1] == 1


def test_shift_is_part_of_a_letter_but_not_of_a_sign():
    shift = frozenset({"shift"})
    assert [keys.player_command(key, shift, False) for key in "e="] == ["flip", "zoom_in"]
    assert keys.player_command("s", frozenset(), False) is None  # no bare letter writes a file


def test_the_manual_lists_every_key():
    page = (needs.ROOT / "docs" / "command-line.md").read_text(encoding="utf-8")
    for row in keys.ROWS:
        assert "| " + " ".join(f"`{key}`" for key in row.label.split()) + " |" in page
