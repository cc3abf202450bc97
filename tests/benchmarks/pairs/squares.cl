// cause: slow-math
// slow: --global n --local 256
// fixed: --global n --local 256
// use: developing
#include "pair.h"

KERNEL(slow)
{
    out[I] = pow(a[I], 2.0f) + pow(b[I], 3.0f) + pow(a[I] + b[I], 2.0f);
}

KERNEL(fixed)
{
    const float x = a[I], y = b[I];
    out[I] = x * x + y * y * y + (x + y) * (x + y);
}
