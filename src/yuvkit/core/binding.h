/* What the files named module.c share: Python's arrays and tuples as the core's types. */
#ifndef YUVKIT_BINDING_H
#define YUVKIT_BINDING_H

#define PY_SSIZE_T_CLEAN
#ifndef Py_LIMITED_API
#define Py_LIMITED_API 0x030B0000
#endif
#include <Python.h>

#include "core.h"

/* Raises `why`, if there is one. */
static inline bool passes(const char *why)
{
    if (why == yk_no_memory)
        PyErr_NoMemory();
    else if (why)
        PyErr_SetString(PyExc_ValueError, why);
    return !why;
}

/* Every function below that fills a view leaves it safe to release, even when it fails. */
static inline bool get_view(PyObject *array, Py_buffer *view, int flags, int dimensions)
{
    if (PyObject_GetBuffer(array, view, flags) < 0) {
        view->obj = NULL;
        return false;
    }
    return passes(view->ndim == dimensions && view->itemsize > 0 && view->itemsize <= 16
                      ? NULL
                      : "an array has the wrong number of dimensions, or the wrong type");
}

static inline bool get_plane(PyObject *array, Py_buffer *view, int flags, Grid *grid)
{
    if (!get_view(array, view, flags, 2))
        return false;
    if (view->itemsize > 1) { /* a format is slow to come by, and only words need one */
        PyBuffer_Release(view);
        if (!get_view(array, view, flags | PyBUF_FORMAT, 2))
            return false;
    }
    const bool big_endian =
        view->itemsize > 1 && view->format && (*view->format == '>' || *view->format == '!');
    const Py_ssize_t column_stride = view->shape[1] > 1 ? view->strides[1] : view->itemsize;
    *grid = (Grid){view->buf,     view->shape[0],      view->shape[1], view->strides[0],
                   column_stride, (int)view->itemsize, big_endian};
    return true;
}

static inline bool get_image(PyObject *array, Py_buffer *view, Grid *grid)
{
    if (!get_view(array, view, PyBUF_STRIDED, 3))
        return false;
    const Py_ssize_t rows = view->shape[0], columns = view->shape[1], bytes = view->shape[2];
    if (view->itemsize != 1 || (bytes != 3 && bytes != 4) || view->strides[2] != 1 ||
        (columns > 1 && view->strides[1] != bytes) || rows > MAX_SIDE || columns > MAX_SIDE)
        return passes("an image must be rows of contiguous pixels, each of 3 or 4 bytes");
    *grid = (Grid){view->buf, rows, columns, view->strides[0], bytes, (int)bytes, false};
    return true;
}

static inline int to_component(PyObject *tuple, void *result)
{
    Component *component = result;
    PyObject *name, *places, *subsampling;
    if (!PyArg_Parse(tuple, "(OiiiO!O)", &name, &component->plane, &component->depth, &component->step,
                     &PyTuple_Type, &places, &subsampling) ||
        !passes(PyTuple_Size(places) <= MAX_PLACES ? NULL : "a component has too many places"))
        return 0;
    component->place_count = (int)PyTuple_Size(places);
    for (int i = 0; i < component->place_count; i++)
        if (!PyArg_Parse(PyTuple_GetItem(places, i), "(ii)", &component->places[i].word,
                         &component->places[i].shift))
            return 0;
    return 1;
}

#endif
