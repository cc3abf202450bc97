// Division, roots, transcendental functions and conversions. One kernel has them all, so that it is built once.
#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Four independent sums of f(x), with x rising by `step`.
#define SUMS(Number, f, stepValue, otherValue)                                                                         \
    {                                                                                                                  \
        const Number step = stepValue, other = otherValue;                                                             \
        Number x0 = start, x1 = start + 1, x2 = start + 2, x3 = start + 3, sum0 = 0, sum1 = 0, sum2 = 0, sum3 = 0;     \
        for (uint loop = 0; loop < loops; ++loop, x0 += step, x1 += step, x2 += step, x3 += step) {                    \
            sum0 += f(x0);                                                                                             \
            sum1 += f(x1);                                                                                             \
            sum2 += f(x2);                                                                                             \
            sum3 += f(x3);                                                                                             \
        }                                                                                                              \
        result = (float)(sum0 + sum1 + sum2 + sum3);                                                                   \
    }                                                                                                                  \
    break;
#define REAL_SUMS(Number, f) SUMS(Number, f, rise, operand)

#define DIVIDE(x) (other / (x))
#define POWER(x) pow(x, other)
#define ROUNDED(x) ((double)(float)(x))

kernel void functions(uint which, uint loops, float rise, float operand, ulong whole, global float* results, float salt)
{
    const uint start = 1 + get_local_id(0) % 4;
    float result = 0;
    // One switch. With several in a row, PoCL 7 is still compiling after a minute.
    switch (which) {
    case 0: REAL_SUMS(float, DIVIDE)
    case 1: REAL_SUMS(float, sqrt)
    case 2: REAL_SUMS(float, exp)
    case 3: REAL_SUMS(float, log)
    case 4: REAL_SUMS(float, sin)
    case 5: REAL_SUMS(float, POWER)
    case 6: REAL_SUMS(float, native_exp)
    case 7: SUMS(uint, DIVIDE, 1, whole >> 32)
    case 8: SUMS(ulong, DIVIDE, 1, whole)
#if DOUBLE
    case 9: REAL_SUMS(double, DIVIDE)
    case 10: REAL_SUMS(double, sqrt)
    case 11: REAL_SUMS(double, exp)
    case 12: REAL_SUMS(double, log)
    case 13: REAL_SUMS(double, sin)
    case 14: REAL_SUMS(double, POWER)
    case 15: REAL_SUMS(double, ROUNDED)
#endif
    }
    results[get_global_id(0)] = result * salt;
}
