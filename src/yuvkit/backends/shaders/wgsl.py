"""The whole source of one form of quad.wgsl. WGSL has no preprocessor, so what varies is written here."""

from yuvkit.backends.shaders import Switches, modern, shader_source

_PARTS = ("walk", "bounds", "texel", *(f"weights[{lane}]" for lane in range(4)))  # of a `Sampling`

_HEAD = """
alias Output = {output};

struct Corner {{
    @builtin(position) position: vec4f,
    @location(0) from_anchor: vec2f,
    @location(1) @interpolate(flat) base: vec4f,
    {fields}
}}

fn make_corner(position: vec4f, from_anchor: vec2f, base: vec4f) -> Corner {{
    return Corner(position, from_anchor, base, {values});
}}

fn sampling_at(corner: Corner, index: u32) -> Sampling {{
    {readers}
    return read_sampling(index);
}}
"""
_READER = "if index == {}u {{ return Sampling({}, {}, {}, mat4x4f({}, {}, {}, {})); }}"


def wgsl(switches: Switches) -> str:
    named = dict(switches)
    carried = [index for index in range(modern.MAX_FETCHES) if named["CARRIED"] and named[f"LANES_{index}"]]
    values = [f"read_sampling({index}u).{part}" for index in carried for part in _PARTS]
    fields = [f"@location({2 + n}) @interpolate(flat) carried_{n}: vec4f," for n in range(len(values))]
    readers = [
        _READER.format(index, *(f"corner.carried_{index * len(_PARTS) + n}" for n in range(len(_PARTS))))
        for index in carried
    ]
    head = _HEAD.format(
        output="vec4u" if named["PREPASS"] else "vec4f",
        fields="\n    ".join(fields),
        values=", ".join(values),
        readers="\n    ".join(readers),
    )
    return (
        "".join(f"const {name} = {value};\n" for name, value in switches) + head + shader_source("quad.wgsl")
    )
