// cause: uncoalesced
// slow: --global n --local 256
// fixed: --global n --local 256
// use: developing
#include "pair.h"

KERNEL(slow)
{
    out[I] = a[k[I]];
}

KERNEL(fixed)
{
    out[I] = a[I ^ (k[I] & 1)];
}
