// cause: uncoalesced
// slow: --global n/256 --local 256
// fixed: --global n/256 --local 256
// use: developing
#include "pair.h"

KERNEL(slow)
{
    float sum = 0;
    for (int j = 0; j < 256; ++j)
        sum += a[I * 256 + j];
    out[I] = sum;
}

KERNEL(fixed)
{
    float sum = 0;
    for (int j = 0; j < 256; ++j)
        sum += a[j * (n / 256) + I];
    out[I] = sum;
}
