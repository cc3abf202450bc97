// cause: private-memory
// slow: --global n/8 --local 128
// fixed: --global n/8 --local 128
// use: checking
#include "pair.h"

#define WINDOW(length)                                                                                                 \
    float p[24];                                                                                                       \
    for (int j = 0; j < length; ++j)                                                                                   \
        p[j] = a[I] * j;                                                                                               \
    for (int round = 0; round < 4; ++round)                                                                            \
        for (int j = 1; j < length; ++j)                                                                               \
            p[j] += p[j - 1] * b[I];                                                                                   \
    out[I] = p[length - 1];

KERNEL(slow){WINDOW(min(w, 24))}

KERNEL(fixed)
{
    WINDOW(24)
}
