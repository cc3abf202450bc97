// cause: double-precision
// slow: --global n/4 --local 256
// fixed: --global n/4 --local 256
// use: checking
#include "pair.h"

#define WEIGHTS(one)                                                                                                   \
    float sum = 0;                                                                                                     \
    for (int j = 0; j < 12; ++j)                                                                                       \
        sum += exp(-a[I] * j * one) / (b[I] + j * one);                                                                \
    out[I] = sum;

KERNEL(slow){WEIGHTS(0.3)}

KERNEL(fixed)
{
    WEIGHTS(0.3f)
}
