// Multiply-add chains of the type SCALAR, for each vector width in the bit set WIDTHS.
// Every loop does STEPS multiply-adds, as 6 or 12 independent chains of vectors.

#if HALF
// NVIDIA's compiler does half arithmetic once the extension is switched on, though the driver does not list it.
#ifndef cl_khr_fp16
#define cl_khr_fp16 1
#endif
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#elif DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif
#pragma OPENCL FP_CONTRACT ON

#if FLOATING
// With m = -1 a pair of steps cancels, and each loop's last step adds one more. All values are small whole numbers,
// so the result is exact in any precision and counts the loops.
#define STEP(x, next, addend) x = x * m + addend
#define FROM_UINT(value) (SCALAR)(float)(value)
#define TO_UINT(value) (uint)(float)(value)
#else
// Compilers fold affine integer chains, so each chain is multiplied by the next. Odd values never decay to zero.
#define STEP(x, next, addend) x = PRODUCT(x, next) + addend
#define FROM_UINT(value) (SCALAR)(value)
// Both halves count, or a compiler would do 64-bit chains in 32 bits.
#define TO_UINT(value) (uint)((ulong)(value) ^ ((ulong)(value) >> 32))
#endif

// Always 0. PoCL turns a loop that all work-items share inside out, which takes the chains out of their registers.
#if defined(__x86_64__) || defined(__aarch64__)
#define NOT_UNIFORM (get_local_id(0) >> 16)
#else
#define NOT_UNIFORM 0
#endif

// NVIDIA runs half2 at half its rate if an operand is one scalar twice. The lanes are equal, but no compiler can tell.
#if HALF
#define OPERAND(name, value, width, Vector)                                                                            \
    _Pragma("unroll") for (int lane = 0; lane < width; ++lane) cell.lanes[lane] =                                      \
        value + FROM_UINT(loops >> (16 + lane));                                                                       \
    const Vector name = cell.vector
#else
#define OPERAND(name, value, width, Vector) const SCALAR name = value
#endif

#define ROUND(chains, addend)                                                                                          \
    _Pragma("unroll") for (int c = 0; c < chains; ++c) STEP(x[c], x[(c + 1) % chains], addend);

#define CHAINS(width, Vector, chains)                                                                                  \
    kernel void chains_##width##_##chains(uint seed, uint loops, float multiplier, uint first, uint last,              \
                                          global uint* sums, uint salt)                                                \
    {                                                                                                                  \
        const uint start = seed + 2 * (get_local_id(0) & 3);                                                           \
        union {                                                                                                        \
            Vector vector;                                                                                             \
            SCALAR lanes[width];                                                                                       \
        } cell;                                                                                                        \
        OPERAND(m, (SCALAR)multiplier, width, Vector);                                                                 \
        OPERAND(b, FROM_UINT(first), width, Vector);                                                                   \
        OPERAND(b_last, FROM_UINT(last), width, Vector);                                                               \
        Vector x[chains];                                                                                              \
        _Pragma("unroll") for (int c = 0; c < chains; ++c)                                                             \
        {                                                                                                              \
            _Pragma("unroll") for (int lane = 0; lane < width; ++lane) cell.lanes[lane] =                              \
                FROM_UINT(start + 2 * (c * width + lane));                                                             \
            x[c] = cell.vector;                                                                                        \
        }                                                                                                              \
        _Pragma("unroll 1") for (uint loop = NOT_UNIFORM; loop < loops; ++loop)                                        \
        {                                                                                                              \
            _Pragma("unroll") for (int round = 1; round < STEPS / (width * chains); ++round) ROUND(chains, b)          \
                ROUND(chains, b_last)                                                                                  \
        }                                                                                                              \
        uint sum = 0;                                                                                                  \
        _Pragma("unroll") for (int c = 0; c < chains; ++c)                                                             \
        {                                                                                                              \
            cell.vector = x[c];                                                                                        \
            _Pragma("unroll") for (int lane = 0; lane < width; ++lane) sum += TO_UINT(cell.lanes[lane]);               \
        }                                                                                                              \
        REPORT_SUM(sum);                                                                                               \
    }
#define KERNELS(width, Vector) CHAINS(width, Vector, 6) CHAINS(width, Vector, 12)

#if WIDTHS & 1
// Narrow scalars would be promoted to int, and overflow it.
#define PRODUCT(a, b) 1u * a* b
KERNELS(1, SCALAR)
#undef PRODUCT
#endif
#define PRODUCT(a, b) a* b
#if WIDTHS & 2
KERNELS(2, JOIN(SCALAR, 2))
#endif
#if WIDTHS & 4
KERNELS(4, JOIN(SCALAR, 4))
#endif
#if WIDTHS & 8
KERNELS(8, JOIN(SCALAR, 8))
#endif
#if WIDTHS & 16
KERNELS(16, JOIN(SCALAR, 16))
#endif
