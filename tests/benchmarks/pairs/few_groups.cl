// cause: low-occupancy
// slow: --global 2048 --local 256
// fixed: --global 262144 --local 256
// use: developing
#include "pair.h"

KERNEL(slow)
{
    for (int j = I; j < n; j += get_global_size(0))
        out[j] = a[j] * 2;
}

KERNEL(fixed)
{
    for (int j = I; j < n; j += get_global_size(0))
        out[j] = a[j] * 2;
}
