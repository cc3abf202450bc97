// cause: uncoalesced
// slow: --global n/32 --local 128
// fixed: --global n/32 --local 128
// use: checking
#include "pair.h"

KERNEL(slow)
{
    for (int j = 0; j < 32; ++j)
        out[32 * I + j] = a[32 * I + j] + b[32 * I + j];
}

KERNEL(fixed)
{
    for (int j = I; j < n; j += n / 32)
        out[j] = a[j] + b[j];
}
