#include "kernel/launch/buffer.h"

#include "kernel/launch/numbers.h"
#include "kernel/launch/pictures.h"
#include "measure/checks.h"
#include "model/formatted.h"
#include "system/files.h"

#include <cmath>

namespace clscope {
namespace {

/// Room for a whole work-group of float16 past either end, and a multiple of any device's alignment.
constexpr Bytes guardSize = 64 * KiB;
constexpr std::array<std::size_t, 3> imageOrigin{};

} // namespace

OwnBuffer::OwnBuffer(DeviceBench& bench, KernelArgument argument, const BufferSetting& setting, const Numbers& problem)
    : BufferContents(std::move(argument), setting, problem, bench.largestAllocation()), m_bench(bench)
{
    if (isImage() && !bench.properties().flag("CL_DEVICE_IMAGE_SUPPORT"))
        throw Unsupported("the device has no images");
    allocate();
    fill({m_initial.get(), m_size}, 0);
    std::string().swap(m_file);
    upload();
    armGuards(false);
}

std::shared_ptr<std::byte> OwnBuffer::hostMemory() const
{
    m_bench.pool().reserve(m_bench, MemoryKind::Paged, m_size);
    return Block(m_bench, MemoryKind::Paged, m_size).address;
}

void OwnBuffer::allocate()
{
    const auto onDevice = [&](Bytes size) {
        m_bench.pool().reserve(m_bench, MemoryKind::Device, size);
        if (!isImage())
            return Block(m_bench, MemoryKind::Device, size).buffer;
        const auto format = parseImageFormat(m_format);
        const cl_image_format codes{format.order.code, format.type.code};
        const cl_image_desc shape{.image_type = imageTypeCode(m_argument.type),
                                  .image_width = m_region[0],
                                  .image_height = m_region[1],
                                  .image_depth = m_region[2],
                                  .image_array_size = m_region.at(imageExtents(m_argument.type) - 1)};
        cl_int status = CL_SUCCESS;
        cl::Mem image(clCreateImage(m_bench.context(), CL_MEM_READ_WRITE, &codes, &shape, nullptr, &status));
        if (status == CL_INVALID_IMAGE_SIZE || status == CL_IMAGE_FORMAT_NOT_SUPPORTED)
            throw Skipped(formatted("the device has no {} image of {}×{}×{} for {}", m_format, m_region[0], m_region[1],
                                    m_region[2], m_argument.name));
        cl::check(status, "clCreateImage");
        return image;
    };
    m_initial = hostMemory();
    if (isImage()) {
        m_inner = onDevice(m_size);
    } else {
        // The kernel gets a sub-buffer between two guards, so that a stray write lands in memory that is ours to
        // inspect.
        m_fenced = onDevice(m_size + 2 * guardSize);
        const cl_buffer_region region{guardSize, m_size};
        m_inner.reset(
            CL_MAKE(clCreateSubBuffer, m_fenced.get(), CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &region));
    }
    if (!m_argument.readOnly)
        m_pristine = onDevice(m_size); // restoring from the device spares the link
    if (!m_argument.readOnly || isImage())
        m_found = hostMemory();
}

void OwnBuffer::widen()
{
    widenFloats(*m_layout, {m_initial.get(), m_size}, m_seed);
    upload();
}

void OwnBuffer::armGuards(bool zeros)
{
    if (isImage())
        return;
    // Numbers of the buffer's own kind: adding one to random bits that are a huge float would change nothing.
    m_guard.assign(guardSize, {});
    if (!zeros)
        drawNumbers(*m_layout, m_guard, m_seed + 1, m_indexLimit);
    for (const Bytes offset : {Bytes{0}, guardSize + m_size})
        m_bench.queue().write(m_fenced.get(), offset, guardSize, m_guard.data());
    m_bench.queue().finish();
}

void OwnBuffer::checkGuards() const
{
    std::vector<std::byte> found(m_guard.size());
    for (const Bytes offset : isImage() ? std::vector<Bytes>() : std::vector{Bytes{0}, guardSize + m_size}) {
        m_bench.queue().read(m_fenced.get(), offset, guardSize, found.data());
        m_bench.queue().finish();
        if (std::memcmp(found.data(), m_guard.data(), guardSize) != 0)
            throw OutOfBounds(formatted("the kernel writes out of bounds, {} of {}, which has {}",
                                        offset ? "past the end" : "before the start", m_argument.name,
                                        counted(m_size / m_argument.size, "element")));
    }
}

void OwnBuffer::spoil() const
{
    if (isImage()) {
        const std::array<cl_uint, 4> colour{0x3e000001, 0x3e000001, 0x3e000001, 0x3e000001};
        CL_CALL(clEnqueueFillImage, m_bench.queue().get(), get(), colour.data(), imageOrigin.data(), m_region.data(), 0,
                nullptr, nullptr);
        return m_bench.queue().finish();
    }
    // Zero is safe as an index. Where the contents are zeros, a small number takes its place.
    const bool zeros = m_filling == Filling::Zero || m_filling == Filling::Sums;
    const std::uint32_t word = !zeros ? 0 : m_argument.floating ? 0x3f3f3f3f : 1;
    // By a kernel, because a driver that loses writes would lose a spoiling write too.
    DeviceBuffer(m_bench, m_size, get()).generate({0, m_size / 4 * 4, {.formula = {.multiply = 0, .add = word}}});
    m_bench.queue().finish();
}

void OwnBuffer::checkUploaded() const
{
    if (!isImage())
        expectBytes(m_bench, m_bench.keep<DeviceBuffer>(m_bench, m_size, get()), {initial(), m_size});
    else if (std::memcmp(fetch(0, m_size), initial(), m_size) != 0)
        throw Mismatch(formatted("the image {} does not hold what was uploaded", m_argument.name));
}

void OwnBuffer::upload() const
{
    auto* target = m_pristine ? m_pristine.get() : get();
    if (isImage())
        CL_CALL(clEnqueueWriteImage, m_bench.queue().get(), target, CL_FALSE, imageOrigin.data(), m_region.data(), 0, 0,
                initial(), 0, nullptr, nullptr);
    else
        m_bench.queue().write(target, 0, m_size, initial());
    m_bench.queue().finish();
}

void OwnBuffer::write(const std::byte* from) const
{
    if (isImage())
        CL_CALL(clEnqueueWriteImage, m_bench.queue().get(), get(), CL_FALSE, imageOrigin.data(), m_region.data(), 0, 0,
                from, 0, nullptr, nullptr);
    else
        m_bench.queue().write(get(), 0, m_size, from);
}

void OwnBuffer::read(std::byte* to) const
{
    if (isImage())
        CL_CALL(clEnqueueReadImage, m_bench.queue().get(), get(), CL_FALSE, imageOrigin.data(), m_region.data(), 0, 0,
                to, 0, nullptr, nullptr);
    else
        m_bench.queue().read(get(), 0, m_size, to);
}

const std::byte* OwnBuffer::fetch(Bytes offset, Bytes size) const
{
    if (isImage())
        read(m_found.get());
    else
        m_bench.queue().read(get(), offset, size, m_found.get() + offset);
    m_bench.queue().finish();
    m_bench.tick();
    return m_found.get() + offset;
}

void OwnBuffer::restore() const
{
    if (m_pristine && isImage())
        CL_CALL(clEnqueueCopyImage, m_bench.queue().get(), m_pristine.get(), get(), imageOrigin.data(),
                imageOrigin.data(), m_region.data(), 0, nullptr, nullptr);
    else if (m_pristine)
        m_bench.queue().copy(m_pristine.get(), get(), m_size);
}

void OwnBuffer::dump(const std::string& stem, bool initially) const
{
    const std::span bytes(initially ? initial() : fetch(0, m_size), m_size);
    saveFile(stem + ".bin", {reinterpret_cast<const char*>(bytes.data()), bytes.size()});
    if (isImage())
        saveFile(stem + ".png", pngOf(bytes, parseImageFormat(m_format), m_region[0]));
}

} // namespace clscope
