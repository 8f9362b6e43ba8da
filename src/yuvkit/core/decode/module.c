/* Python's way into this folder. functions.pyi describes it. */
#include "../binding.h"

#include <string.h>

#include "decode.h"

static PyObject *decode_rows(PyObject *module, PyObject *args)
{
    PyObject *target_array, *source_array;
    const char *table;
    Py_ssize_t table_bytes;
    Py_buffer views[2] = {{0}};
    Grid target, source;
    Tiles tiles;
    Packing packing;
    int threads;
    (void)module;
    bool ok = PyArg_ParseTuple(args, "OO(iii)z#i", &target_array, &source_array, &tiles.width, &tiles.height,
                               &tiles.order, &table, &table_bytes, &threads) &&
              passes(!table || table_bytes == sizeof packing ? NULL : "a packing has the wrong length") &&
              get_plane(target_array, &views[0], PyBUF_STRIDED, &target) &&
              get_plane(source_array, &views[1], PyBUF_STRIDED_RO, &source);
    if (ok) {
        if (table)
            memcpy(&packing, table, sizeof packing);
        PyThreadState *state = PyEval_SaveThread();
        const char *why = yk_decode_rows(&target, &source, &tiles, table ? &packing : NULL, threads);
        PyEval_RestoreThread(state);
        ok = passes(why);
    }
    PyBuffer_Release(&views[0]);
    PyBuffer_Release(&views[1]);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *demosaic(PyObject *module, PyObject *args)
{
    PyObject *target_arrays, *source_array;
    const char *balances;
    Py_ssize_t balance_bytes;
    Py_buffer views[4] = {{0}};
    Grid targets[3], source;
    Mosaic mosaic;
    int threads, count = 0;
    (void)module;
    bool ok =
        PyArg_ParseTuple(args, "O!O(ii)(ii)y#i", &PyTuple_Type, &target_arrays, &source_array, &mosaic.depth,
                         &mosaic.shift, &mosaic.red_x, &mosaic.red_y, &balances, &balance_bytes, &threads) &&
        passes(balance_bytes == sizeof mosaic.balances ? NULL : "the balances have the wrong length") &&
        passes(PyTuple_Size(target_arrays) <= 3 ? NULL : "there are too many targets") &&
        get_plane(source_array, &views[3], PyBUF_STRIDED_RO, &source);
    for (; ok && count < PyTuple_Size(target_arrays); count++)
        ok = get_plane(PyTuple_GetItem(target_arrays, count), &views[count], PyBUF_STRIDED, &targets[count]);
    if (ok) {
        memcpy(mosaic.balances, balances, sizeof mosaic.balances);
        PyThreadState *state = PyEval_SaveThread();
        const char *why = yk_demosaic(targets, count, &source, &mosaic, threads);
        PyEval_RestoreThread(state);
        ok = passes(why);
    }
    for (int i = 0; i < 4; i++)
        PyBuffer_Release(&views[i]);
    return ok ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef yk_decode_methods[] = {
    {"decode_rows", decode_rows, METH_VARARGS, NULL},
    {"demosaic", demosaic, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
