// cause: uncoalesced
// slow: --global n/8 --local 256 --sizes 256MiB
// fixed: --global n/8 --local 256 --sizes 256MiB
// use: developing
#include "pair.h"

KERNEL(slow)
{
    out[I] = a[8 * I] * 2;
}

KERNEL(fixed)
{
    out[I] = a[I] * 2;
}
