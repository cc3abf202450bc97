// cause: divergence
// slow: --global n/4 --local 256
// fixed: --global n/4 --local 256
// use: developing
#include "pair.h"

float four(int which, float x, float y, int turns)
{
    if (which == 0)
        for (int j = 0; j < turns; ++j)
            x = x * y + 0.1f;
    else if (which == 1)
        for (int j = 0; j < turns; ++j)
            x = x * x * 0.5f;
    else if (which == 2)
        for (int j = 0; j < turns; ++j)
            x = (x + y) * 0.5f;
    else
        for (int j = 0; j < turns; ++j)
            x = y - x * 0.3f;
    return x;
}

KERNEL(slow)
{
    out[I] = four(I % 4, a[I], b[I], w / 16);
}

KERNEL(fixed)
{
    out[I] = four(I / 32 % 4, a[I], b[I], w / 16);
}
