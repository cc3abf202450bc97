// cause: atomic-contention
// slow: --global n/8 --local 512
// fixed: --global n/8 --local 512
// use: checking
#include "pair.h"

KERNEL(slow)
{
    for (int j = I; j < n; j += n / 8)
        atomic_add((global uint*)out + k[j] % 64, (uint)(a[j] * 9));
}

KERNEL(fixed)
{
    local uint sums[64];
    if (L < 64)
        sums[L] = 0;
    SYNC;
    for (int j = I; j < n; j += n / 8)
        atomic_add(sums + k[j] % 64, (uint)(a[j] * 9));
    SYNC;
    if (L < 64)
        atomic_add((global uint*)out + L, sums[L]);
}
