/* The Python module `_guard`: calling C functions that answer a failure by ending the process, and jumping out
 * of them instead. _guard.pyi describes it.
 *
 * A Rust panic cannot leave a C function but through abort(), and POSIX lets a handler of SIGABRT jump out of
 * that. Xlib's handler of I/O errors is meant not to return: callers such as SDL then crash or wait for ever.
 */
#ifndef Py_LIMITED_API
#define Py_LIMITED_API 0x030B0000
#endif
#include <Python.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>

enum { MOST_ARGUMENTS = 6 };
typedef enum { ABORT, IO_ERROR } Failure;
typedef size_t (*Function)(size_t, size_t, size_t, size_t, size_t, size_t);

static _Thread_local sigjmp_buf *volatile way_out[2]; /* for each `Failure` */
static struct sigaction programs_action;
static int abortable_calls; /* under way on all threads; the GIL protects it */
static int (*next_io_error_handler)(void *);

static void on_abort(int number)
{
    if (way_out[ABORT])
        siglongjmp(*way_out[ABORT], 1);
    sigaction(number, &programs_action, NULL); /* another thread's, which is not ours to stop */
    raise(number);
}

static int on_io_error(void *display)
{
    if (way_out[IO_ERROR])
        siglongjmp(*way_out[IO_ERROR], 1);
    return next_io_error_handler(display);
}

static bool returns(Failure failure, const size_t *words, size_t *result)
{
    sigjmp_buf here;
    if (sigsetjmp(here, 0)) {
        way_out[failure] = NULL;
        return false;
    }
    way_out[failure] = &here;
    *result = ((Function)words[0])(words[1], words[2], words[3], words[4], words[5], words[6]);
    way_out[failure] = NULL;
    return true;
}

static PyObject *call(Failure failure, PyObject *const *args, Py_ssize_t count)
{
    size_t words[1 + MOST_ARGUMENTS] = {0}, result = 0;
    if (count < 1 || count > 1 + MOST_ARGUMENTS)
        return PyErr_Format(PyExc_TypeError, "expected an address and up to %d arguments", MOST_ARGUMENTS);
    for (Py_ssize_t n = 0; n < count; n++)
        if ((words[n] = PyLong_AsUnsignedLongMask(args[n])) == (size_t)-1 && PyErr_Occurred())
            return NULL;
    PyThreadState *thread = PyEval_SaveThread();
    const bool returned = returns(failure, words, &result);
    PyEval_RestoreThread(thread);
    return returned ? PyLong_FromSize_t(result) : Py_NewRef(Py_None);
}

static PyObject *call_past_abort(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
    /* Without SA_NODEFER the jump would leave the signal blocked. */
    const struct sigaction ours = {.sa_handler = on_abort, .sa_flags = SA_NODEFER};
    (void)module;
    if (abortable_calls++ == 0)
        sigaction(SIGABRT, &ours, &programs_action);
    PyObject *result = call(ABORT, args, count);
    if (--abortable_calls == 0)
        sigaction(SIGABRT, &programs_action, NULL);
    return result;
}

static PyObject *call_past_io_error(PyObject *module, PyObject *const *args, Py_ssize_t count)
{
    (void)module;
    return call(IO_ERROR, args, count);
}

static PyObject *io_error_handler(PyObject *module, PyObject *next)
{
    const size_t address = PyLong_AsSize_t(next);
    (void)module;
    if (PyErr_Occurred())
        return NULL;
    next_io_error_handler = (int (*)(void *))address;
    return PyLong_FromSize_t((size_t)on_io_error);
}

static PyMethodDef methods[] = {
    {"call_past_abort", (PyCFunction)(void (*)(void))call_past_abort, METH_FASTCALL, NULL},
    {"call_past_io_error", (PyCFunction)(void (*)(void))call_past_io_error, METH_FASTCALL, NULL},
    {"io_error_handler", io_error_handler, METH_O, NULL},
    {NULL, NULL, 0, NULL},
};

PyMODINIT_FUNC PyInit__guard(void)
{
    static PyModuleDef definition = {PyModuleDef_HEAD_INIT, .m_name = "_guard", .m_methods = methods};
    return PyModuleDef_Init(&definition);
}
