/* The Python module `_core`: arguments in, the GIL released, errors out. _core.pyi describes it. */
#include "binding.h"

#include <string.h>

#include "kernels.h"

enum { MAX_PLANES = 4 };

static const char PROGRAM[] = "yuvkit.core.Program";

static bool add_axis(Program *program, PyObject *tuple)
{
    PyObject *first_array, *weights_array;
    Py_buffer first = {0}, weights = {0};
    int bits;
    bool ok = PyArg_Parse(tuple, "(OOi)", &first_array, &weights_array, &bits) &&
              get_view(first_array, &first, PyBUF_C_CONTIGUOUS, 1) &&
              get_view(weights_array, &weights, PyBUF_C_CONTIGUOUS, 2);
    if (ok && (first.itemsize != 4 || weights.itemsize != 4 || first.shape[0] != weights.shape[0] ||
               weights.shape[0] > MAX_SIDE || weights.shape[1] > MAX_SIDE))
        ok = passes("an axis needs int32 taps, and a row of int32 weights for each");
    ok = ok && passes(yk_add_axis(program, (int)first.shape[0], (int)weights.shape[1], bits, first.buf,
                                  weights.buf));
    PyBuffer_Release(&first);
    PyBuffer_Release(&weights);
    return ok;
}

static bool add_channel(Program *program, Channel *channel, PyObject *tuple)
{
    int x, y;
    if (tuple == Py_None)
        return true;
    if (!PyArg_Parse(tuple, "(O&ii)", to_component, &channel->component, &x, &y))
        return false;
    if (x < 0 || x >= program->axis_count || y < 0 || y >= program->axis_count)
        return passes("a channel names an axis that is not there");
    channel->x = &program->axes[x];
    channel->y = &program->axes[y];
    return true;
}

static bool add_stage(Program *program, PyObject *tuple)
{
    PyObject *array;
    Py_buffer table = {0};
    float n[12];
    int kind;
    bool ok = PyArg_Parse(tuple, "(i(ffffffffffff)O)", &kind, n, n + 1, n + 2, n + 3, n + 4, n + 5, n + 6,
                          n + 7, n + 8, n + 9, n + 10, n + 11, &array) &&
              get_view(array, &table, PyBUF_C_CONTIGUOUS, 1) &&
              passes(table.itemsize == 4 ? NULL : "a stage's table must have four bytes an entry") &&
              passes(yk_add_stage(program, kind, n, table.buf, (int)MIN(table.shape[0], INT32_MAX)));
    PyBuffer_Release(&table);
    return ok;
}

static bool add_stages(Program *program, PyObject *tuple)
{
    PyObject *stages;
    int blue_first, precise, nearest[2];
    if (tuple == Py_None)
        return true;
    if (!PyArg_Parse(tuple, "(O!ppf(ii)I)", &PyTuple_Type, &stages, &blue_first, &precise,
                     &program->alpha_unit, &nearest[0], &nearest[1], &program->missing))
        return false;
    program->blue_first = blue_first;
    program->precise = precise;
    for (int k = 0; k < 2; k++)
        program->nearest[k] =
            nearest[k] >= 0 && nearest[k] < program->axis_count ? &program->axes[nearest[k]] : NULL;
    for (Py_ssize_t i = 0; i < PyTuple_Size(stages); i++)
        if (!add_stage(program, PyTuple_GetItem(stages, i)))
            return false;
    return true;
}

static void free_program(PyObject *capsule)
{
    Program *program = PyCapsule_GetPointer(capsule, PROGRAM);
    yk_free_program(program);
    PyMem_Free(program);
}

static bool fill_program(Program *program, PyObject *args)
{
    Matrix *m = &program->matrix;
    PyObject *axes, *channels[4], *stages;
    int transposed, mirrored, blend;
    if (!PyArg_ParseTuple(args, "O!(OOOO)((iiii)(iiii)(iiii))i(iii)pppO", &PyTuple_Type, &axes, &channels[0],
                          &channels[1], &channels[2], &channels[3], &m->gains[0][0], &m->gains[0][1],
                          &m->gains[0][2], &m->biases[0], &m->gains[1][0], &m->gains[1][1], &m->gains[1][2],
                          &m->biases[1], &m->gains[2][0], &m->gains[2][1], &m->gains[2][2], &m->biases[2],
                          &m->level_bits, &m->alpha_gain, &m->alpha_bias, &m->opacity, &transposed, &mirrored,
                          &blend, &stages))
        return false;
    program->transposed = transposed;
    program->mirrored = mirrored;
    program->blend = blend;
    for (Py_ssize_t i = 0; i < PyTuple_Size(axes); i++)
        if (!add_axis(program, PyTuple_GetItem(axes, i)))
            return false;
    for (int c = 0; c < 4; c++)
        if (!add_channel(program, &program->channels[c], channels[c]))
            return false;
    return add_stages(program, stages) && passes(yk_finish_program(program));
}

static PyObject *make_program(PyObject *module, PyObject *args)
{
    Program *program = PyMem_Calloc(1, sizeof *program);
    (void)module;
    if (!program)
        return PyErr_NoMemory();
    PyObject *capsule = PyCapsule_New(program, PROGRAM, free_program);
    if (!capsule)
        PyMem_Free(program);
    else if (!fill_program(program, args))
        Py_CLEAR(capsule);
    return capsule;
}

static PyObject *item(PyObject *tuple, Py_ssize_t index)
{
    return tuple ? PyTuple_GetItem(tuple, index) : NULL;
}

static bool get_int(PyObject *number, int *result)
{
    const long long value = number ? PyLong_AsLongLong(number) : -1;
    *result = (int)value;
    return !(value == -1 && PyErr_Occurred()) && passes(*result == value ? NULL : "a number is too large");
}

/* What a call to `paint` holds while the GIL is released. */
typedef struct {
    Grid image;
    Py_buffer *views;
    size_t view_count;
    bool overlaps;
} Held;

/* PyArg_Parse would cost more than painting the side of a box. */
static bool read_quad(Quad *quad, PyObject *tuple, PyObject *program, Held *held)
{
    Grid planes[MAX_PLANES];
    int plane_count = 0;
    PyObject *pixels = item(tuple, 3);
    if (!pixels || !(quad->program = PyCapsule_GetPointer(program, PROGRAM)))
        return false;
    PyObject *rect = item(tuple, 0), *anchor = item(tuple, 1);
    if (!get_int(item(rect, 0), &quad->rect.x) || !get_int(item(rect, 1), &quad->rect.y) ||
        !get_int(item(rect, 2), &quad->rect.width) || !get_int(item(rect, 3), &quad->rect.height))
        return false;
    if (quad->program->width) {
        PyObject *arrays = NULL;
        if (!get_int(item(anchor, 0), &quad->anchor_x) || !get_int(item(anchor, 1), &quad->anchor_y) ||
            !passes(pixels == Py_None ? "a quad lacks its pixels" : NULL) || !(arrays = item(pixels, 0)) ||
            !passes(PyTuple_Check(arrays) ? NULL : "a quad's planes must be a tuple"))
            return false;
        for (; plane_count < MIN(PyTuple_Size(arrays), MAX_PLANES); plane_count++) {
            Grid *plane = &planes[plane_count];
            if (!get_plane(item(arrays, plane_count), &held->views[held->view_count++], PyBUF_STRIDED_RO,
                           plane))
                return false;
            held->overlaps |= yk_overlap(plane, &held->image);
        }
    }
    return passes(yk_bind(quad, planes, plane_count, &held->image));
}

static PyObject *paint_tuples(PyObject *quad_tuple, PyObject *programs, PyObject *array, int threads)
{
    const Py_ssize_t count = PyTuple_Size(quad_tuple);
    Quad *quads = PyMem_New(Quad, (size_t)count);
    Held held = {.views = PyMem_New(Py_buffer, (size_t)count * MAX_PLANES + 1)};
    bool ok = passes(quads && held.views ? NULL : yk_no_memory) &&
              passes(PyTuple_Size(programs) == count ? NULL : "each quad needs one program") &&
              get_image(array, &held.views[held.view_count++], &held.image);
    for (Py_ssize_t i = 0; ok && i < count; i++)
        ok = read_quad(&quads[i], item(quad_tuple, i), item(programs, i), &held);
    if (ok && !held.overlaps) {
        PyThreadState *state = PyEval_SaveThread();
        const char *why = yk_paint(quads, (size_t)count, &held.image, threads);
        PyEval_RestoreThread(state);
        ok = passes(why);
    }
    while (held.view_count)
        PyBuffer_Release(&held.views[--held.view_count]);
    PyMem_Free(held.views);
    PyMem_Free(quads);
    return ok ? PyBool_FromLong(!held.overlaps) : NULL;
}

static PyObject *paint(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
    int threads;
    (void)module;
    if (!passes(count == 4 ? NULL : "paint takes four arguments") || !get_int(args[3], &threads))
        return NULL;
    /* Tuples of our own, which no other thread can empty while the GIL is released. */
    PyObject *quads = PySequence_Tuple(args[0]), *programs = quads ? PySequence_Tuple(args[1]) : NULL;
    PyObject *painted = programs ? paint_tuples(quads, programs, args[2], threads) : NULL;
    Py_XDECREF(quads);
    Py_XDECREF(programs);
    return painted;
}

static PyObject *copy(PyObject *target_array, PyObject *plane_array, const Component *component, int threads)
{
    Py_buffer target_view = {0}, plane_view = {0};
    Grid target, plane;
    bool ok = get_plane(target_array, &target_view, PyBUF_STRIDED, &target) &&
              get_plane(plane_array, &plane_view, PyBUF_STRIDED_RO, &plane);
    if (ok) {
        PyThreadState *state = PyEval_SaveThread();
        const char *why = component ? yk_unpack(&target, &plane, component, threads)
                                    : yk_copy_plane(&target, &plane, threads);
        PyEval_RestoreThread(state);
        ok = passes(why);
    }
    PyBuffer_Release(&target_view);
    PyBuffer_Release(&plane_view);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *copy_plane(PyObject *module, PyObject *args)
{
    PyObject *target, *source;
    int threads;
    (void)module;
    return PyArg_ParseTuple(args, "OOi", &target, &source, &threads) ? copy(target, source, NULL, threads)
                                                                     : NULL;
}

static PyObject *unpack(PyObject *module, PyObject *args)
{
    PyObject *target, *plane;
    Component component;
    int threads;
    (void)module;
    if (!PyArg_ParseTuple(args, "OOO&i", &target, &plane, to_component, &component, &threads))
        return NULL;
    return copy(target, plane, &component, threads);
}

static PyObject *stage(PyObject *module, PyObject *args)
{
    Py_buffer memory;
    PyObject *list, *array;
    int threads;
    (void)module;
    if (!PyArg_ParseTuple(args, "w*O!i", &memory, &PyList_Type, &list, &threads))
        return NULL;
    const size_t count = (size_t)PyList_Size(list);
    size_t held = 0;
    Staged *planes = PyMem_New(Staged, count);
    Py_buffer *views = PyMem_New(Py_buffer, count);
    bool ok = passes(planes && views ? NULL : yk_no_memory);
    for (size_t i = 0; ok && i < count; i++) {
        Py_ssize_t offset = 0, pitch = 0;
        PyObject *place = PyList_GetItem(list, (Py_ssize_t)i);
        ok = place && PyArg_Parse(place, "(Onn)", &array, &offset, &pitch) &&
             get_plane(array, &views[held++], PyBUF_STRIDED_RO, &planes[i].plane);
        planes[i].offset = offset;
        planes[i].pitch = pitch;
    }
    if (ok) {
        PyThreadState *state = PyEval_SaveThread();
        const char *why = yk_stage(memory.buf, memory.len, planes, count, threads);
        PyEval_RestoreThread(state);
        ok = passes(why);
    }
    while (held)
        PyBuffer_Release(&views[--held]);
    PyBuffer_Release(&memory);
    PyMem_Free(views);
    PyMem_Free(planes);
    return ok ? Py_NewRef(Py_None) : NULL;
}

static PyObject *address(PyObject *module, PyObject *array)
{
    Py_buffer view;
    (void)module;
    if (PyObject_GetBuffer(array, &view, PyBUF_STRIDED_RO) < 0)
        return NULL;
    PyObject *number = PyLong_FromVoidPtr(view.buf);
    PyBuffer_Release(&view);
    return number;
}

static PyObject *tiers(PyObject *module, PyObject *unused)
{
    const Kernels *const *all = yk_tiers();
    Py_ssize_t count = 0;
    (void)module, (void)unused;
    while (all[count])
        count++;
    PyObject *names = PyTuple_New(count);
    for (Py_ssize_t i = 0; names && i < count; i++) {
        PyObject *name = PyUnicode_FromString(all[i]->name);
        if (!name || PyTuple_SetItem(names, i, name))
            Py_CLEAR(names);
    }
    return names;
}

static PyObject *configure(PyObject *module, PyObject *args)
{
    const char *name;
    Py_ssize_t stream_bytes;
    (void)module;
    if (!PyArg_ParseTuple(args, "sn", &name, &stream_bytes))
        return NULL;
    for (const Kernels *const *tier = yk_tiers(); *tier; tier++) {
        if (strcmp((*tier)->name, name) == 0) {
            yk_tier = *tier;
            yk_stream_bytes = (size_t)stream_bytes;
            return Py_NewRef(Py_None);
        }
    }
    passes("this processor has no such tier");
    return NULL;
}

static PyMethodDef methods[] = {
    {"make_program", make_program, METH_VARARGS, NULL},
    {"paint", (PyCFunction)(void (*)(void))paint, METH_FASTCALL, NULL},
    {"address", address, METH_O, NULL},
    {"copy_plane", copy_plane, METH_VARARGS, NULL},
    {"stage", stage, METH_VARARGS, NULL},
    {"unpack", unpack, METH_VARARGS, NULL},
    {"tiers", tiers, METH_NOARGS, NULL},
    {"configure", configure, METH_VARARGS, NULL},
    {NULL, NULL, 0, NULL},
};

/* Each folder has a module.c of its own. */
extern PyMethodDef yk_decode_methods[], yk_deinterlace_methods[], yk_metrics_methods[], yk_output_methods[],
    yk_raster_methods[];

static int add_folders(PyObject *module)
{
    PyMethodDef *const tables[] = {yk_decode_methods, yk_deinterlace_methods, yk_metrics_methods,
                                   yk_output_methods, yk_raster_methods};
    for (size_t i = 0; i < sizeof tables / sizeof *tables; i++)
        if (PyModule_AddFunctions(module, tables[i]) < 0)
            return -1;
    return 0;
}

PyMODINIT_FUNC PyInit__core(void)
{
    static PyModuleDef_Slot slots[] = {{Py_mod_exec, (void *)add_folders}, {0, NULL}};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_core", .m_methods = methods,
                                     .m_slots = slots};
    return PyModuleDef_Init(&definition);
}
