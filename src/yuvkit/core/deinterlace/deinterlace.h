/* Motion-adaptive deinterlacing of one plane. picture/deinterlace.py explains the filter, and has it in NumPy. */
#ifndef YUVKIT_DEINTERLACE_H
#define YUVKIT_DEINTERLACE_H

#include "../core.h"

typedef struct {
    int parity;       /* of the rows that are kept */
    bool second;      /* they are the frame's later field */
    int depth, shift; /* where the code lies in each word */
} Field;

/* The previous frame's fields may lie in two planes. KEPT_WAS has the one that is kept now. */
enum { TARGET_PLANE, FRAME, KEPT_WAS, OTHER_WAS, FIELD_PLANES };

/* The planes have one shape, and contiguous rows of bytes or of native, aligned 16-bit words. */
const char *yk_deinterlace(const Grid planes[FIELD_PLANES], const Field *field);

#endif
