// Loops whose transfers of images and rectangles are needless, or only look so.
#include "habits.h"

namespace habits {
namespace {

cl_mem imageOf(cl_mem buffer)
{
    const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
    cl_image_desc shape{CL_MEM_OBJECT_IMAGE1D_BUFFER, 1024};
    shape.buffer = buffer;
    return clCreateImage(context, CL_MEM_READ_WRITE, &format, &shape, nullptr, nullptr);
}

void launchOnImage(cl_mem data, cl_mem image)
{
    launch(over("kernel void k(global int* a, read_only image2d_t b) { *a += get_image_width(b); }", {data, image}),
           nullptr, 1);
}

void launchOnNewImage(cl_mem data, std::size_t width)
{
    const cl_image_format format{CL_RGBA, CL_SIGNED_INT32};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, width, 1024 / width};
    auto* image =
        clCreateImage(context, CL_MEM_READ_ONLY | CL_MEM_COPY_HOST_PTR, &format, &shape, host.data(), nullptr);
    launchOnImage(data, image);
    clReleaseMemObject(image);
}

/// Columns 4 to 131 of rows 2 to 101, where the host's block and the buffer are both 256 numbers wide.
template <class Enqueue>
void moveRectangle(Enqueue enqueue, cl_mem buffer, std::size_t rowInBuffer = 2)
{
    const std::size_t inBuffer[]{16, rowInBuffer, 0}, onHost[]{16, 2, 0}, region[]{512, 100, 1};
    enqueue(queue, buffer, CL_TRUE, inBuffer, onHost, region, 1024, 0, 1024, 0, host.data(), 0, nullptr, nullptr);
}

/// The first rows of an image of 128 by 128 pixels, from rows that are `pitch` bytes apart.
cl_mem uploadToImage(std::size_t rows, std::size_t pitch = 0)
{
    const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 128, 128};
    static auto* image = clCreateImage(context, CL_MEM_READ_ONLY, &format, &shape, nullptr, nullptr);
    const std::size_t origin[3]{}, region[]{128, rows, 1};
    clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, pitch, 0, host.data(), 0, nullptr, nullptr);
    return image;
}

} // namespace

Scenes scenesOfShapes(cl_mem data, cl_mem table)
{
    return {{"image-of-a-buffer",
             [=](int) {
                 static auto* image = imageOf(table);
                 const cl_int colour[4]{5, 5, 5, 5};
                 const std::size_t origin[3]{}, region[3]{1, 1, 1};
                 upload(table),
                     clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, 0, 0, colour, 0, nullptr, nullptr);
                 launch(adding(data, table));
             }},
            {"copied-image", [=](int) { launchOnNewImage(data, 128); }},
            {"image-in-other-shapes", [=](int i) { launchOnNewImage(data, 8 << i % 4); }},
            {"flag-in-a-rectangle",
             [=](int) {
                 const std::size_t origin[3]{}, region[]{4, 1, 1};
                 host[0] = 0;
                 clEnqueueWriteBufferRect(queue, table, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host.data(), 0,
                                          nullptr, nullptr);
                 launch(
                     over("kernel void k(global int* a, global int* b) { if (++*a == 1000) *b = 1; }", {data, table}),
                     nullptr, 1);
                 clEnqueueReadBufferRect(queue, table, CL_TRUE, origin, origin, region, 0, 0, 0, 0, host.data(), 0,
                                         nullptr, nullptr);
             }},
            {"unread-image",
             [=](int i) { host[0] = 2 * i, uploadToImage(128), ++host[0], launchOnImage(data, uploadToImage(128)); }},
            {"image-with-new-rows",
             [=](int i) { host[0] = 2 * i, uploadToImage(128), ++host[0], launchOnImage(data, uploadToImage(127)); }},
            {"padded-image", [=](int i) { host[128] = i, launchOnImage(data, uploadToImage(128, 1024)); }},
            {"padded-image-that-changes",
             [=](int i) { host[127 * 256 + 127] = i, launchOnImage(data, uploadToImage(128, 1024)); }},
            {"rectangle",
             [=](int i) {
                 host[2 * 256 + 3] = host[2 * 256 + 132] = i, moveRectangle(clEnqueueWriteBufferRect, table),
                                launch(adding(data, table));
             }},
            {"rectangle-that-changes",
             [=](int i) {
                 host[101 * 256 + 131] = i, moveRectangle(clEnqueueWriteBufferRect, table), launch(adding(data, table));
             }},
            {"rectangle-that-moves",
             [=](int i) { moveRectangle(clEnqueueWriteBufferRect, table, i), launch(adding(data, table)); }},
            {"round-trip-of-a-rectangle",
             [=](int) {
                 launch(adding(data, table)), moveRectangle(clEnqueueReadBufferRect, data),
                     moveRectangle(clEnqueueWriteBufferRect, data);
             }},
            {"table-with-a-rectangle-looked-at",
             [=](int) { upload(table), launch(adding(data, table)), moveRectangle(clEnqueueReadBufferRect, table); }}};
}

} // namespace habits
