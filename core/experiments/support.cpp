#include "experiments/support.h"

#include "model/formatted.h"
#include "opencl/properties.h"

namespace clscope {
namespace {

void needsSvm(const DeviceBench& bench, const char* capability, const char* what)
{
    if (!bench.properties().lists("CL_DEVICE_SVM_CAPABILITIES", capability))
        throw Unsupported(formatted("the device has no {} SVM", what));
}

} // namespace

void needsOpenCl12(DeviceBench& bench)
{
    const auto version = bench.properties().text("CL_DEVICE_VERSION");
    if (cl::reachesVersion(version, "1.0") && !cl::reachesVersion(version, "1.2"))
        throw Unsupported("needs OpenCL 1.2");
}

void needsImages(DeviceBench& bench)
{
    needsOpenCl12(bench);
    if (!bench.properties().flag("CL_DEVICE_IMAGE_SUPPORT"))
        throw Unsupported("the device has no images");
}

void needsCoarseSvm(DeviceBench& bench)
{
    needsSvm(bench, "CL_DEVICE_SVM_COARSE_GRAIN_BUFFER", "coarse-grain");
}

void needsFineSvm(DeviceBench& bench)
{
    needsSvm(bench, "CL_DEVICE_SVM_FINE_GRAIN_BUFFER", "fine-grain buffer");
}

void needsSystemSvm(DeviceBench& bench)
{
    needsSvm(bench, "CL_DEVICE_SVM_FINE_GRAIN_SYSTEM", "fine-grain system");
}

Bytes wholeWords(Bytes size)
{
    if (size < 4)
        throw Skipped("needs at least one 4-byte element");
    return size / 4 * 4;
}

bool isBrief(const Job& job)
{
    return job.preset == Preset::Quick && !job.dense;
}

bool hasDouble(const DeviceBench& bench)
{
    return bench.properties().lists("CL_DEVICE_EXTENSIONS", "cl_khr_fp64");
}

std::string mathOptions(const DeviceBench& bench)
{
    return formatted("-DDOUBLE={:d}", hasDouble(bench));
}

bool hasWideVectors(const DeviceBench& bench)
{
    return bench.properties().number("CL_DEVICE_NATIVE_VECTOR_WIDTH_FLOAT") > 1;
}

cl::Range fillingRange(DeviceBench& bench, const cl::Kernel& kernel)
{
    const bool isCpu = bench.properties().isCpu();
    const auto local = bench.groupSize(kernel, crawls(bench) || isCpu ? 16 : 256);
    return cl::line(local * (crawls(bench) ? 1 : isCpu ? 128 : 8) * bench.computeUnits(), local);
}

Points doubling(const Job& job, std::uint64_t first, std::uint64_t last)
{
    auto points = geometric(std::min(first, last), last, isBrief(job) ? 4 : 2);
    addOnce(points, last);
    return points;
}

Bytes cacheReach(const DeviceBench& bench)
{
    return cacheReach(bench.properties());
}

Bytes uncachedSize(DeviceBench& bench, const Job& job)
{
    // A discrete card needs gigabytes before the start and end of a launch stop showing.
    const Bytes usual = bench.sharesHostMemory() ? 512 * MiB : job.preset == Preset::Quick ? 4 * GiB : 16 * GiB;
    return workingSet(bench, job, std::max(std::bit_ceil(cacheReach(bench)), usual));
}

Notes cacheNotes(const DeviceBench& bench, Bytes size)
{
    return cacheNotes(bench.properties(), size);
}

ParameterInfo tuneParameter()
{
    return {.name = "tune",
            .help =
                "Races a few kernel shapes and measures the winner. With no, every driver runs the same fixed shape.",
            .kind = ParameterKind::Switch,
            .initial = 1,
            .least = 0,
            .most = 1};
}

Trial fastestOf(DeviceBench& bench, const Case& point, const Strings& shapes,
                const std::function<Trial(std::size_t)>& prepare)
{
    std::size_t winner = 0;
    if (point.count("tune")) {
        std::vector<std::function<double()>> candidates;
        for (std::size_t i = 0; i < shapes.size(); ++i)
            candidates.emplace_back([&, i, trial = std::optional<Trial>()]() mutable {
                if (!trial)
                    trial = prepare(i);
                return secondsFor(trial->timed) / trial->work;
            });
        winner = race(bench, formatted("{}/{} {} {}", point.job.experiment, point.job.variant, point.x, join(shapes)),
                      candidates);
    }
    auto trial = prepare(winner);
    trial.notes.push_back(
        {note::shape, formatted("{} shape: {}.", winner == 0 ? "The fixed" : "Fastest", shapes[winner])});
    if (winner != 0)
        trial.reference = [prepare] { return prepare(0); };
    else
        trial.isReference = true;
    return trial;
}

Notes probeHostResidence(DeviceBench& bench)
{
    return bench.sharesHostMemory()
               ? Notes()
               : Notes{{note::hostResident, "On a discrete card this memory lives in the host's, so the figure is that "
                                            "of a memcpy. A kernel then reads it over the link each time."}};
}

void launchInParts(const cl::Queue& queue, const cl::Kernel& kernel, cl::Range range)
{
    // A work-item that misses every cache takes up to 100 ns of a small GPU's time.
    const std::size_t part = roundUp(1 << 20, range.local[0]);
    const std::size_t all = range.global[0];
    for (auto& offset = range.offset[0]; offset < all; offset += part) {
        range.global[0] = std::min(part, all - offset);
        queue.launch(kernel, range);
        queue.flush(); // or the driver may make one job of them
    }
}

void* extensionFunction(const DeviceBench& bench, const char* name)
{
    auto* platform = cl::as<cl_platform_id>(CL_INFO(clGetDeviceInfo, bench.device(), CL_DEVICE_PLATFORM));
    if (void* function = clGetExtensionFunctionAddressForPlatform(platform, name))
        return function;
    throw Unsupported(formatted("the driver has no {}", name));
}

void needsExtension(const DeviceBench& bench, const char* extension)
{
    if (!bench.properties().lists("CL_DEVICE_EXTENSIONS", extension))
        throw Unsupported(formatted("the device has no {}", extension));
}

void enqueueTransfer(const cl::Queue& queue, Direction direction, cl_mem buffer, Bytes offset, Bytes size,
                     std::byte* host)
{
    if (direction == Direction::Upload)
        queue.write(buffer, offset, size, host);
    else
        queue.read(buffer, offset, size, host);
}

void transferMapped(const cl::Queue& queue, Direction direction, cl_mem buffer, Bytes size, std::byte* host,
                    std::uint64_t commands)
{
    const bool upload = direction == Direction::Upload;
    auto* window = queue.map(buffer, upload ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_READ, size);
    for (Bytes at = 0; at < size; at += size / commands)
        std::memcpy((upload ? window : host) + at, (upload ? host : window) + at, size / commands);
    queue.unmap(buffer, window);
}

Check transfers(Direction direction, Memory* host, Memory* device, std::uint64_t commands)
{
    return direction == Direction::Upload ? copies(host, device, commands) : copies(device, host, commands);
}

Touch::Touch(DeviceBench& on, Bytes size, Bytes step)
    : bench(&on), kernel(on.kernel("touch")), out(on.buffer(12)), receipt(on.keep<cl_uint>()),
      range(cl::line(divideUp(size, step), on.groupSize(*kernel, 64)))
{
    kernel->set(1, cl_ulong{size / 4});
    kernel->set(2, static_cast<cl_uint>(step / 4));
    kernel->set(3, *out);
}

void Touch::operator()() const
{
    kernel->set(4, *receipt = freshSeed());
    bench->queue().launch(*kernel, range);
    bench->queue().finish();
}

Check Touch::checkSeeing(const HostMemory* memory) const
{
    return {.verify = [*this, memory](bool) {
        std::array<cl_uint, 2> wanted{*receipt, 0};
        std::memcpy(&wanted[1], memory->data, memory->size() < 4 ? 0 : 4);
        expectBytes(*bench, out, std::as_bytes(std::span(wanted)));
    }};
}

Check Touch::check() const
{
    return {.verify = [*this](bool) { expectBytes(*bench, out, std::as_bytes(std::span(receipt, 1))); }};
}

} // namespace clscope
