// Division, roots, transcendental functions and conversions. One kernel has them all, so that it is built once.
#if DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

// Four independent sums of f(x), with x rising by `step`.
#define SUMS(Number, f)                                                                                                \
    {                                                                                                                  \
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

#define DIVIDE(x) (other / (x))
#define POWER(x) pow(x, other)
#define QUOTIENT(x) (dividend / (x))

kernel void functions(uint which, uint loops, float rise, float operand, ulong whole, global float* results, float salt)
{
    const uint start = 1 + get_local_id(0) % 4;
    float result = 0;
    {
        const float step = rise, other = operand;
        switch (which) {
        case 0: SUMS(float, DIVIDE)
        case 1: SUMS(float, sqrt)
        case 2: SUMS(float, exp)
        case 3: SUMS(float, log)
        case 4: SUMS(float, sin)
        case 5: SUMS(float, POWER)
        case 6: SUMS(float, native_exp)
        }
    }
    {
        const uint step = 1, dividend = whole >> 32;
        switch (which) {
        case 7: SUMS(uint, QUOTIENT)
        }
    }
    {
        const ulong step = 1, dividend = whole;
        switch (which) {
        case 8: SUMS(ulong, QUOTIENT)
        }
    }
#if DOUBLE
    {
        const double step = rise, other = operand;
#define ROUNDED(x) ((double)(float)(x))
        switch (which) {
        case 9: SUMS(double, DIVIDE)
        case 10: SUMS(double, sqrt)
        case 11: SUMS(double, exp)
        case 12: SUMS(double, log)
        case 13: SUMS(double, sin)
        case 14: SUMS(double, POWER)
        case 15: SUMS(double, ROUNDED)
        }
    }
#endif
    results[get_global_id(0)] = result * salt;
}
