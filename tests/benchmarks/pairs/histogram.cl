// cause: atomic-contention
// slow: --global n/16 --local 256
// fixed: --global n/16 --local 256
// use: developing
#include "pair.h"

KERNEL(slow)
{
    for (int j = I; j < n; j += n / 16)
        atomic_inc((global uint*)out + (k[j] & 255));
}

KERNEL(fixed)
{
    local uint bins[256];
    bins[L] = 0;
    SYNC;
    for (int j = I; j < n; j += n / 16)
        atomic_inc(bins + (k[j] & 255));
    SYNC;
    atomic_add((global uint*)out + L, bins[L]);
}
