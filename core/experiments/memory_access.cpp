// Other ways of reaching memory: with a stride, in local memory, and through images.
#include "experiments/support.h"

#include "model/formatted.h"

namespace clscope {
namespace {

/// Each work-item of the strided and image kernels makes this many accesses.
constexpr std::uint64_t accessesPerItem = 8;

Prepare strided(bool write)
{
    return [=](DeviceBench& bench, const Case& point) {
        const auto stride = static_cast<cl_uint>(point.x);
        const Bytes size = workingSet(bench, point.job, bench.sharesHostMemory() ? 64 * MiB : GiB);
        const auto* reader = bench.kernel("read_strided", "access.cl");
        const auto* writer = bench.kernel("write_strided", "access.cl");
        const std::uint64_t items = size / 4 / stride / accessesPerItem;
        const std::uint64_t local =
            std::min({bench.groupSize(*reader), bench.groupSize(*writer), std::bit_floor(items)});
        const auto range = cl::line(items / local * local, local);
        auto* data = bench.buffer(size)->checkedOnDevice();
        const cl_uint seed = freshSeed();
        auto checksums = checksumsFor(bench, items / local);
        checksums.wordsEach = local * accessesPerItem;
        checksums.expected = [=, words = checksums.wordsEach](std::uint64_t group) {
            return sumOfWords(seed, group * words * stride, words, stride);
        };
        Trial trial{.work = 4.0 * static_cast<double>(range.global[0] * accessesPerItem),
                    .checks = {holds(data, write ? freshSeed() : seed), sumsUp(bench, checksums)},
                    .notes = cacheNotes(bench, size),
                    .metrics = {{"working_set_bytes", size}}};
        reader->with(*data, stride, *checksums.sums, cl_uint{0});
        if (write) {
            trial.timed = launchOf(bench, writer, range, [=] { writer->with(*data, stride, seed, *checksums.salt); });
            trial.after = [=, &bench] { bench.queue().launch(*reader, range); };
        } else {
            trial.timed = launchOf(bench, reader, range, [=] { reader->set(3, *checksums.salt); });
        }
        return trial;
    };
}

Trial localReads(DeviceBench& bench, const Case& point)
{
    const auto width = point.x;
    const auto* kernel = bench.kernel(formatted("read_local_{}", width), "access.cl");
    if (const auto room = bench.properties().number("CL_DEVICE_LOCAL_MEM_SIZE");
        room && kernel->info(bench.device(), CL_KERNEL_LOCAL_MEM_SIZE) > room)
        throw Skipped("the device has too little local memory");
    const std::uint64_t local = bench.groupSize(*kernel, crawls(bench) ? 16 : 256);
    const std::uint64_t groups = std::uint64_t{crawls(bench) ? 1U : 16U} * bench.computeUnits();
    const cl_uint seed = freshSeed();
    auto checksums = checksumsFor(bench, groups);
    const auto launch = [=, &bench](std::uint64_t loops) {
        return launchOf(bench, kernel, cl::line(groups * local, local), [=] {
            kernel->with(seed, static_cast<cl_uint>(loops), cl_uint{0}, *checksums.sums, *checksums.salt);
        });
    };
    const auto loops = calibrate(bench, formatted("local {}", width), 1, 32768,
                                 point.job.preset == Preset::Quick ? 3e-3 : 1e-2, launch);
    checksums.distinct = 1;
    checksums.expected = [=](std::uint64_t) {
        cl_uint sum = 0;
        for (std::uint64_t k = 0; k < 16; ++k)
            sum += sumOfWords(seed, 32 * k * width, local * width);
        return sum * static_cast<cl_uint>(loops);
    };
    return {.work = static_cast<double>(groups * local * loops * 16 * width * 4),
            .checks = {sumsUp(bench, checksums)},
            .timed = launch(loops)};
}

Trial imageReads(DeviceBench& bench, const Case& point)
{
    const auto limit = [&](const char* name) {
        return std::bit_floor(std::max<std::uint64_t>(bench.properties().number(name), 16));
    };
    const std::uint64_t pixels =
        std::bit_floor(workingSet(bench, point.job, bench.sharesHostMemory() ? 32 * MiB : 2 * GiB) / 16);
    const std::uint64_t width =
        std::min(limit("CL_DEVICE_IMAGE2D_MAX_WIDTH"), std::uint64_t{1} << (std::countr_zero(pixels) / 2));
    const std::uint64_t height = std::min(limit("CL_DEVICE_IMAGE2D_MAX_HEIGHT"), pixels / width);
    auto* data = bench.buffer(16 * width * height)->checkedOnDevice();
    bench.pool().reserve(bench, MemoryKind::Device, data->size());
    const cl_image_format format{CL_RGBA, CL_UNSIGNED_INT32};
    const cl_image_desc description{.image_type = CL_MEM_OBJECT_IMAGE2D, .image_width = width, .image_height = height};
    auto* image =
        bench.keep<cl::Mem>(CL_MAKE(clCreateImage, bench.context(), CL_MEM_READ_ONLY, &format, &description, nullptr))
            ->get();

    const cl_uint seed = freshSeed();
    data->write({{0, data->size(), {seed}}});
    const std::size_t origin[3]{};
    const std::size_t region[]{width, height, 1};
    CL_CALL(clEnqueueCopyBufferToImage, bench.queue().get(), data->mem, image, 0, origin, region, 0, nullptr, nullptr);
    bench.queue().finish();

    const std::uint64_t local =
        std::min(bench.groupSize(*bench.kernel("read_tiles", "access.cl")), width * height / accessesPerItem);
    std::vector<std::uint64_t> tileWidths;
    for (const std::uint64_t wanted : {32, 8, 256})
        addOnce(tileWidths, std::clamp(wanted, divideUp(local * accessesPerItem, height), std::min(width, local)));
    const auto shapes = mapped(tileWidths, [&](std::uint64_t tile) {
        return formatted("tiles of {} × {} pixels", tile, local * accessesPerItem / tile);
    });
    auto trial = fastestOf(bench, point, shapes, [=, &bench](std::size_t i) {
        const auto tileWidth = tileWidths[i];
        const auto rows = local * accessesPerItem / tileWidth;
        const auto across = width / tileWidth;
        auto checksums = checksumsFor(bench, across * (height / rows));
        checksums.wordsEach = 4 * tileWidth * rows;
        checksums.expected = [=](std::uint64_t tile) {
            cl_uint sum = 0;
            for (auto row = tile / across * rows; row < (tile / across + 1) * rows; ++row)
                sum += sumOfWords(seed, 4 * (row * width + tile % across * tileWidth), 4 * tileWidth);
            return sum;
        };
        const auto* kernel = &bench.kernel("read_tiles", "access.cl")
                                  ->with(image, std::countr_zero(tileWidth), std::countr_zero(across), *checksums.sums);
        return Trial{.work = static_cast<double>(data->size()),
                     .checks = {sumsUp(bench, checksums)},
                     .timed = launchOf(bench, kernel, cl::line(checksums.distinct * local, local),
                                       [=] { kernel->set(4, *checksums.salt); }),
                     .metrics = {{"working_set_bytes", data->size()}}};
    });
    append(trial.notes, cacheNotes(bench, data->size()));
    return trial;
}

} // namespace

Experiments memoryAccessExperiments()
{
    return {
        {.info = {.id = "memory.stride",
                  .title = "Strided access",
                  .measures = "Reads or writes of one word each, with neighbouring work-items x words apart.",
                  .reading = "The fall from stride 1 is the price of uncoalesced access, as in an array of structures.",
                  .counting = "Only the bytes that the kernel asks for.",
                  .axis = Axis::Count,
                  .axisLabel = "Stride, in words",
                  .parameters = {sizeParameter("The size of the buffer.")}},
         .points = [](DeviceBench&, const Job& job) { return doubling(job, 1, job.preset == Preset::Quick ? 16 : 64); },
         .grows = false,
         .variants = {{{"read", "read", "sum += a[i × stride]"}, strided(false)},
                      {{"write", "write", "a[i × stride] = f(i)"}, strided(true)}}},
        {.info = {.id = "memory.local",
                  .title = "Local memory",
                  .measures = "How fast all work-groups together read their local memory, in vectors of x words.",
                  .reading = "Far above the memory's bandwidth, tiling pays; near it, local memory is only a cache.",
                  .counting = "Bytes read.",
                  .axis = Axis::Count,
                  .axisLabel = "Vector width"},
         .points = [](DeviceBench&, const Job&) { return Points{1, 2, 4}; },
         .grows = false,
         .variants = {{{"read", "read", "sum += tile[i]"}, localReads}}},
        {.info = {.id = "memory.image",
                  .title = "Image reads",
                  .measures = "How fast a kernel reads every pixel of a large 2-D image with four 32-bit channels.",
                  .reading = "Hold it against the memory's read bandwidth to see what the texture path costs or gains.",
                  .counting = "Bytes read.",
                  .axis = Axis::None,
                  .picture = Picture::Bars,
                  .parameters = {sizeParameter("The size of the image."), tuneParameter()}},
         .variants = {{{"read", "read", "read_imageui"}, imageReads, needsImages}}}};
}

} // namespace clscope
