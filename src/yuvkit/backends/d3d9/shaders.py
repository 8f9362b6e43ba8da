"""Which compiled form of legacy.hlsl serves a pass."""

from itertools import product

from yuvkit.backends.shaders.legacy import MAX_FETCHES, LegacyVariant

# All that there can be, since the layout of the constants follows the lanes exactly.
COMPILED = [
    LegacyVariant(lanes) for count in range(MAX_FETCHES + 1) for lanes in product((1, 2, 4), repeat=count)
]


def name_of(variant: LegacyVariant) -> str:
    """The name under which its bytecode is kept."""
    return f"ps_2_0 {''.join(map(str, variant.lanes)) or 'solid'}"
