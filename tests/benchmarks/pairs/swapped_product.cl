// cause: uncoalesced
// slow: --global w,w --local 16x16 --sizes 4MiB
// fixed: --global w,w --local 16x16 --sizes 4MiB
// use: developing
#include "pair.h"

KERNEL(slow)
{
    float sum = 0;
    for (int j = 0; j < w; ++j)
        sum += a[I * w + j] * b[j * w + J];
    out[I * w + J] = sum;
}

KERNEL(fixed)
{
    float sum = 0;
    for (int j = 0; j < w; ++j)
        sum += a[J * w + j] * b[j * w + I];
    out[J * w + I] = sum;
}
