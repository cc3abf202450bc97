// cause: slow-math
// slow: --global n/4 --local 256
// fixed: --global n/4 --local 256
// use: developing
#include "pair.h"

KERNEL(slow)
{
    float sum = 0;
    for (int j = 1; j <= 32; ++j)
        sum += sin(a[I] * j);
    out[I] = sum;
}

KERNEL(fixed)
{
    float sum = 0;
    for (int j = 1; j <= 32; ++j)
        sum += native_sin(a[I] * j);
    out[I] = sum;
}
