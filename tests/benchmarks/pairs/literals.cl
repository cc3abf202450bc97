// cause: double-precision
// slow: --global n --local 256
// fixed: --global n --local 256
// use: developing
#include "pair.h"

KERNEL(slow)
{
    float x = a[I];
    for (int j = 0; j < 20; ++j)
        x = x * 0.9 + 0.05;
    out[I] = x;
}

KERNEL(fixed)
{
    float x = a[I];
    for (int j = 0; j < 20; ++j)
        x = x * 0.9f + 0.05f;
    out[I] = x;
}
