/* Python's way into this folder. functions.pyi describes it. */
#include "../binding.h"

PyMethodDef yk_decode_methods[] = {
    {NULL, NULL, 0, NULL},
};
