/* Python's way into this folder. functions.pyi describes it. */
#include "../binding.h"

#include <string.h>

#include "decode.h"

enum { MAX_TARGETS = 3 };

typedef struct {
    Py_buffer views[MAX_TARGETS + 1];
    Grid targets[MAX_TARGETS], source;
    int count;
} Planes;

static bool get_planes(Planes *planes, PyObject *targets, PyObject *source)
{
    bool ok = passes(PyTuple_Size(targets) <= MAX_TARGETS ? NULL : "there are too many targets") &&
              get_plane(source, &planes->views[MAX_TARGETS], PyBUF_STRIDED_RO, &planes->source);
    for (int i = 0; ok && i < PyTuple_Size(targets); i = ++planes->count)
        ok = get_plane(PyTuple_GetItem(targets, i), &planes->views[i], PyBUF_STRIDED, &planes->targets[i]);
    return ok;
}

static PyObject *finish(Planes *planes, bool ok)
{
    for (int i = 0; i <= MAX_TARGETS; i++)
        PyBuffer_Release(&planes->views[i]);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *decode_rows(PyObject *module, PyObject *args)
{
    PyObject *targets, *source;
    const char *tables;
    Py_ssize_t length;
    Planes planes = {.count = 0};
    Tiles tiles;
    Packing packings[MAX_TARGETS];
    int threads;
    (void)module;
    bool ok = PyArg_ParseTuple(args, "O!O(iii)y#i", &PyTuple_Type, &targets, &source, &tiles.width,
                               &tiles.height, &tiles.order, &tables, &length, &threads) &&
              get_planes(&planes, targets, source) &&
              passes(!length || (size_t)length == planes.count * sizeof(Packing)
                         ? NULL
                         : "the packings have the wrong length");
    if (ok) {
        memcpy(packings, tables, (size_t)length);
        PyThreadState *state = PyEval_SaveThread();
        const char *why = yk_decode_rows(planes.targets, planes.count, &planes.source, &tiles,
                                         length ? packings : NULL, threads);
        PyEval_RestoreThread(state);
        ok = passes(why);
    }
    return finish(&planes, ok);
}

static PyObject *demosaic(PyObject *module, PyObject *args)
{
    PyObject *targets, *source;
    const char *balances;
    Py_ssize_t length;
    Planes planes = {.count = 0};
    Mosaic mosaic;
    int threads;
    (void)module;
    bool ok = PyArg_ParseTuple(args, "O!O(ii)(ii)y#i", &PyTuple_Type, &targets, &source, &mosaic.depth,
                               &mosaic.shift, &mosaic.red_x, &mosaic.red_y, &balances, &length, &threads) &&
              get_planes(&planes, targets, source) &&
              passes(length == sizeof mosaic.balances ? NULL : "the balances have the wrong length");
    if (ok) {
        memcpy(mosaic.balances, balances, sizeof mosaic.balances);
        PyThreadState *state = PyEval_SaveThread();
        const char *why = yk_demosaic(planes.targets, planes.count, &planes.source, &mosaic, threads);
        PyEval_RestoreThread(state);
        ok = passes(why);
    }
    return finish(&planes, ok);
}

PyMethodDef yk_decode_methods[] = {
    {"decode_rows", decode_rows, METH_VARARGS, NULL},
    {"demosaic", demosaic, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
