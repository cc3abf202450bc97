// cause: atomic-contention
// slow: --global n --local 256
// fixed: --global n --local 256
// use: developing
#include "pair.h"

KERNEL(slow)
{
    atomic_inc((global uint*)out + (k[I] & 15));
}

KERNEL(fixed)
{
    local uint bins[16];
    if (L < 16)
        bins[L] = 0;
    SYNC;
    atomic_inc(bins + (k[I] & 15));
    SYNC;
    if (L < 16)
        atomic_add((global uint*)out + L, bins[L]);
}
