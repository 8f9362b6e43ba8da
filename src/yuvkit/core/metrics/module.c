/* Python's way into this folder. functions.pyi describes it. */
#include "../binding.h"
#include "metrics.h"

static PyObject *compare_planes(PyObject *module, PyObject *args)
{
    PyObject *a_array, *b_array;
    Py_buffer a_view = {0}, b_view = {0};
    PlaneCodes a, b;
    PlaneErrors errors = {0};
    int depth, threads;
    (void)module;
    bool ok = PyArg_ParseTuple(args, "(Oiii)(Oiii)ii", &a_array, &a.shift, &a.mask, &a.up, &b_array, &b.shift,
                               &b.mask, &b.up, &depth, &threads) &&
              get_plane(a_array, &a_view, PyBUF_STRIDED_RO, &a.words) &&
              get_plane(b_array, &b_view, PyBUF_STRIDED_RO, &b.words);
    if (ok) {
        PyThreadState *state = PyEval_SaveThread();
        const char *why = yk_compare_planes(&a, &b, depth, threads, &errors);
        PyEval_RestoreThread(state);
        ok = passes(why);
    }
    PyBuffer_Release(&a_view);
    PyBuffer_Release(&b_view);
    return ok ? Py_BuildValue("ddLi(iiii)", errors.squared_error, errors.ssim, (long long)errors.differing,
                              errors.largest, errors.first_column, errors.first_row, errors.first_a,
                              errors.first_b)
              : NULL;
}

PyMethodDef yk_metrics_methods[] = {
    {"compare_planes", compare_planes, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
