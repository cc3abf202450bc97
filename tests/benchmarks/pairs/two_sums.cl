// cause: repeated-loads
// slow: --global n/64 --local 256
// fixed: --global n/64 --local 256
// use: checking
#include "pair.h"

KERNEL(slow)
{
    for (int j = 0; j < w / 16; ++j) {
        out[I] += a[j] * b[I];
        out[I + n / 2] += b[j] * a[I];
    }
}

KERNEL(fixed)
{
    float x = out[I], y = out[I + n / 2];
    for (int j = 0; j < w / 16; ++j) {
        x += a[j] * b[I];
        y += b[j] * a[I];
    }
    out[I] = x;
    out[I + n / 2] = y;
}
