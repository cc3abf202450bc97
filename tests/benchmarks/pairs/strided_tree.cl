// cause: bank-conflicts
// slow: --global n/8 --local 128
// fixed: --global n/8 --local 128
// use: checking
#include "pair.h"

#define SMOOTH(at)                                                                                                     \
    local float t[1024];                                                                                               \
    for (int j = 0; j < 8; ++j)                                                                                        \
        t[j * 128 + L] = a[(I - L) * 8 + j * 128 + L];                                                                 \
    for (int round = 0; round < w / 256; ++round) {                                                                    \
        SYNC;                                                                                                          \
        for (int j = 0; j < 8; ++j)                                                                                    \
            t[at] = t[at] * 0.5f + round;                                                                              \
    }                                                                                                                  \
    SYNC;                                                                                                              \
    out[I] = t[L];

KERNEL(slow){SMOOTH(L * 8 + (j + round) % 8)}

KERNEL(fixed)
{
    SMOOTH((j + round) % 8 * 128 + L)
}
