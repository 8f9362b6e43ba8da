/* Python's way into this folder. functions.pyi describes it. */
#include "../binding.h"
#include "deinterlace.h"

static PyObject *deinterlace(PyObject *self, PyObject *arguments)
{
    (void)self;
    PyObject *arrays[FIELD_PLANES];
    Py_buffer views[FIELD_PLANES] = {{0}};
    Grid planes[FIELD_PLANES];
    int second;
    Field field;
    if (!PyArg_ParseTuple(arguments, "OOOOppii", &arrays[0], &arrays[1], &arrays[2], &arrays[3],
                          &field.parity, &second, &field.depth, &field.shift))
        return NULL;
    field.second = second;
    bool done = true;
    for (int i = 0; i < FIELD_PLANES && done; i++)
        done = get_plane(arrays[i], &views[i], i ? PyBUF_STRIDED_RO : PyBUF_STRIDED, &planes[i]);
    if (done) {
        PyThreadState *state = PyEval_SaveThread();
        const char *why = yk_deinterlace(planes, &field);
        PyEval_RestoreThread(state);
        done = passes(why);
    }
    for (int i = 0; i < FIELD_PLANES; i++)
        PyBuffer_Release(&views[i]);
    return done ? Py_NewRef(Py_None) : NULL;
}

PyMethodDef yk_deinterlace_methods[] = {
    {"deinterlace", deinterlace, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
