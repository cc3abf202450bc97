// cause: uncoalesced
// slow: --global w,w --local 16x16
// fixed: --global w,w --local 16x16
// use: developing
#include "pair.h"

KERNEL(slow)
{
    out[I * w + J] = a[J * w + I];
}

KERNEL(fixed)
{
    local float tile[16][17];
    tile[M][L] = a[J * w + I];
    SYNC;
    out[(I - L + M) * w + J - M + L] = tile[L][M];
}
