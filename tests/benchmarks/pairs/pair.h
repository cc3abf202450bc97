// Every pair has these arguments. Floats lie from 0.5 to 1, whole numbers below n, and n is w × w.
#define KERNEL(name)                                                                                                   \
    kernel void name(global const float* a, global const float* b, global const uint* k, global float* out, int n,     \
                     int w)
#define I ((int)get_global_id(0))
#define J ((int)get_global_id(1))
#define L ((int)get_local_id(0))
#define M ((int)get_local_id(1))
#define SYNC barrier(CLK_LOCAL_MEM_FENCE)
