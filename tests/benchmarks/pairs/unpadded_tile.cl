// cause: bank-conflicts
// slow: --global w,w/4 --local 32x8
// fixed: --global w,w/4 --local 32x8
// use: developing
#include "pair.h"

#define TRANSPOSE(pad)                                                                                                 \
    local float tile[32][32 + pad];                                                                                    \
    const int x = get_group_id(0) * 32, y = get_group_id(1) * 32;                                                      \
    for (int r = 0; r < 32; r += 8)                                                                                    \
        tile[M + r][L] = a[(y + M + r) * w + x + L];                                                                   \
    SYNC;                                                                                                              \
    for (int r = 0; r < 32; r += 8)                                                                                    \
        out[(x + M + r) * w + y + L] = tile[L][M + r];

KERNEL(slow){TRANSPOSE(0)}

KERNEL(fixed)
{
    TRANSPOSE(1)
}
