// cause: divergence
// slow: --global n/4 --local 256
// fixed: --global n/4 --local 256
// use: developing
#include "pair.h"

float settle(float x, int turns)
{
    for (int j = 0; j < turns; ++j)
        x = x * 0.99f + 0.01f;
    return x;
}

KERNEL(slow)
{
    out[I] = L % 32 == 0 ? settle(a[I], w / 4) : a[I];
}

KERNEL(fixed)
{
    out[I] = I < n / 128 ? settle(a[I], w / 4) : a[I];
}
