// cause: divergence
// slow: --global n/4 --local 256
// fixed: --global n/4 --local 256
// use: checking
#include "pair.h"

float spin(float x, int turns)
{
    for (int j = 0; j < turns; ++j)
        x = x * x * 0.7f + 0.2f;
    return x;
}

KERNEL(slow)
{
    out[I] = spin(a[I], k[I] % 16 == 0 ? w / 8 : 4);
}

KERNEL(fixed)
{
    out[I] = spin(a[I], k[I / 256] % 16 == 0 ? w / 8 : 4);
}
