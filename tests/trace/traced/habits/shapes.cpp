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

/// Of 128 by 128 pixels.
cl_mem newImage()
{
    const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 128, 128};
    return clCreateImage(context, CL_MEM_READ_ONLY, &format, &shape, nullptr, nullptr);
}

/// The first rows of an image, from rows that are `pitch` bytes apart.
cl_mem uploadToImage(std::size_t rows, std::size_t pitch = 0)
{
    static auto* image = newImage();
    const std::size_t origin[3]{}, region[]{128, rows, 1};
    clEnqueueWriteImage(queue, image, CL_TRUE, origin, region, pitch, 0, host.data(), 0, nullptr, nullptr);
    return image;
}

/// Two images go to the host without blocking, and after one wait into two others, as a video's planes do.
void relayPlanes(cl_mem data, int round, bool edits, std::size_t pitch = 0)
{
    const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT8};
    const cl_image_desc shape{CL_MEM_OBJECT_IMAGE2D, 32, 32};
    const std::size_t origin[3]{}, region[]{32, 32, 1};
    static std::vector<cl_mem> images;
    while (images.size() < 4)
        images.push_back(clCreateImage(context, CL_MEM_READ_WRITE, &format, &shape, nullptr, nullptr));
    for (std::size_t plane = 0; plane < 2; ++plane) {
        const cl_uint colour[4]{static_cast<cl_uint>(round), static_cast<cl_uint>(plane)};
        clEnqueueFillImage(queue, images[plane], colour, origin, region, 0, nullptr, nullptr);
        clEnqueueReadImage(queue, images[plane], CL_FALSE, origin, region, pitch, 0, &host[2048 * plane], 0, nullptr,
                           &events[plane]);
    }
    clWaitForEvents(2, events);
    for (std::size_t plane = 0; plane < 2; ++plane) {
        clReleaseEvent(events[plane]);
        host[2048 * plane + 77] += edits;
        clEnqueueWriteImage(queue, images[2 + plane], CL_FALSE, origin, region, pitch, 0, &host[2048 * plane], 0,
                            nullptr, nullptr);
        launchOnImage(data, images[2 + plane]);
    }
    clFinish(queue);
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
            {"planes-through-the-host", [=](int i) { relayPlanes(data, i, false); }},
            {"padded-planes-through-the-host", [=](int i) { relayPlanes(data, i, false, 256); }},
            {"padded-planes-edited-on-the-host", [=](int i) { relayPlanes(data, i, true, 256); }},
            {"table-fetched-between-padded-rows",
             [=](int i) {
                 static auto* image = newImage();
                 const std::size_t origin[3]{}, region[]{128, 128, 1};
                 const cl_uint colour[4]{static_cast<cl_uint>(i)};
                 clEnqueueReadBuffer(queue, table, CL_TRUE, 0, 4096, &host[items / 4], 0, nullptr, nullptr);
                 clEnqueueFillImage(queue, image, colour, origin, region, 0, nullptr, nullptr);
                 clEnqueueReadImage(queue, image, CL_TRUE, origin, region, 1024, 0, host.data(), 0, nullptr, nullptr);
             }},
            {"planes-edited-on-the-host", [=](int i) { relayPlanes(data, i, true); }},
            {"table-with-a-rectangle-looked-at",
             [=](int) { upload(table), launch(adding(data, table)), moveRectangle(clEnqueueReadBufferRect, table); }}};
}

} // namespace habits
