// Strided, local-memory and image reads.

// Neighbouring work-items are `stride` words apart. Each makes eight accesses.
#define PLACE(k) (((get_group_id(0) * 8 + k) * get_local_size(0) + get_local_id(0)) * stride)

kernel void read_strided(global const uint* data, uint stride, global uint* sums, uint salt)
{
    uint sum = 0;
#define READ(k) sum += data[PLACE(k)];
    TIMES_8(READ)
    REPORT_SUM(sum);
}

// The salt goes into each group's first word, where read_strided finds it.
kernel void write_strided(global uint* data, uint stride, uint seed, uint salt){
#define WRITE(k) data[PLACE(k)] = pattern_word(seed, PLACE(k)) + (k == 0 && get_local_id(0) == 0 ? salt : 0);
    TIMES_8(WRITE)}

// Each work-item reads 16 vectors, 32 apart, `loops` times. `zero` keeps the reads inside the loop.
#define LOCAL_VECTORS (256 + 15 * 32)
#define READ_LOCAL(k) sum += from[32 * k];
#define LOCAL_KERNEL(width, Words)                                                                                     \
    kernel void read_local_##width(uint seed, uint loops, uint zero, global uint* sums, uint salt)                     \
    {                                                                                                                  \
        local Words tile[LOCAL_VECTORS];                                                                               \
        for (uint i = get_local_id(0); i < LOCAL_VECTORS * width; i += get_local_size(0))                              \
            ((local uint*)tile)[i] = pattern_word(seed, i);                                                            \
        barrier(CLK_LOCAL_MEM_FENCE);                                                                                  \
        Words sum = 0;                                                                                                 \
        local const Words* from = tile + get_local_id(0);                                                              \
        for (uint loop = 0; loop < loops; ++loop, from += zero) {                                                      \
            TIMES_16(READ_LOCAL)                                                                                       \
        }                                                                                                              \
        REPORT_SUM(LANE_SUM_##width(sum));                                                                             \
    }

LOCAL_KERNEL(1, uint) LOCAL_KERNEL(2, uint2) LOCAL_KERNEL(4, uint4)

#ifdef __IMAGE_SUPPORT__
    // A group reads a tile that is 2^width_bits pixels wide. There are 2^across_bits tiles in a row.
    kernel void read_tiles(read_only image2d_t image, uint width_bits, uint across_bits, global uint* sums, uint salt)
{
    const sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
    const uint group = get_group_id(0);
    const uint item = get_local_id(0);
    const uint rows = get_local_size(0) >> width_bits;
    const int x = ((group & ((1u << across_bits) - 1)) << width_bits) + (item & ((1u << width_bits) - 1));
    const int y = (group >> across_bits) * 8 * rows + (item >> width_bits);
    uint4 sum = 0;
#define READ_PIXEL(k) sum += read_imageui(image, nearest, (int2)(x, y + k * rows));
    TIMES_8(READ_PIXEL)
    REPORT_SUM(LANE_SUM_4(sum));
}
#endif

// Each 2^shift neighbouring work-items add to one counter, `loops` times each.
kernel void add_global(global uint* counters, uint shift, uint loops, uint step)
{
    for (uint loop = 0; loop < loops; ++loop)
        atomic_add(counters + (get_global_id(0) >> shift), step);
}

kernel void add_local(global uint* counters, uint shift, uint loops, uint step)
{
    local uint shared[256];
    shared[get_local_id(0)] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint loop = 0; loop < loops; ++loop)
        atomic_add(shared + (get_local_id(0) >> shift), step);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) % (1u << shift) == 0)
        counters[get_global_id(0) >> shift] = shared[get_local_id(0) >> shift];
}
