/* Python's way into this folder. functions.pyi describes it. */
#include "../binding.h"

PyMethodDef yk_metrics_methods[] = {
    {NULL, NULL, 0, NULL},
};
