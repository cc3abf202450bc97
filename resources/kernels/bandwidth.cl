// Streaming kernels, for vectors of WIDTH words. Each group works through one tile of the buffers, `rounds` times.
// A work-item takes `steps` steps, `advance` vectors long, and at each makes several accesses, `apart` vectors apart.
// `zero` is 0, but no compiler can know that, so none can merge the rounds.

#define Words JOIN(uint, WIDTH)
#define Floats JOIN(float, WIDTH)
#define LANES_4 (uint4)(0, 1, 2, 3)
#define LANES_16 (uint16)(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15)

#if STREAMING && defined(__clang__) && defined(__x86_64__)
#define STORE(value, place) __builtin_nontemporal_store(value, &(place))
#else
#define STORE(value, place) (place) = (value)
#endif

#define SHAPE                                                                                                          \
    uint tiles, uint steps, uint advance, uint apart, uint rounds, uint zero, global uint *restrict sums, uint salt
#define FOR_EACH_STEP(accesses)                                                                                        \
    const size_t tile = get_group_id(0) < tiles ? get_group_id(0) : (uint)get_group_id(0) % tiles;                     \
    const size_t start = tile * get_local_size(0) * steps * accesses + get_local_id(0);                                \
    _Pragma("unroll 1") for (uint round = 0; round < rounds; ++round)                                                  \
        _Pragma("unroll 1") for (size_t at = start + round * zero, step = 0; step < steps; ++step, at += advance)
#define AT(k) (at + k * apart)

Words pattern_vector(uint seed, size_t index)
{
    Words x = seed_at(seed, (ulong)index * WIDTH) + JOIN(LANES_, WIDTH);
    return SCRAMBLE(x);
}

// Where several groups write one tile, the data cannot show that each of them ran.
#define SIGN                                                                                                           \
    if (get_num_groups(0) > tiles && get_local_id(0) == 0)                                                             \
    sums[get_group_id(0)] = salt

#define READ(k) sum += a[AT(k)];
#define WRITE(k) STORE(pattern_vector(seed, AT(k)) + add, a[AT(k)]);
#define LOAD(k) const Words value##k = a[AT(k)];
#define COPY(k) STORE(value##k, b[AT(k)]);
#define COMBINE(k) const Floats value##k = a[AT(k)] + 2.0f * b[AT(k)];
#define PUT(k) STORE(value##k, c[AT(k)]);

#define KERNELS(n)                                                                                                     \
    kernel void read_##n(SHAPE, global const Words* restrict a)                                                        \
    {                                                                                                                  \
        Words sum = 0;                                                                                                 \
        FOR_EACH_STEP(n){TIMES_##n(READ)} REPORT_SUM(JOIN(LANE_SUM_, WIDTH)(sum));                                     \
    }                                                                                                                  \
    kernel void write_##n(SHAPE, global Words* restrict a, uint seed, uint add)                                        \
    {                                                                                                                  \
        FOR_EACH_STEP(n){TIMES_##n(WRITE)} SIGN;                                                                       \
    }                                                                                                                  \
    kernel void copy_##n(SHAPE, global const Words* restrict a, global Words* restrict b)                              \
    {                                                                                                                  \
        FOR_EACH_STEP(n){TIMES_##n(LOAD) TIMES_##n(COPY)} SIGN;                                                        \
    }                                                                                                                  \
    kernel void triad_##n(SHAPE, global const Floats* restrict a, global const Floats* restrict b,                     \
                          global Floats* restrict c)                                                                   \
    {                                                                                                                  \
        FOR_EACH_STEP(n){TIMES_##n(COMBINE) TIMES_##n(PUT)} SIGN;                                                      \
    }

KERNELS(1)
KERNELS(2)
KERNELS(4)
KERNELS(8)
