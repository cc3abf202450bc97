// A five-point average over an image. Each work-item makes ROWS pixels of one column.
#ifndef ROWS
#define ROWS 1
#endif

kernel void stencil(global const float* in, global float* out, int width, int height)
{
    const int x = get_global_id(0);
    for (int k = 0; k < ROWS; ++k) {
        const int y = get_global_id(1) * ROWS + k;
        const int at = y * width + x;
        if (x > 0 && y > 0 && x < width - 1 && y < height - 1)
            out[at] = 0.2f * (in[at] + in[at - 1] + in[at + 1] + in[at - width] + in[at + width]);
    }
}
