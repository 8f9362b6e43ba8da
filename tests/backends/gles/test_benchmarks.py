"""The GPU benchmarks reach into the back ends, so a change there could break them unseen."""

from support import needs
from support.backends import open_renderer
from support.processes import run_python


def test_every_way_of_drawing_that_is_timed_draws_the_picture():
    for backend in ("gles3", "wgpu"):
        open_renderer(backend).close()
    needs.module("matplotlib")
    program = """
        import sys
        sys.path.insert(0, sys.argv[1])
        import yuvkit as yk
        from benchmarks import gpu, pictures
        from benchmarks.groups.gpu_overhead import _bare_gl, _bare_wgpu

        size = (64, 64)
        picture = pictures.picture("nv12", size)
        frame = yk.Frame.from_buffer(pictures.packed(picture), "nv12", size, matrix=pictures.MATRIX)
        judge = pictures.Judge(picture, size, "bilinear")
        for backend, make_bare in [("gles3", _bare_gl), ("wgpu", _bare_wgpu)]:
            assert judge.worst_error(backend, make_bare(backend, frame)()) <= 2
            with gpu.on_texture(backend, size) as contender:
                contender.draw(frame)
                assert judge.worst_error(backend, contender.pixels()) <= 2
    """
    run_python(program, needs.ROOT)
