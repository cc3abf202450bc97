// cause: slow-math
// slow: --global n --local 256
// fixed: --global n --local 256
// use: checking
#include "pair.h"

KERNEL(slow)
{
    out[I] = pow(a[I], 2.2f) + pow(b[I], 0.45f);
}

KERNEL(fixed)
{
    out[I] = native_powr(a[I], 2.2f) + native_powr(b[I], 0.45f);
}
