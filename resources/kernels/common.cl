// The small kernels that many experiments share, in one program because every build costs time.

float pattern_float(uint seed, ulong index)
{
    return as_float((pattern_word(seed, index) & 0x83ffffffu) | 0x3c000000u);
}

#define PATTERN_ARGUMENTS uint seed, uint floats, uint seed_b, uint multiply, uint add, float scale
#define EXPECTED(i)                                                                                                    \
    (scale != 0 ? as_uint(pattern_float(seed, i) + scale * pattern_float(seed_b, i))                                   \
     : floats   ? as_uint(pattern_float(seed, i))                                                                      \
                : pattern_word(seed, i) * multiply + add)

kernel void generate(global uint* data, ulong first, ulong count, PATTERN_ARGUMENTS)
{
    const ulong i = first + get_global_id(0);
    if (get_global_id(0) < count)
        data[i] = EXPECTED(i);
}

// Clears verdict[0] if any word is wrong. The last work-item signs verdict[1].
kernel void scan(global const uint* data, ulong first, ulong count, PATTERN_ARGUMENTS, global uint* verdict,
                 uint receipt)
{
    const ulong i = first + get_global_id(0);
    if (get_global_id(0) < count && data[i] != EXPECTED(i))
        verdict[0] = 0;
    if (get_global_id(0) == count - 1)
        verdict[1] = receipt;
}

kernel void spin(global uint* out, uint loops, uint x)
{
    for (uint i = 0; i < loops; ++i)
        x = SCRAMBLE(x);
    *out = x;
}

kernel void count_up(global uint* counter, uint step)
{
    *counter += step;
}

// Reads one word in every `stride`, which makes a driver bring the memory to this device.
kernel void touch(global const uint* data, ulong words, uint stride, global uint* out, uint receipt)
{
    const ulong i = get_global_id(0) * (ulong)stride;
    if (i < words && data[i] == receipt)
        out[2] = receipt;
    if (i == 0) {
        out[0] = receipt;
        out[1] = words ? data[0] : 0;
    }
}

// The multiplier and addend are arguments, so that no compiler can shorten the loop.
kernel void process_frame(global const uint* in, global uint* out, ulong count, uint loops, uint multiply, uint add)
{
    const size_t i = get_global_id(0);
    if (i >= count)
        return;
    uint x = in[i];
    for (uint loop = 0; loop < loops; ++loop)
        x = x * multiply + add;
    out[i] = x;
}

// Links the lines into one cycle: a full-period generator, skipping the values past the last line.
kernel void link_lines(global uint* next, uint lines, uint words_per_line, uint mask, uint multiply, uint add)
{
    const uint line = get_global_id(0);
    if (line >= lines)
        return;
    uint following = line;
    do
        following = (following * multiply + add) & mask;
    while (following >= lines);
    next[line * words_per_line] = following * words_per_line;
}

// Follows the cycle from where the last launch ended, and counts the hops.
kernel void chase(global const uint* next, global uint* position, uint hops)
{
    position[1] += hops;
    uint at = *position;
    for (uint done = 0; done < hops; done += 8)
        at = next[next[next[next[next[next[next[next[at]]]]]]]];
    *position = at;
}
