"""Drawing with GLRenderer in a context whose state is set to spoil a picture in every way that it can."""

import ctypes

import yuvkit as yk
from support import reference
from support.backends import assert_within_tolerance
from support.opengl import Host
from support.pictures import frame_of, noise
from yuvkit.backends.gles import enums as GL
from yuvkit.backends.gles.functions import Functions
from yuvkit.gl import GLRenderer

_NEVER, _LINE, _FRONT, _FUNC_SUBTRACT, _CLEAR, _UPPER_LEFT, _ZERO_TO_ONE = (
    0x200, 0x1B01, 0x404, 0x800A, 0x1500, 0x8CA2, 0x935F,
)  # fmt: skip


def use_a_program(host):
    program = host.CreateProgram()
    for kind, output in [(GL.VERTEX_SHADER, b"gl_Position"), (GL.FRAGMENT_SHADER, b"gl_FragColor")]:
        shader, source = host.CreateShader(kind), b"#version 100\nvoid main() { %s = vec4(1.0); }" % output
        host.ShaderSource(shader, 1, ctypes.byref(ctypes.c_char_p(source)), None)
        host.CompileShader(shader)
        host.AttachShader(program, shader)
    host.LinkProgram(program)
    host.UseProgram(program)
    return program


def spoil(host, dialect):
    """Whatever of this a context lacks only raises its error flag, which is cleared at the end."""
    use_a_program(host)
    for switch in (
        *(GL.BLEND, GL.DITHER, GL.CULL_FACE, GL.DEPTH_TEST, GL.STENCIL_TEST, GL.SCISSOR_TEST),
        *(GL.SAMPLE_ALPHA_TO_COVERAGE, GL.SAMPLE_COVERAGE, GL.SAMPLE_MASK, GL.RASTERIZER_DISCARD),
        *(GL.FRAMEBUFFER_SRGB, GL.CLIP_DISTANCE0 + 1),
        *(GL.COLOR_LOGIC_OP, GL.POLYGON_SMOOTH, GL.POLYGON_STIPPLE, GL.ALPHA_TEST),
    ):
        host.Enable(switch)
    host.PolygonStipple(bytes(128))
    host.CullFace(GL.FRONT_AND_BACK)
    host.DepthFunc(_NEVER)
    host.StencilFunc(_NEVER, 0, 0xFF)
    host.AlphaFunc(_NEVER, ctypes.c_float(0))
    host.LogicOp(_CLEAR)
    host.Scissor(1, 1, 2, 2)
    host.Viewport(3, 4, 5, 6)
    host.ColorMask(0, 1, 0, 1)
    host.BlendFuncSeparate(GL.ZERO, GL.SRC_ALPHA, GL.ONE_MINUS_SRC_ALPHA, GL.ZERO)
    host.BlendEquationSeparate(_FUNC_SUBTRACT, _FUNC_SUBTRACT + 1)
    if dialect in ("gl", "gl2"):
        host.PolygonMode(GL.FRONT_AND_BACK, _LINE)
        host.PolygonMode(_FRONT, _LINE - 1)
        host.ClipControl(_UPPER_LEFT, _ZERO_TO_ONE)
    else:
        extensions = Functions(host.context.address_of).text(GL.EXTENSIONS).split()
        if "GL_EXT_clip_control" in extensions:
            host.ClipControlEXT(_UPPER_LEFT, _ZERO_TO_ONE)
        if "GL_NV_polygon_mode" in extensions:
            host.PolygonModeNV(GL.FRONT_AND_BACK, _LINE)
    for setting in (GL.UNPACK_SWAP_BYTES, GL.UNPACK_ROW_LENGTH, GL.UNPACK_SKIP_ROWS, GL.UNPACK_SKIP_PIXELS):
        host.PixelStorei(setting, 3)
    host.PixelStorei(GL.UNPACK_ALIGNMENT, 8)
    host.BindBuffer(GL.PIXEL_UNPACK_BUFFER, host.make("Buffers"))
    host.BindVertexArray(host.make("VertexArrays"))
    for index in range(6):
        host.ActiveTexture(GL.TEXTURE0 + index)
        host.BindTexture(GL.TEXTURE_2D, host.make("Textures"))
        if dialect != "gles2":
            host.BindSampler(index, host.make("Samplers"))  # by default it wants mipmaps, and interpolates
        host.BindBuffer(GL.ARRAY_BUFFER, host.make("Buffers"))
        host.VertexAttribPointer(index, 2, GL.UNSIGNED_SHORT, 1, 12, ctypes.c_void_p(4 + 4 * index))
        if index % 2:
            host.EnableVertexAttribArray(index)
    while host.GetError():
        pass


def assert_draws_in_spoiled_context(api, dialect):
    modern = dialect in ("gl", "gles3")
    with Host(api) as host:
        host.bind_framebuffer((50, 40), srgb=dialect == "gl")
        spoil(host, dialect)
        state, objects = host.state(), host.count_objects()
        with GLRenderer() as renderer:
            assert renderer._backend._device.name == dialect
            for format, filter in [("p010", "bilinear"), ("nv12", "bicubic"), ("rgba", "nearest")]:
                picture = noise(format, (27, 18))
                view = yk.View(filter=filter, background=(9, 80, 200))
                renderer.draw(frame_of(picture, padding=4), (41, 33), view=view)
                assert host.state() == state

                drawn = host.read((50, 40))
                filter = filter if modern or filter == "nearest" else "bilinear"
                errors = reference.errors(
                    drawn[7:, :41], picture, (41, 33), filter=filter, background=(9, 80, 200)
                )
                assert_within_tolerance(errors, "gles3" if modern else "gles2", filter, format == "rgba")
                assert (drawn[:7] == (0, 255, 0, 255)).all() and (drawn[:, 41:] == (0, 255, 0, 255)).all()
        assert (host.state(), host.count_objects()) == (state, objects)
