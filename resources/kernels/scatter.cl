// Accesses in which every work-item has a cache line of its own.

// The word of an access. An odd factor visits every line once before any again. Neighbours use different banks.
uint scattered(uint access, uint mask)
{
    return (access * 0x9e3779b1u * 32 + access % 32) & mask;
}

// Each work-item makes four accesses, `loops` times.
#define ACCESS(k) scattered((loop * 4 + k) * (get_global_size(0) + 32) + get_global_id(0), mask)
#define EACH_ACCESS(step)                                                                                              \
    for (uint loop = 0; loop < loops; ++loop) {                                                                        \
        TIMES_4(step)                                                                                                  \
    }

kernel void scatter_load(global const uint* data, uint mask, uint loops, global uint* sums, uint salt)
{
    uint sum = 0;
#define LOAD(k) sum += data[ACCESS(k)];
    EACH_ACCESS(LOAD)
    REPORT_SUM(sum);
}

// A word always gets the same value, whoever writes it.
kernel void scatter_store(global uint* data, uint mask, uint loops, uint value){
#define STORE(k) data[ACCESS(k)] = value + ACCESS(k);
    EACH_ACCESS(STORE)}

kernel void scatter_atomic(global uint* data, uint mask, uint loops, uint value)
{
#define ADD(k) atomic_add(data + ACCESS(k), value);
    EACH_ACCESS(ADD)
}
