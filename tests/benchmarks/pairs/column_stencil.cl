// cause: uncoalesced
// slow: --global w,w --local 32x8
// fixed: --global w,w --local 32x8
// use: checking
#include "pair.h"

#define STENCIL(x, y)                                                                                                  \
    if (x > 0 && y > 0 && x < w - 1 && y < w - 1) {                                                                    \
        const int at = y * w + x;                                                                                      \
        out[at] = 0.25f * (a[at - 1] + a[at + 1] + a[at - w] + a[at + w]);                                             \
    }

KERNEL(slow){STENCIL(J, I)}

KERNEL(fixed)
{
    STENCIL(I, J)
}
