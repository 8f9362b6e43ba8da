/* Checks a plane, and hands each of its missing rows to a tier's loop. */
#include <string.h>

#include "loops.h"

static FillRow *loop_for(const Grid *plane)
{
    FillRow *const *loops = yk_portable_fill_row;
    if (yk_tier->vector_bits && plane->columns * plane->item_bytes >= WIDEST_VECTOR) {
#if defined(YK_AVX2)
        loops = yk_tier->vector_bits >= 256 ? yk_avx2_fill_row : yk_sse2_fill_row;
#elif defined(YK_NEON)
        loops = yk_neon_fill_row;
#endif
    }
    return loops[plane->item_bytes - 1];
}

/* Past an edge, the nearest row of the same field. */
static uint8_t *row_at(const Grid *plane, ptrdiff_t y)
{
    if (y < 0)
        y &= 1;
    else if (y >= plane->rows)
        y = plane->rows - 2 + ((y - plane->rows) & 1);
    return plane->data + y * plane->row_stride;
}

static bool suits(const Grid *plane, const Grid *model)
{
    const int bytes = model->item_bytes;
    return plane->rows == model->rows && plane->columns == model->columns && plane->item_bytes == bytes &&
           plane->column_stride == bytes && !plane->big_endian && (uintptr_t)plane->data % bytes == 0 &&
           plane->row_stride % bytes == 0;
}

const char *yk_deinterlace(const Grid planes[FIELD_PLANES], const Field *field)
{
    const Grid *target = &planes[TARGET_PLANE], *frame = &planes[FRAME];
    const Grid *kept_was = &planes[KEPT_WAS], *other_was = &planes[OTHER_WAS];
    const int bytes = target->item_bytes, depth = field->depth, shift = field->shift;
    for (int i = 0; i < FIELD_PLANES; i++)
        if (!suits(&planes[i], target) || target->rows < 2)
            return "the planes must be alike, with two or more rows of contiguous, aligned, native words";
    if (bytes == 1 ? depth != 8 || shift : bytes != 2 || depth < 1 || shift < 0 || depth > 16 - shift)
        return "a code must be a byte, or lie within a 16-bit word";
    FillRow *fill = loop_for(target);
    if (field->parity == 0) /* the other kept rows are each copied with the missing row above */
        memcpy(target->data, frame->data, (size_t)(target->columns * bytes));
    for (ptrdiff_t y = !field->parity; y < target->rows; y += 2) {
        const Rows rows = {
            {row_at(frame, y - 3), row_at(frame, y - 1), row_at(frame, y + 1), row_at(frame, y + 3)},
            {row_at(kept_was, y - 1), row_at(kept_was, y + 1)},
            {row_at(frame, y - 2), row_at(frame, y), row_at(frame, y + 2)},
            {row_at(other_was, y - 2), row_at(other_was, y), row_at(other_was, y + 2)},
            row_at(target, y + 1),
            {row_at(frame, y + 4), row_at(frame, y + 5), row_at(kept_was, y + 3),
             row_at(other_was, y + (field->second ? 2 : 4)), row_at(target, y + 2), row_at(target, y + 3)},
        };
        fill(row_at(target, y), &rows, target->columns, field);
    }
    return NULL;
}
