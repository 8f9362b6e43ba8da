"""Callers' own shaders, on each API that runs them, against NumPy."""

import sys

import numpy as np
import pytest

import yuvkit as yk
from support import backends, needs, reference
from support.pictures import frame_of, noise
from yuvkit.errors import DeviceLostError

EXAMPLES = needs.ROOT / "examples" / "effects"
LANGUAGES = {
    **dict.fromkeys(("vulkan", "metal", "d3d12", "gles3", "gl"), "glsl"),
    **dict.fromkeys(("d3d11", "d3d9"), "hlsl"),
}
ABLE = [name for name in backends.NAMES if name.partition(":")[0] in LANGUAGES]
PIXELS = np.random.default_rng(0).integers(0, 256, (24, 40, 3), np.uint8)
FRAME = yk.Frame.from_array(PIXELS, "rgb24")
NATIVE = "hlsl" if sys.platform == "win32" else "glsl"


@pytest.fixture(scope="module", params=ABLE)
def gpu(request):
    with backends.open_renderer(request.param) as renderer:
        yield renderer


def language(renderer):
    return LANGUAGES[renderer.backend.name]


def effect_of(language, color, declarations="", **uniforms):
    """`color` is an expression of three floats in GLSL's words, where `rgb` is the picture's own."""
    if language == "glsl":
        start = (
            "void mainImage(out vec4 o, in vec2 p) { vec3 rgb = texture(iChannel0, p / iResolution.xy).rgb;"
        )
        return yk.Effect(f"{declarations}\n{start}\no = vec4({color}, 0.0); }}", uniforms)
    start = "sampler2D s; float4 Main(float2 uv : TEXCOORD0) : COLOR { vec3 rgb = tex2D(s, uv).rgb;"
    source = f"{declarations}\n{start}\nreturn vec4({color}, 0.0); }}"
    return yk.Effect(source.replace("vec", "float"), uniforms)


def drawn(renderer, effect, frame=FRAME, size=None, **view):
    return renderer.render(frame, size, view=yk.View(effect=effect, **view), order="rgb").astype(int)


def shifted(image, x, y):
    padded = np.pad(image, [(1, 1), (1, 1), (0, 0)], "edge").astype(float)
    return padded[1 + y : 1 + y + len(image), 1 + x : 1 + x + image.shape[1]]


def sharpened(image, amount=1):
    around = sum(shifted(image, *step) for step in [(1, 0), (-1, 0), (0, 1), (0, -1)])
    return image + amount * (image - around / 4)


def edges(image, gain=1):
    across = sum((2 - abs(i)) * (shifted(image, 1, i) - shifted(image, -1, i)) for i in (-1, 0, 1))
    down = sum((2 - abs(i)) * (shifted(image, i, 1) - shifted(image, i, -1)) for i in (-1, 0, 1))
    return gain * np.hypot(across @ reference.BT709_LUMA, down @ reference.BT709_LUMA)[..., None] / 4


def undistorted(image, k1=-0.2, k2=0):
    centre = np.reshape(image.shape[:2], (2, 1, 1)) / 2
    offset = np.indices(image.shape[:2]) + 0.5 - centre
    r2 = (offset**2).sum(axis=0) / (centre**2).sum()
    at = np.clip(centre + offset * (1 + k1 * r2 + k2 * r2**2) - 0.5, 0, 2 * centre - 1.000001)
    (y, x), (down, across) = at.astype(int), (at % 1)[..., None]
    above, below = (image[row, x] * (1 - across) + image[row, x + 1] * across for row in (y, y + 1))
    return above * (1 - down) + below * down


@pytest.mark.parametrize(
    ("name", "model", "uniforms", "tolerance"),
    [
        ("sharpen", sharpened, {"amount": 0.3}, 1),
        ("edges", edges, {"gain": 1.5}, 1),
        (
            "lens",
            undistorted,
            {"k1": 0.15, "k2": 0.1},
            5,
        ),  # it samples between pixels, with the hardware's weights
    ],
)
def test_the_examples(gpu, name, model, uniforms, tolerance):
    for given in ({}, uniforms):
        effect = yk.Effect.from_file(EXAMPLES / f"{name}.{language(gpu)}", given)
        errors = np.abs(drawn(gpu, effect) - np.clip(model(PIXELS, **given), 0, 255))
        assert errors.max() <= tolerance and errors.mean() < 0.6


@pytest.mark.parametrize("filter", ["nearest", "bilinear", "bicubic"])
def test_it_sees_the_finished_picture_and_leaves_the_rest_alone(gpu, filter):
    frame = frame_of(noise("p010", (40, 30), rotation=90, transfer="hlg"))
    view, box = yk.View(filter=filter, background=(9, 99, 9), gamma=1.2), yk.Box((30, 9, 9, 9), space="view")
    plain, swapped = (
        gpu.render(frame, (70, 28), view=view.replace(effect=effect), overlays=[box], order="rgb")
        for effect in (None, effect_of(language(gpu), "rgb.bgr"))
    )
    x, _, width, _ = yk.placement(frame, (70, 28)).rect
    bare = gpu.render(frame, (70, 28), view=view, order="rgb")
    untouched = (plain != bare).any(axis=2)
    assert untouched.any()
    untouched[:, :x] = untouched[:, x + width :] = True
    assert np.array_equal(swapped, np.where(untouched[..., None], plain, plain[..., ::-1]))


def test_the_pictures_alpha_blends_afterwards(gpu):
    rgba = np.dstack([PIXELS, PIXELS[::-1, :, 0]])
    result = drawn(
        gpu, effect_of(language(gpu), "1.0 - rgb"), yk.Frame.from_array(rgba, "rgba"), background="red"
    )
    alpha = rgba[..., 3:] / 255
    assert np.abs(result - (alpha * (255 - PIXELS) + (1 - alpha) * (255, 0, 0))).max() <= 2


def test_the_origin_and_the_built_in_values(gpu):
    glsl = language(gpu) == "glsl"
    effect = effect_of(
        language(gpu), f"vec3({'p' if glsl else '(uv * iResolution.xy)'} * 2.0, iResolution.x) / 255.0"
    )
    rows, columns = 2 * np.indices((24, 40)) + 1
    assert np.array_equal(
        drawn(gpu, effect), np.dstack([columns, rows[::-1] if glsl else rows, 0 * rows + 40])
    )
    effect = effect_of(language(gpu), "vec3(iTime, float(iFrame), iResolution.y) / 255.0")
    for index, time in enumerate((None, 7, 9)):
        assert drawn(gpu, effect, FRAME.replace(time=time))[3, 3].tolist() == [
            time or 0,
            index,
            24,
        ]


def test_uniforms_change_without_compiling(gpu):
    declarations = "uniform int steps, unset; uniform bool on;\nuniform float kept = 0.2;"
    color = "tint * float(steps + unset) * float(on) + kept"
    effect = effect_of(language(gpu), color, declarations, tint=(0.2, 0, 0.4), steps=1, on=True)
    assert drawn(gpu, effect)[0, 0].tolist() == [102, 51, 153]
    before = gpu.stats.shaders_compiled, gpu.stats.textures_made
    effect.uniforms["steps"] = 2
    assert drawn(gpu, effect)[0, 0].tolist() == [153, 51, 255]
    assert drawn(gpu, yk.Effect(effect.source, effect.uniforms | {"on": False}))[0, 0].tolist() == [51] * 3
    assert (gpu.stats.shaders_compiled, gpu.stats.textures_made) == before
    with pytest.raises(yk.EffectError, match="steps is a int, but was given 2"):
        drawn(gpu, yk.Effect(effect.source, {"steps": (1, 2)}))


def test_each_tile_has_its_own(gpu):
    views = [
        yk.View(effect=color and effect_of(language(gpu), color)) for color in ("rgb.gbr", None, "1.0 - rgb")
    ]
    tiles = [yk.Tile(FRAME, (40 * n, 0, 40, 24), view) for n, view in enumerate(views)]
    assert np.array_equal(
        gpu.render(tiles, order="rgb"), np.hstack([PIXELS[..., [1, 2, 0]], PIXELS, 255 - PIXELS])
    )


def test_other_ways_to_write_one(gpu):
    sources = {
        "glsl": [
            "#version 300 es\nprecision mediump float;\nuniform sampler2D iChannel0;\n"
            "uniform vec3 iResolution;\n"
            "vec4 at(sampler2D s, ivec2 p) { return texelFetch(s, p, 0); } // caf\xe9 \\\n"
            "void mainImage(out vec4 o, vec2 p) { o = at(iChannel0, ivec2(p)); }",
            "/* Main(\r\n*/ void mainImage(out vec4 o, in vec2 p) {\r\n"
            "vec2 uv = p / vec2(textureSize(iChannel0, 0)) * iChannelResolution[0].xy / iResolution.xy;\r\n"
            "o = (textureLod(iChannel0, uv, 0.0) + texture(iChannel0, uv, 0.0)"
            " + texture2D(iChannel0, uv)) / 3.0; }",
        ],
        "hlsl": [
            "Texture2D t : register(t0); SamplerState s : register(s0);\n"
            "cbuffer Settings : register(b0) { float unset; }\nconst float parts[2] = {0.25, 0.75};\n"
            "struct In { float4 position : SV_Position; float2 uv : TEXCOORD0; };\n"
            "float4 Main(In i) : SV_Target { return t.Sample(s, i.uv) * (parts[0] + parts[1] + unset); }",
            "sampler s0 : register(s0);\nfloat4 p0 : register(c0);\n"
            "float4 Main(in float4 at : SV_POSITION, float2 uv : TEXCOORD) : COLOR\n"
            "{ return tex2D(s0, at.xy / iResolution.xy) + p0; }",
        ],
    }
    for source in sources[language(gpu)]:
        assert np.array_equal(drawn(gpu, yk.Effect(source)), PIXELS), source


COPY = "o = texture(iChannel0, p / iResolution.xy);"
# What stands before mainImage, and its body. Each gives the picture back.
SHADERTOY_HABITS = {
    "gl_FragCoord": ("", "o = texture(iChannel0, gl_FragCoord.xy / iResolution.xy);"),
    "derivatives": ("", f"{COPY} o *= dFdx(p.x) * dFdy(p.y);"),
    "short macros": ("#define a 1.0\n#define y 2.\n#define rgb vec3", f"{COPY} o *= a;"),
    "adding to the colour": ("", "o += texture(iChannel0, p / iResolution.xy) + iMouse;"),
    "globals from uniforms": (
        "#if HW_PERFORMANCE == 2\nvec2 step = vec2(0);\n#else\nvec2 size = iResolution.xy,\n"
        "unset, step = 1. / size;\n#endif\nvec2 both[] = vec2[](vec2(0, 0), step);\n"
        "const float[2] parts = float[](.25, .75); struct S { vec2 by; }; S s = S(both[1]);",
        "o = texture(iChannel0, p * s.by) * (parts[0] + parts[1]);",
    ),
    "rotation": (
        "#define turn(a) mat2(cos(a + vec4(0, 1.5707963, -1.5707963, 0)))\nconst mat2 same = mat2(1);",
        f"{COPY} o.xy *= turn(iTime) * same * mat2(1);",
    ),
    "WebGL's preamble": (
        "#extension GL_OES_standard_derivatives : enable\n#ifdef GL_ES\nprecision mediump float;\n#endif",
        "mediump vec2 far = p + 9000.; o = texture(iChannel0, (far - 9000.) / iResolution.xy);",
    ),
    "other uniforms": (
        "layout(location = 3) uniform float k; uniform uint n; uniform mat3 m = mat3(1.);",
        f"{COPY} o.rgb = m * o.rgb + k + float(n);",
    ),
    "other reads": (
        "",
        "o = texelFetchOffset(iChannel0, ivec2(p) - 1, 0, ivec2(1))"
        " + textureLodOffset(iChannel0, (p - 1.) / iResolution.xy, 0., ivec2(1))"
        " - textureProj(iChannel0, vec3(2. * p / iResolution.xy, 2.));",
    ),
}
HLSL_HABITS = {
    "globals from uniforms": "sampler2D s; static float2 by = 1 / iResolution.xy;\n"
    "float4 Main(float4 p : SV_Position) : COLOR { return tex2D(s, p.xy * by); }",
    "declarations in macros": "sampler2D s;\n#define READ \\\n float4 color; color = tex2D(s, uv);\n"
    "float4 Main(float2 uv : TEXCOORD0) : COLOR { READ return color; }",
}


def test_what_authors_write(gpu):
    sources = {
        name: f"{before}\nvoid mainImage(out vec4 o, in vec2 p) {{ {body} }}"
        for name, (before, body) in SHADERTOY_HABITS.items()
    }
    for name, source in (sources if language(gpu) == "glsl" else HLSL_HABITS).items():
        letterboxed = drawn(gpu, yk.Effect(source), size=(46, 34), fit="none")
        assert np.abs(letterboxed[5:-5, 3:-3] - PIXELS).max() <= 1, name


@pytest.mark.parametrize(
    ("color", "declarations", "line"),
    [
        ("rgb * undefined", "float a = 1.0; float b = 2.0;\nfloat c = 3.0;", 4),
        ("rgb", "float a = 1.0;\nfloat b = nothing;", 2),
        ("rgb * undefined", "", 3),
        ("rgb +* 2.0", "// a comment\n/* and\nanother */ uniform float\nunused;", 6),
        ("rgb.xy * rgb", "", 3),
        ("rgb", "\nfloat f() { return nothing(1.0); }", 2),
        (
            "rgb",
            "float f(vec3 v) {\nfor (int i = 0; i < 2; i++) {\nv += 1.0;\nv *= v.xy * v;\n}\nreturn v.x; }",
            4,
        ),
    ],
)
def test_a_compile_error_names_the_callers_line(gpu, color, declarations, line):
    with pytest.raises(yk.EffectError, match=rf"^the effect, line {line}: \S") as caught:
        drawn(gpu, effect_of(language(gpu), color, declarations))
    assert caught.value.line == line and "yk_" not in str(caught.value)
    assert np.array_equal(drawn(gpu, effect_of(language(gpu), "rgb")), PIXELS)
    assert gpu.stats.recoveries == 0


@pytest.mark.parametrize(
    "declarations",
    [
        "float f() {",
        "#if 1",
        "void mainImage(int); void Main(int); }",
        "float f(float x) { return f(x); }\nfloat g = f(1.0);",
        "\0",
    ],
)
def test_broken_code_is_an_error_and_no_more(gpu, declarations):
    with pytest.raises(yk.EffectError):
        drawn(gpu, effect_of(language(gpu), "rgb * g", declarations))
    assert np.array_equal(drawn(gpu, None), PIXELS)


def test_a_named_back_end_that_cannot_says_so(renderer):
    foreign = "hlsl" if LANGUAGES.get(renderer.backend.name) == "glsl" else "glsl"
    with pytest.raises(yk.EffectError, match=f"{renderer.backend.name} back end cannot run.*needs one of"):
        drawn(renderer, effect_of(foreign, "rgb"))


def test_auto_moves_to_a_back_end_that_can(gpu):
    with yk.Renderer() as renderer:
        assert renderer.backend.name == "cpu"
        assert np.array_equal(drawn(renderer, effect_of(NATIVE, "1.0 - rgb")), 255 - PIXELS)
        assert language(renderer) == NATIVE and renderer.backend.name not in renderer.skipped


def test_auto_stays_where_it_is_if_none_can(monkeypatch):
    from yuvkit.backends import registry

    start, tried = registry.start, []

    def no_drivers(request):
        if request.name in registry.SOFTWARE:
            return start(request)
        tried.append(request.name)
        raise yk.BackendError("no driver")

    monkeypatch.setattr(registry, "start", no_drivers)
    with yk.Renderer() as renderer:
        for _ in range(2):
            tried.clear()
            with pytest.raises(yk.EffectError, match=r"(?s)needs a GPU driver.*no driver"):
                drawn(renderer, effect_of(NATIVE, "rgb"))
        assert not tried
        assert np.array_equal(drawn(renderer, None), PIXELS) and renderer.backend.name == "cpu"


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: yk.Effect("edges.glsl"), "must define.*from_file"),
        (lambda: yk.Effect("// mainImage(" + " " * 300_000), "at most"),
        (lambda: effect_of("glsl", "rgb" + "+rgb" * 9000), "split the longest"),
        (lambda: yk.Effect(b"void mainImage()"), "made from text"),
        (lambda: effect_of("glsl", "rgb * amount", ammount=1), "does not use a uniform 'ammount'"),
        (lambda: effect_of("glsl", "rgb * k", k=float("nan")), "finite number"),
        (lambda: effect_of("glsl", "rgb * k", k=[1] * 5), "two to four"),
        (lambda: effect_of("glsl", "rgb * k", k="1"), "finite number"),
        (lambda: effect_of("glsl", "rgb * iTime", iTime=1), "set by yuvkit"),
        (lambda: yk.Effect.from_file("no such.glsl"), "cannot read 'no such.glsl'"),
        (lambda: yk.View(effect="edges.glsl"), "must be a yuvkit.Effect"),
    ],
)
def test_bad_arguments(make, message):
    with pytest.raises(yk.Error, match=message):
        make()


def test_files_as_editors_save_them(gpu, tmp_path):
    source, path = "// caf\xe9\n" + effect_of(language(gpu), "rgb * oops").source, tmp_path / "my effect.txt"
    for encoding, newline in [("utf-8-sig", "\r\n"), ("cp1252", "\r"), ("utf-8", "\n")]:
        path.write_text(source, encoding, newline=newline)
        with pytest.raises(yk.EffectError, match=r"my effect\.txt, line 4"):
            drawn(gpu, yk.Effect.from_file(path))
    path.write_text(source, "utf-16")
    with pytest.raises(yk.EffectError, match="must be UTF-8"):
        yk.Effect.from_file(path)


def test_an_effect_and_its_tables_outlive_a_lost_device(gpu, monkeypatch):
    def lose(*arguments):
        raise DeviceLostError("injected")

    effect, look = effect_of(language(gpu), "1.0 - rgb"), {"gamma": 2, "filter": "nearest"}
    with backends.open_renderer(gpu.backend.name) as renderer:
        drawn(renderer, effect, **look)
        monkeypatch.setattr(renderer.backend._device, "render", lose)
        assert np.abs(drawn(renderer, effect, **look) - 255 * (1 - np.sqrt(PIXELS / 255))).max() <= 2
        assert renderer.stats.recoveries == 1
