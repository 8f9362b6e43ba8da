/* Python's way into this folder. functions.pyi describes it. */
#include "../binding.h"

#include <stdlib.h>

#include "strokes.h"

/* Contiguous, aligned rows of `columns` items, each of `item_bytes`. */
static bool get_table(PyObject *array, Py_buffer *view, int columns, int item_bytes)
{
    return get_view(array, view, PyBUF_C_CONTIGUOUS, 2) &&
           passes(view->shape[1] == columns && view->itemsize == item_bytes &&
                          (uintptr_t)view->buf % (uintptr_t)item_bytes == 0
                      ? NULL
                      : "a table has the wrong columns or type");
}

static bool get_strokes(PyObject *array, Py_buffer *view)
{
    return get_table(array, view, 5, sizeof(double)) &&
           passes(yk_check_strokes(view->buf, (size_t)view->shape[0]));
}

static PyObject *find_runs(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *array, *result = NULL;
    Py_buffer strokes = {0};
    int width, height;
    if (PyArg_ParseTuple(arguments, "Oii", &array, &width, &height) && get_strokes(array, &strokes)) {
        Run *runs;
        size_t found;
        PyThreadState *thread = PyEval_SaveThread();
        const char *why = yk_find_runs(strokes.buf, (size_t)strokes.shape[0], width, height, &runs, &found);
        PyEval_RestoreThread(thread);
        if (passes(why))
            result = PyBytes_FromStringAndSize((const char *)runs, (Py_ssize_t)(found * sizeof *runs));
        free(runs);
    }
    PyBuffer_Release(&strokes);
    return result;
}

static PyObject *draw_strokes(PyObject *module, PyObject *arguments)
{
    (void)module;
    PyObject *arrays[4];
    Py_buffer atlas = {0}, runs = {0}, strokes = {0}, colors = {0};
    Grid grid;
    bool done = PyArg_ParseTuple(arguments, "OOOO", &arrays[0], &arrays[1], &arrays[2], &arrays[3]) &&
                get_table(arrays[1], &runs, 6, sizeof(int32_t)) && get_strokes(arrays[2], &strokes);
    if (done && arrays[3] == Py_None)
        done =
            get_plane(arrays[0], &atlas, PyBUF_STRIDED, &grid) &&
            passes(grid.item_bytes == 1 && grid.column_stride == 1 ? NULL : "coverage must be rows of bytes");
    else if (done)
        done = get_image(arrays[0], &atlas, &grid) && get_table(arrays[3], &colors, 4, 1) &&
               passes(grid.item_bytes == 4 && colors.shape[0] == strokes.shape[0]
                          ? NULL
                          : "there must be an RGBA atlas, and a colour for each stroke");
    if (done) {
        PyThreadState *thread = PyEval_SaveThread();
        const char *why = yk_draw_strokes(&grid, runs.buf, (size_t)runs.shape[0], strokes.buf, colors.buf,
                                          (size_t)strokes.shape[0]);
        PyEval_RestoreThread(thread);
        done = passes(why);
    }
    PyBuffer_Release(&atlas);
    PyBuffer_Release(&runs);
    PyBuffer_Release(&strokes);
    PyBuffer_Release(&colors);
    return done ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef yk_raster_methods[] = {
    {"find_runs", find_runs, METH_VARARGS, NULL},
    {"draw_strokes", draw_strokes, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
