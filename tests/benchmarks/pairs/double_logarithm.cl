// cause: double-precision
// slow: --global n --local 256
// fixed: --global n --local 256
// use: developing
#include "pair.h"

KERNEL(slow)
{
    out[I] = log(a[I] * 3.0) + sin(b[I] * 0.1) + sqrt(a[I] + 2.0);
}

KERNEL(fixed)
{
    out[I] = log(a[I] * 3.0f) + sin(b[I] * 0.1f) + sqrt(a[I] + 2.0f);
}
