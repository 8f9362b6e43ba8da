/* Python's way into this folder. functions.pyi describes it. */
#include "../binding.h"

#include "output.h"

static const char CONVERSION[] = "yuvkit.core.Conversion";

static bool add_filter(Pass *pass, PyObject *tuple)
{
    PyObject *first_array, *weights_array;
    Py_buffer first = {0}, weights = {0};
    bool ok = PyArg_Parse(tuple, "(OO)", &first_array, &weights_array) &&
              get_view(first_array, &first, PyBUF_C_CONTIGUOUS, 1) &&
              get_view(weights_array, &weights, PyBUF_C_CONTIGUOUS, 2);
    if (ok && (first.itemsize != 4 || weights.itemsize != 4 || first.shape[0] != weights.shape[0] ||
               weights.shape[0] > MAX_SIDE || weights.shape[1] > MAX_SIDE))
        ok = passes("a filter needs int32 taps, and a row of float32 weights for each");
    ok =
        ok && passes(yk_add_filter(pass, (int)first.shape[0], (int)weights.shape[1], first.buf, weights.buf));
    PyBuffer_Release(&first);
    PyBuffer_Release(&weights);
    return ok;
}

static bool add_input(Pass *pass, PyObject *tuple)
{
    Input *input = &pass->inputs[pass->input_count++];
    int x, y;
    if (!PyArg_Parse(tuple, "(O&ii)", to_component, &input->component, &x, &y))
        return false;
    if (x < 0 || x >= pass->filter_count || y < 0 || y >= pass->filter_count)
        return passes("an input names a filter that is not there");
    input->x = &pass->filters[x];
    input->y = &pass->filters[y];
    return true;
}

static bool add_result(Pass *pass, PyObject *tuple)
{
    Result *result = &pass->results[pass->result_count++];
    Mix *mix = &result->mix;
    int floating, owner;
    if (!PyArg_Parse(tuple, "(O&(ffff)ffffpp)", to_component, &result->component, &mix->gains[0],
                     &mix->gains[1], &mix->gains[2], &mix->gains[3], &mix->bias, &mix->low, &mix->high,
                     &result->background, &floating, &owner))
        return false;
    result->floating = floating;
    result->owner = owner;
    return true;
}

static bool add_each(Pass *pass, PyObject *tuple, int most, bool (*add)(Pass *, PyObject *))
{
    bool ok = passes(PyTuple_Size(tuple) <= most ? NULL : "a pass has too many parts");
    for (Py_ssize_t i = 0; ok && i < PyTuple_Size(tuple); i++)
        ok = add(pass, PyTuple_GetItem(tuple, i));
    return ok;
}

static bool fill_pass(Pass *pass, PyObject *tuple, int word_bytes)
{
    PyObject *filters, *inputs, *results;
    Rect *rect = &pass->rect;
    int transposed, blend;
    if (!PyArg_Parse(tuple, "((iiii)iO!O!O!pif)", &rect->x, &rect->y, &rect->width, &rect->height,
                     &pass->lines, &PyTuple_Type, &filters, &PyTuple_Type, &inputs, &PyTuple_Type, &results,
                     &transposed, &blend, &pass->alpha_gain))
        return false;
    pass->transposed = transposed;
    pass->blend = (Blend)blend;
    return add_each(pass, filters, 2 * MAX_PARTS, add_filter) &&
           add_each(pass, inputs, MAX_PARTS, add_input) && add_each(pass, results, MAX_PARTS, add_result) &&
           passes(yk_finish_pass(pass, word_bytes));
}

static bool fill_conversion(Conversion *conversion, PyObject *args)
{
    PyObject *tuple, *opaque;
    Rect *rect = &conversion->opaque_rect;
    int word_bytes;
    if (!PyArg_ParseTuple(args, "O!iO", &PyTuple_Type, &tuple, &word_bytes, &opaque))
        return false;
    conversion->needs_opaque = opaque != Py_None;
    if (conversion->needs_opaque && !PyArg_Parse(opaque, "(O&(iiii))", to_component, &conversion->alpha,
                                                 &rect->x, &rect->y, &rect->width, &rect->height))
        return false;
    conversion->passes = PyMem_Calloc((size_t)PyTuple_Size(tuple) + 1, sizeof(Pass));
    bool ok = passes(conversion->passes ? NULL : yk_no_memory);
    for (Py_ssize_t i = 0; ok && i < PyTuple_Size(tuple); i++)
        ok = fill_pass(&conversion->passes[conversion->count++], PyTuple_GetItem(tuple, i), word_bytes);
    return ok;
}

static void free_conversion(PyObject *capsule)
{
    Conversion *conversion = PyCapsule_GetPointer(capsule, CONVERSION);
    for (int i = 0; i < conversion->count; i++)
        yk_free_pass(&conversion->passes[i]);
    PyMem_Free(conversion->passes);
    PyMem_Free(conversion);
}

static PyObject *make_conversion(PyObject *module, PyObject *args)
{
    Conversion *conversion = PyMem_Calloc(1, sizeof *conversion);
    (void)module;
    if (!conversion)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(conversion, CONVERSION, free_conversion);
    if (!capsule)
        PyMem_Free(conversion);
    else if (!fill_conversion(conversion, args))
        Py_CLEAR(capsule);
    return capsule;
}

static bool get_strip(PyObject *arrays, Py_buffer views[MAX_PARTS], int flags, Strip *strip)
{
    bool ok = passes(PyTuple_Size(arrays) <= MAX_PARTS ? NULL : "a frame has too many planes");
    for (; ok && strip->count < PyTuple_Size(arrays); strip->count++)
        ok = get_plane(PyTuple_GetItem(arrays, strip->count), &views[strip->count], flags,
                       &strip->planes[strip->count]);
    return ok;
}

static PyObject *convert(PyObject *module, PyObject *args)
{
    PyObject *capsule, *sources, *targets;
    Py_buffer views[2 * MAX_PARTS] = {{0}};
    Strip source = {0}, target = {0};
    int top, bottom, threads;
    bool done = false;
    (void)module;
    if (!PyArg_ParseTuple(args, "OO!O!iiiii", &capsule, &PyTuple_Type, &sources, &PyTuple_Type, &targets,
                          &top, &bottom, &source.top, &target.top, &threads))
        return NULL;
    const Conversion *conversion = PyCapsule_GetPointer(capsule, CONVERSION);
    bool ok = conversion && get_strip(sources, views, PyBUF_STRIDED_RO, &source) &&
              get_strip(targets, views + MAX_PARTS, PyBUF_STRIDED, &target);
    if (ok) {
        PyThreadState *state = PyEval_SaveThread();
        const char *why = yk_convert(conversion, &source, &target, top, bottom, threads, &done);
        PyEval_RestoreThread(state);
        ok = passes(why);
    }
    for (int i = 0; i < 2 * MAX_PARTS; i++)
        PyBuffer_Release(&views[i]);
    return ok ? PyBool_FromLong(done) : NULL;
}

PyMethodDef yk_output_methods[] = {
    {"make_conversion", make_conversion, METH_VARARGS, NULL},
    {"convert", convert, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};
