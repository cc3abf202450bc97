// cause: low-occupancy
// slow: --global n --local 64
// fixed: --global n --local 256
// use: developing
#include "pair.h"

#define REVERSE(words)                                                                                                 \
    local float t[words];                                                                                              \
    t[L * (words / 256 | 1) % words] = a[I];                                                                           \
    SYNC;                                                                                                              \
    out[I] = t[(get_local_size(0) - 1 - L) * (words / 256 | 1) % words];

KERNEL(slow){REVERSE(11000)}

KERNEL(fixed)
{
    REVERSE(256)
}
