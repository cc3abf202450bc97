// cause: repeated-loads
// slow: --global n/16 --local 256
// fixed: --global n/16 --local 256
// use: developing
#include "pair.h"

KERNEL(slow)
{
    for (int j = 0; j < w / 32; ++j)
        out[I] += a[j] * b[I];
}

KERNEL(fixed)
{
    float sum = out[I];
    for (int j = 0; j < w / 32; ++j)
        sum += a[j] * b[I];
    out[I] = sum;
}
