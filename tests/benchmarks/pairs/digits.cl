// cause: slow-math
// slow: --global n/4 --local 256
// fixed: --global n/4 --local 256
// use: checking
#include "pair.h"

#define DIGITS(base)                                                                                                   \
    ulong x = k[I] * 2654435761ul * 40503ul, sum = 0;                                                                  \
    for (int j = 0; j < 8; ++j, x = x / (base) + (x << 20))                                                            \
        sum += x % (base);                                                                                             \
    out[I] = sum;

KERNEL(slow){DIGITS((ulong)w - 3)}

KERNEL(fixed)
{
    DIGITS(4093)
}
