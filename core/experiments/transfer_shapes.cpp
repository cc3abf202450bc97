// Transfers of data with a shape: rows out of wider rows, and images.
#include "experiments/support.h"

#include "measure/tuning.h"
#include "model/formatted.h"

#include <cstring>
#include <utility>

namespace clscope {
namespace {

/// Rows within wider ones in host memory, checked as if they lay end to end.
class PitchedMemory : public RemoteMemory {
public:
    PitchedMemory(DeviceBench& bench, Bytes rowWidth, Bytes rowPitch, Bytes rowCount)
        : RemoteMemory(bench, rowWidth * rowCount), width(rowWidth), pitch(rowPitch), rows(rowCount),
          data(bench.paged(rowPitch * rowCount)->data)
    {
    }

    void put(Bytes offset, Bytes size, const void* from) const override
    {
        forEachRow(offset, size, [&](std::byte* row, Bytes at, Bytes length) {
            std::memcpy(row, static_cast<const std::byte*>(from) + at, length);
        });
    }
    void get(Bytes offset, Bytes size, void* to) const override
    {
        forEachRow(offset, size, [&](const std::byte* row, Bytes at, Bytes length) {
            std::memcpy(static_cast<std::byte*>(to) + at, row, length);
        });
    }

    const Bytes width;
    const Bytes pitch;
    const Bytes rows;
    std::byte* const data;

private:
    template <class Visit>
    void forEachRow(Bytes offset, Bytes size, Visit visit) const
    {
        auto* row = data + offset / width * pitch;
        for (Bytes at = 0, column = offset % width; at < size; at += width - std::exchange(column, 0), row += pitch)
            visit(row + column, at, std::min(width - column, size - at));
    }
};

Prepare rectangle(Direction direction, bool byHand)
{
    return [=, up = direction == Direction::Upload](DeviceBench& bench, const Case& point) {
        const Bytes width = point.x;
        const Bytes pitch = point.count("pitch") ? point.count("pitch") : 2 * width;
        if (pitch < width)
            throw Skipped("the rows are wider than the pitch");
        const Bytes wanted = workingSet(bench, point.job, MiB);
        auto* host = bench.keep<PitchedMemory>(bench, width, pitch,
                                               std::clamp<Bytes>(wanted / width, 1, divideUp(256 * MiB, pitch)));
        auto* device = bench.buffer(host->size());
        auto* packed = byHand ? bench.pinned(host->size())->data : nullptr;
        const auto move = [=, &queue = bench.queue()](Stopwatch&) {
            const std::size_t origin[3]{};
            const std::size_t region[]{width, host->rows, 1};
            if (byHand && up)
                host->get(0, host->size(), packed);
            if (byHand)
                enqueueTransfer(queue, direction, device->mem, 0, host->size(), packed);
            else if (up)
                CL_CALL(clEnqueueWriteBufferRect, queue.get(), device->mem, CL_FALSE, origin, origin, region, width, 0,
                        pitch, 0, host->data, 0, nullptr, nullptr);
            else
                CL_CALL(clEnqueueReadBufferRect, queue.get(), device->mem, CL_FALSE, origin, origin, region, width, 0,
                        pitch, 0, host->data, 0, nullptr, nullptr);
            queue.finish();
            if (byHand && !up)
                host->put(0, host->size(), packed);
        };
        return Trial{.work = static_cast<double>(host->size()),
                     .checks = {transfers(direction, host, device)},
                     .timed = move,
                     .metrics = {{"pitch_bytes", pitch}}};
    };
}

struct PixelFormat {
    Bytes size;
    cl_image_format codes;
    const char* name;
};

constexpr PixelFormat pixelFormats[]{{1, {CL_R, CL_UNORM_INT8}, "CL_R, CL_UNORM_INT8"},
                                     {4, {CL_RGBA, CL_UNORM_INT8}, "CL_RGBA, CL_UNORM_INT8"},
                                     {8, {CL_RGBA, CL_UNORM_INT16}, "CL_RGBA, CL_UNORM_INT16"},
                                     {16, {CL_RGBA, CL_FLOAT}, "CL_RGBA, CL_FLOAT"}};

/// A 2-D image, checked as the bytes of its rows end to end.
class ImageMemory : public RemoteMemory {
public:
    ImageMemory(DeviceBench& bench, const PixelFormat& format, Bytes width, Bytes height)
        : RemoteMemory(bench, format.size * width * height), region{width, height, 1}, rowSize(format.size * width)
    {
        bench.pool().reserve(bench, MemoryKind::Device, size());
        const cl_image_desc shape{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
        cl_int status = CL_SUCCESS;
        image.reset(clCreateImage(bench.context(), CL_MEM_READ_WRITE, &format.codes, &shape, nullptr, &status));
        if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED)
            throw Skipped(formatted("the device has no {} images", format.name));
        cl::check(status, "clCreateImage");
    }

    void put(Bytes offset, Bytes size, const void* from) const override
    {
        auto rows = rowsAround(offset, size);
        std::memcpy(&rows[offset % rowSize], from, size);
        move(Direction::Upload, offset / rowSize, rows.size() / rowSize, rows.data());
    }
    void get(Bytes offset, Bytes size, void* to) const override
    {
        std::memcpy(to, &rowsAround(offset, size)[offset % rowSize], size);
    }

    /// Blocks.
    void move(Direction direction, Bytes firstRow, Bytes rows, void* host) const
    {
        const std::size_t origin[]{0, firstRow, 0};
        const std::size_t part[]{region[0], rows, 1};
        if (direction == Direction::Upload)
            CL_CALL(clEnqueueWriteImage, m_bench.queue().get(), image.get(), CL_FALSE, origin, part, 0, 0, host, 0,
                    nullptr, nullptr);
        else
            CL_CALL(clEnqueueReadImage, m_bench.queue().get(), image.get(), CL_FALSE, origin, part, 0, 0, host, 0,
                    nullptr, nullptr);
        m_bench.queue().finish();
    }

    const std::array<std::size_t, 3> region;
    const Bytes rowSize;
    cl::Mem image;

private:
    std::vector<std::byte> rowsAround(Bytes offset, Bytes size) const
    {
        std::vector<std::byte> rows(roundUp(offset % rowSize + size, rowSize));
        move(Direction::Download, offset / rowSize, rows.size() / rowSize, rows.data());
        return rows;
    }
};

enum class ImageRoute { Write, Read, Map, FromBuffer };

void writeThroughMap(const cl::Queue& queue, const ImageMemory& image, const std::byte* from)
{
    const std::size_t origin[3]{};
    std::size_t pitch = 0;
    auto* window = static_cast<std::byte*>(CL_MAKE(clEnqueueMapImage, queue.get(), image.image.get(), CL_TRUE,
                                                   CL_MAP_WRITE_INVALIDATE_REGION, origin, image.region.data(), &pitch,
                                                   nullptr, 0, nullptr, nullptr));
    for (Bytes row = 0; row < image.region[1]; ++row)
        std::memcpy(window + row * pitch, from + row * image.rowSize, image.rowSize);
    queue.unmap(image.image.get(), window);
}

Prepare imageTransfer(ImageRoute route)
{
    return [=](DeviceBench& bench, const Case& point) {
        const auto& format = *findBy(pixelFormats, &PixelFormat::size, point.x);
        const Bytes pixels = std::bit_floor(workingSet(bench, point.job, 4 * MiB) / format.size);
        const auto within = [&](Bytes side, const char* limit) {
            return std::min(side, std::max<Bytes>(16, bench.properties().number(limit)));
        };
        const Bytes width = within(Bytes{1} << (std::countr_zero(pixels) / 2), "CL_DEVICE_IMAGE2D_MAX_WIDTH");
        auto* image =
            bench.keep<ImageMemory>(bench, format, width, within(pixels / width, "CL_DEVICE_IMAGE2D_MAX_HEIGHT"));
        auto* buffer = route == ImageRoute::FromBuffer ? bench.buffer(image->size()) : nullptr;
        auto* host = buffer ? nullptr : bench.pinned(image->size());
        const auto direction = route == ImageRoute::Read ? Direction::Download : Direction::Upload;
        const auto move = [=, &queue = bench.queue()](Stopwatch&) {
            const std::size_t origin[3]{};
            if (buffer)
                CL_CALL(clEnqueueCopyBufferToImage, queue.get(), buffer->mem, image->image.get(), 0, origin,
                        image->region.data(), 0, nullptr, nullptr);
            else if (route == ImageRoute::Map)
                writeThroughMap(queue, *image, host->data);
            else
                return image->move(direction, 0, image->region[1], host->data);
            queue.finish();
        };
        return Trial{
            .work = static_cast<double>(image->size()),
            .checks = {transfers(direction, buffer ? static_cast<Memory*>(buffer) : host, image)},
            .timed = move,
            .notes = {{note::shape, formatted("{} × {} pixels of {}.", width, image->region[1], format.name)}}};
    };
}

} // namespace

Experiments transferShapesExperiments()
{
    const std::string packing = "a memcpy for each row, to or from pinned memory, and ";
    return {
        {.info = {.id = "transfer.rect",
                  .title = "Rectangles",
                  .measures = "Rows of x bytes that lie within wider rows in paged memory, to and from a buffer that "
                              "holds them end to end.",
                  .reading = "Where the curve by hand is the higher, pack rows of that width yourself.",
                  .counting = "The rows' own bytes, once.",
                  .axis = Axis::Offset,
                  .axisLabel = "Row width",
                  .role = role::rectangles,
                  .parameters = {sizeParameter("The bytes of all rows together."),
                                 {.name = "pitch",
                                  .help = "From one row to the next on the host; 0 is twice the width.",
                                  .kind = ParameterKind::Size,
                                  .most = 0x1p24}}},
         .points = [](DeviceBench&, const Job& job) { return geometric(16, 4 * KiB, isBrief(job) ? 16 : 2); },
         .grows = false,
         .variants = {{{"write-rect", "write, rectangle", "clEnqueueWriteBufferRect", "", {trait::baseline}},
                       rectangle(Direction::Upload, false),
                       needsOpenCl12},
                      {{"write-packed", "write, packed by hand", packing + "clEnqueueWriteBuffer", "", {trait::pinned}},
                       rectangle(Direction::Upload, true)},
                      {{"read-rect", "read, rectangle", "clEnqueueReadBufferRect"},
                       rectangle(Direction::Download, false),
                       needsOpenCl12},
                      {{"read-packed", "read, packed by hand", packing + "clEnqueueReadBuffer"},
                       rectangle(Direction::Download, true)}}},
        {.info = {.id = "transfer.image",
                  .title = "Image transfers",
                  .measures = "A 2-D image to and from pinned memory, and from a buffer, in formats of x bytes a "
                              "pixel: one 8-bit channel, and four of 8, 16 and 32 bits.",
                  .reading = "A rate below the buffer's is the price of the image's layout; a buffer and a copy on the "
                             "device may then be faster.",
                  .counting = bytesOnce,
                  .axis = Axis::Count,
                  .axisLabel = "Bytes a pixel",
                  .role = role::images,
                  .listsVariants = true,
                  .parameters = {sizeParameter("The size of the image.")}},
         .points =
             [](DeviceBench&, const Job& job) {
                 return isBrief(job) ? Points{4, 16} : mapped(pixelFormats, &PixelFormat::size);
             },
         .grows = false,
         .variants = {{{"write", "write", "clEnqueueWriteImage", "", {trait::baseline}},
                       imageTransfer(ImageRoute::Write),
                       needsImages},
                      {{"read", "read", "clEnqueueReadImage"}, imageTransfer(ImageRoute::Read), needsImages},
                      {{"map", "map", "clEnqueueMapImage, a memcpy for each row, clEnqueueUnmapMemObject"},
                       imageTransfer(ImageRoute::Map),
                       needsImages},
                      {{"from-buffer", "buffer to image", "clEnqueueCopyBufferToImage"},
                       imageTransfer(ImageRoute::FromBuffer),
                       needsImages}}}};
}

} // namespace clscope
