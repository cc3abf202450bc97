// cause: bank-conflicts
// slow: --global n/32 --local 64
// fixed: --global n/32 --local 64
// use: checking
#include "pair.h"

#define MAXIMA(pad)                                                                                                    \
    local float t[64][32 + pad];                                                                                       \
    for (int j = L; j < 2048; j += 64)                                                                                 \
        t[j / 32][j % 32] = a[(I - L) * 32 + j];                                                                       \
    SYNC;                                                                                                              \
    float most = 0;                                                                                                    \
    for (int round = 0; round < w / 1024; ++round) {                                                                   \
        for (int j = 0; j < 32; ++j)                                                                                   \
            most = fmax(most * 0.999f, t[L][j]);                                                                       \
        SYNC;                                                                                                          \
    }                                                                                                                  \
    out[I] = most;

KERNEL(slow){MAXIMA(0)}

KERNEL(fixed)
{
    MAXIMA(1)
}
