// The test data of core/measure/pattern.h. Every built-in program begins with this.

// Works on a uint or on a vector of them.
#define SCRAMBLE(x) ((x) *= 0x9e3779b1u, (x) = ((x) ^ ((x) >> 15)) * 0x85ebca77u, (x) ^ ((x) >> 13))

uint seed_at(uint seed, ulong index)
{
    return seed + (uint)index + (uint)(index >> 32) * 0x632be5abu;
}

uint pattern_word(uint seed, ulong index)
{
    uint x = seed_at(seed, index);
    return SCRAMBLE(x);
}

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)

#define TIMES_1(step) step(0)
#define TIMES_2(step) TIMES_1(step) step(1)
#define TIMES_4(step) TIMES_2(step) step(2) step(3)
#define TIMES_6(step) TIMES_4(step) step(4) step(5)
#define TIMES_8(step) TIMES_6(step) step(6) step(7)
#define TIMES_12(step) TIMES_8(step) step(8) step(9) step(10) step(11)
#define TIMES_16(step) TIMES_12(step) step(12) step(13) step(14) step(15)

#define LANE_SUM_1(v) (v)
#define LANE_SUM_2(v) ((v).lo + (v).hi)
#define LANE_SUM_4(v) LANE_SUM_2((v).lo + (v).hi)
#define LANE_SUM_8(v) LANE_SUM_4((v).lo + (v).hi)
#define LANE_SUM_16(v) LANE_SUM_8((v).lo + (v).hi)

// Leaves the sum of every work-item's part, plus the salt, in the group's word of `sums`.
#define REPORT_SUM(part)                                                                                               \
    local uint total;                                                                                                  \
    if (get_local_id(0) == 0)                                                                                          \
        total = salt;                                                                                                  \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                                      \
    atomic_add(&total, part);                                                                                          \
    barrier(CLK_LOCAL_MEM_FENCE);                                                                                      \
    if (get_local_id(0) == 0)                                                                                          \
    sums[get_group_id(0)] = total
