// cause: divergence
// slow: --global n/4 --local 128
// fixed: --global n/4 --local 128
// use: checking
#include "pair.h"

float either(bool odd, float x, int turns)
{
    if (odd)
        for (int j = 0; j < turns; ++j)
            x = native_sqrt(x + 1);
    else
        for (int j = 0; j < turns; ++j)
            x = native_exp2(-x);
    return x;
}

KERNEL(slow)
{
    out[I] = either(I & 1, a[I], w / 64);
}

KERNEL(fixed)
{
    out[I] = either(I & 32, a[I], w / 64);
}
