// cause: low-occupancy
// slow: --global 4096 --local 1024
// fixed: --global 262144 --local 256
// use: checking
#include "pair.h"

#define PARTS                                                                                                          \
    float sum = 0;                                                                                                     \
    for (int j = I; j < n; j += get_global_size(0))                                                                    \
        sum += a[j] * b[j];                                                                                            \
    out[I] = sum;

KERNEL(slow){PARTS}

KERNEL(fixed)
{
    PARTS
}
