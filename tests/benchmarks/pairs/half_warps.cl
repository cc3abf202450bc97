// cause: low-occupancy
// slow: --global n/4 --local 16
// fixed: --global n/4 --local 128
// use: checking
#include "pair.h"

#define POLYNOMIAL                                                                                                     \
    float x = a[I], y = b[I];                                                                                          \
    for (int j = 0; j < w / 8; ++j) {                                                                                  \
        x = x * 0.5f + y;                                                                                              \
        y = y * 0.25f + 0.1f;                                                                                          \
    }                                                                                                                  \
    out[I] = x;

KERNEL(slow){POLYNOMIAL}

KERNEL(fixed)
{
    POLYNOMIAL
}
