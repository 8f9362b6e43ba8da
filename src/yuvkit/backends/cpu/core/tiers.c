/* Which tiers this processor runs. */
#include "kernels.h"

const Kernels *yk_tier = &yk_portable;
size_t yk_stream_bytes = 4 << 20;

const Kernels *const *yk_tiers(void)
{
    static const Kernels *const plain[] = {&yk_portable, NULL};
    return plain;
}
