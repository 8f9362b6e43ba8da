/* The Python module `_mapping`: part of a file as memory, which is safe to read even if the file shrinks.
 * _mapping.pyi describes it.
 *
 * Reading a mapped page that is gone raises SIGBUS. The handler here puts zeros in its place, and counts it.
 */
#ifndef Py_LIMITED_API
#define Py_LIMITED_API 0x030B0000
#endif
#include <Python.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

#ifndef MAP_POPULATE
#define MAP_POPULATE 0
#endif

enum { MOST_MAPPINGS = 64 };

/* Free while `start` is zero. The GIL orders changes, and the handler may read on any thread. */
typedef struct {
    _Atomic uintptr_t start, length;
} Range;

typedef struct {
    PyObject_HEAD Range *range;
    size_t lead; /* from the start of a page to the bytes that were asked for */
} Mapping;

static Range ranges[MOST_MAPPINGS];
static atomic_long fault_count;
static struct sigaction programs_action;
static PyTypeObject *mapping_type;

static void on_bus_error(int number, siginfo_t *about, void *context)
{
    (void)context;
    for (Range *range = ranges; range < ranges + MOST_MAPPINGS; range++) {
        const uintptr_t start = range->start, length = range->length;
        if (start && (uintptr_t)about->si_addr - start < length &&
            mmap((void *)start, length, PROT_READ, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
                MAP_FAILED) {
            fault_count++;
            return;
        }
    }
    sigaction(number, &programs_action, NULL); /* it is not ours */
    raise(number);
}

static int get_buffer(PyObject *self, Py_buffer *view, int flags)
{
    const Mapping *mapping = (Mapping *)self;
    void *first = (void *)(mapping->range->start + mapping->lead);
    return PyBuffer_FillInfo(view, self, first, (Py_ssize_t)(mapping->range->length - mapping->lead), 1,
                             flags);
}

static void unmap(PyObject *self)
{
    Range *range = ((Mapping *)self)->range;
    const size_t length = range->length;
    munmap((void *)atomic_exchange(&range->start, 0), length);
    PyObject_Free(self);
    Py_DECREF((PyObject *)mapping_type);
}

static PyObject *map_file(PyObject *module, PyObject *args)
{
    int descriptor;
    long long offset;
    Py_ssize_t count;
    (void)module;
    if (!PyArg_ParseTuple(args, "iLn", &descriptor, &offset, &count))
        return NULL;
    const size_t lead = (size_t)(offset % sysconf(_SC_PAGESIZE)), length = lead + (size_t)count;
    PyThreadState *thread = PyEval_SaveThread();
    void *start = mmap(NULL, length, PROT_READ, MAP_SHARED | MAP_POPULATE, descriptor,
                       (off_t)(offset - (long long)lead));
    PyEval_RestoreThread(thread);
    if (start == MAP_FAILED)
        return Py_NewRef(Py_None);
    Mapping *mapping = NULL;
    Range *range = ranges;
    while (range < ranges + MOST_MAPPINGS && range->start)
        range++;
    if (range == ranges + MOST_MAPPINGS || !(mapping = PyObject_New(Mapping, mapping_type))) {
        munmap(start, length);
        return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
    }
    range->length = length;
    range->start = (uintptr_t)start;
    mapping->range = range;
    mapping->lead = lead;
    return (PyObject *)mapping;
}

static PyObject *faults(PyObject *module, PyObject *unused)
{
    (void)module, (void)unused;
    return PyLong_FromLong(fault_count);
}

static PyMethodDef methods[] = {
    {"map_file", map_file, METH_VARARGS, NULL},
    {"faults", faults, METH_NOARGS, NULL},
    {NULL, NULL, 0, NULL},
};

PyMODINIT_FUNC PyInit__mapping(void)
{
    static PyType_Slot slots[] = {
        {Py_bf_getbuffer, (void *)get_buffer}, {Py_tp_dealloc, (void *)unmap}, {0, NULL}};
    static PyType_Spec spec = {"yuvkit._mapping.Mapping", sizeof(Mapping), 0,
                               Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_mapping", .m_methods = methods};
    const struct sigaction ours = {.sa_sigaction = on_bus_error, .sa_flags = SA_SIGINFO};
    if (!mapping_type) {
        if (!(mapping_type = (PyTypeObject *)PyType_FromSpec(&spec)))
            return NULL;
        sigaction(SIGBUS, &ours, &programs_action);
    }
    return PyModuleDef_Init(&definition);
}
