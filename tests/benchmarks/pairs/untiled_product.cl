// cause: repeated-loads
// slow: --global w,w --local 16x16 --sizes 16MiB
// fixed: --global w,w --local 16x16 --sizes 16MiB
// use: developing
#include "pair.h"

KERNEL(slow)
{
    float sum = 0;
    for (int j = 0; j < w; ++j)
        sum += a[J * w + j] * b[j * w + I];
    out[J * w + I] = sum;
}

KERNEL(fixed)
{
    local float x[16][16], y[16][16];
    float sum = 0;
    for (int t = 0; t < w; t += 16) {
        x[M][L] = a[J * w + t + L];
        y[M][L] = b[(t + M) * w + I];
        SYNC;
        for (int j = 0; j < 16; ++j)
            sum += x[M][j] * y[j][L];
        SYNC;
    }
    out[J * w + I] = sum;
}
