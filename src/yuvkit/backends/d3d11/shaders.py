"""Which compiled form of modern.glsl serves a pass."""

from itertools import product

from yuvkit.backends.shaders.modern import ModernVariant

# Lanes of each fetch, cheapest first. A spare lane has no weight, so the last of a length serves any format.
_LANES = [(1,), (2,), (4,), (1, 2), (2, 4), (4, 4), (1, 1, 1), (4, 4, 4), (1, 1, 1, 1), (4, 4, 4, 4)]
_WIDE_NAMES = {2: "bicubic", 3: "lanczos"}


def forms_of(variant: ModernVariant) -> list[ModernVariant]:
    """Without the stages' loop, which drivers are slow to translate, and with it if it may be needed."""
    plain = variant._replace(stages=False)
    return [plain, variant._replace(stages=True)] if variant.lanes and not variant.prepass else [plain]


_WITH_STAGES = [
    ModernVariant((), False, 0, False, False),
    *(
        ModernVariant(lanes, fields, wide, prepass, False)
        for lanes in _LANES
        for wide, prepass in [(0, False), *product(_WIDE_NAMES, (False, True))]
        for fields in (False, True)
        if len(lanes) == 1 or not prepass
    ),
    *(ModernVariant(lanes, False, 0, False, floats=True) for lanes in _LANES),
]
COMPILED = [form for variant in _WITH_STAGES for form in forms_of(variant)]


def name_of(variant: ModernVariant) -> str:
    """The name under which the bytecode that serves it is kept."""
    lanes = next(
        lanes
        for lanes in [(), *_LANES]
        if len(lanes) == len(variant.lanes) and all(map(int.__ge__, lanes, variant.lanes))
    )
    flags = [
        "floats" * variant.floats,
        "fields" * variant.fields,
        _WIDE_NAMES.get(variant.wide),
        "prepass" * variant.prepass,
        "stages" * variant.stages,
    ]
    return " ".join(["ps_4_0", "".join(map(str, lanes)) or "solid", *filter(None, flags)])
