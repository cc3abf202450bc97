// cause: uncoalesced
// slow: --global n/4 --local 256 --sizes 256MiB
// fixed: --global n/4 --local 256 --sizes 256MiB
// use: checking
#include "pair.h"

KERNEL(slow)
{
    out[4 * I + 1] = a[I] * b[I];
}

KERNEL(fixed)
{
    out[I] = a[I] * b[I];
}
