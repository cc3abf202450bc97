// c = a + b, with 6 × intensity multiply-adds on each word of a on the way: 12 × intensity operations for 12 bytes.
// With m = 1 and z = 0 they change nothing, but no compiler can know that.

#pragma OPENCL FP_CONTRACT ON

#define AT(k) ((get_group_id(0) * 6 + k) * get_local_size(0) + get_local_id(0))
#define LOAD(k)                                                                                                        \
    x[k] = a[AT(k)];                                                                                                   \
    y[k] = b[AT(k)];
#define STEP(k) x[k] = x[k] * m + z;
#define ROUND(unused) STEP(0) STEP(1) STEP(2) STEP(3) STEP(4) STEP(5)
#define STORE(k) c[AT(k)] = x[k] + y[k];

kernel void roofline(global const Vector* restrict a, global const Vector* restrict b, global Vector* restrict c,
                     uint intensity, float m, float z)
{
    Vector x[6];
    Vector y[6];
    TIMES_6(LOAD)
    for (uint i = 0; i < intensity; ++i) {
        TIMES_6(ROUND)
    }
    TIMES_6(STORE)
}
