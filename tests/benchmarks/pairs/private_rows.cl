// cause: bank-conflicts
// slow: --global n/4 --local 128
// fixed: --global n/4 --local 128
// use: developing
#include "pair.h"

#define MIX(at)                                                                                                        \
    local float t[128 * 16];                                                                                           \
    for (int j = 0; j < 16; ++j)                                                                                       \
        t[at(j)] = a[I] + j;                                                                                           \
    float sum = 0;                                                                                                     \
    for (int j = 0; j < 64; ++j)                                                                                       \
        sum += t[at((j * 7 + n) & 15)] * j;                                                                            \
    out[I] = sum;
#define BY_ROW(j) (L * 16 + (j))
#define BY_COLUMN(j) ((j) * 128 + L)

KERNEL(slow){MIX(BY_ROW)}

KERNEL(fixed)
{
    MIX(BY_COLUMN)
}
