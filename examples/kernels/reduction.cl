// Adds up a buffer. Each work-item takes ITEMS elements, and each work-group folds its items' sums in local memory.
#ifndef ITEMS
#define ITEMS 1
#endif

kernel void reduction(global const uint* values, global uint* total, local uint* partial, int n)
{
    const int item = get_local_id(0);
    const int items = get_local_size(0);
    uint sum = 0;
    for (int k = 0; k < ITEMS; ++k) {
        const int i = (get_group_id(0) * ITEMS + k) * items + item;
        if (i < n)
            sum += values[i];
    }
    partial[item] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int left = items; left > 1; left = (left + 1) / 2) {
        if (item < left / 2)
            partial[item] += partial[left - 1 - item];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    if (item == 0)
        atomic_add(total, partial[0]);
}
