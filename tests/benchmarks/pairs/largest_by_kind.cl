// cause: atomic-contention
// slow: --global n/32 --local 256
// fixed: --global n/32 --local 256
// use: checking
#include "pair.h"

KERNEL(slow)
{
    for (int j = I; j < n; j += n / 32)
        atomic_max((global uint*)out + k[j] % 4, k[j]);
}

KERNEL(fixed)
{
    local uint most[4];
    if (L < 4)
        most[L] = 0;
    SYNC;
    for (int j = I; j < n; j += n / 32)
        atomic_max(most + k[j] % 4, k[j]);
    SYNC;
    if (L < 4)
        atomic_max((global uint*)out + L, most[L]);
}
