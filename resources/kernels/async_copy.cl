// Each group brings a tile of TILE words into local memory, increments every word in a loop, and copies it back.

void increment(local uint* tile, uint increments)
{
    for (uint round = 0; round < increments; ++round)
        for (size_t i = get_local_id(0); i < TILE; i += get_local_size(0))
            ++tile[i];
}

kernel void async_tiles(global const uint* in, global uint* out, uint increments)
{
    local uint tile[TILE];
    const size_t first = get_group_id(0) * TILE;
    event_t copied = async_work_group_copy(tile, in + first, TILE, 0);
    wait_group_events(1, &copied);
    barrier(CLK_LOCAL_MEM_FENCE);
    increment(tile, increments);
    barrier(CLK_LOCAL_MEM_FENCE);
    copied = async_work_group_copy(out + first, tile, TILE, 0);
    wait_group_events(1, &copied);
}

kernel void plain_tiles(global const uint* in, global uint* out, uint increments)
{
    local uint tile[TILE];
    const size_t first = get_group_id(0) * TILE;
    for (size_t i = get_local_id(0); i < TILE; i += get_local_size(0))
        tile[i] = in[first + i];
    barrier(CLK_LOCAL_MEM_FENCE);
    increment(tile, increments);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t i = get_local_id(0); i < TILE; i += get_local_size(0))
        out[first + i] = tile[i];
}
