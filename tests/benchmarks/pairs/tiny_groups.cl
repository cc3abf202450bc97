// cause: low-occupancy
// slow: --global n --local 8
// fixed: --global n --local 256
// use: developing
#include "pair.h"

KERNEL(slow)
{
    out[I] = a[I] + b[I];
}

KERNEL(fixed)
{
    out[I] = a[I] + b[I];
}
