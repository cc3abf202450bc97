// cause: private-memory
// slow: --global n/4 --local 256
// fixed: --global n/4 --local 256
// use: developing
#include "pair.h"

#define TABLE(unroll)                                                                                                  \
    float p[32], sum = 0;                                                                                              \
    _Pragma(unroll) for (int j = 0; j < 32; ++j) p[j] = a[I] + j;                                                      \
    _Pragma(unroll) for (int j = 0; j < 32; ++j) sum += p[j] * p[(j * 5 + 1) & 31];                                    \
    out[I] = sum;

KERNEL(slow){TABLE("nounroll")}

KERNEL(fixed)
{
    TABLE("unroll")
}
