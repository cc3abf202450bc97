// Migration of a buffer between the host and a device, and between devices.
#include "experiments/probes.h"

#include "model/formatted.h"
#include "opencl/properties.h"

namespace clscope {
namespace {

/// One memory object, and the steps of moving it. Each step blocks.
struct Migration {
    Memory* arrived; ///< the memory, as the side that it goes to sees it
    /// Brings it back, and there rewrites it: with the pattern, or for a probe with anything.
    std::function<void(const Pattern*)> reset;
    std::function<void()> move; ///< none where the first use does the moving
    std::function<void()> use;
    Check used;

    void arrive(bool withUse) const
    {
        if (move)
            move();
        if (withUse || !move)
            use();
    }
};

using MakeMigration = Migration (*)(DeviceBench&, Bytes);

/// Sparse enough that a probe cannot mistake the touching for a move.
constexpr Bytes touchStep = 256 * KiB;

std::function<void()> migration(const cl::Queue& queue, cl_mem buffer, cl_mem_migration_flags flags = 0)
{
    return [=, &queue] {
        queue.migrate(buffer, flags);
        queue.finish();
    };
}

std::function<void(const Pattern*)> rewriteOnDevice(DeviceBench& bench, const DeviceBuffer* buffer)
{
    return [=, &bench](const Pattern* pattern) {
        bench.queue().migrate(buffer->mem);
        if (pattern)
            buffer->generate({0, buffer->size(), *pattern});
        else
            scribble(bench, buffer->mem, buffer->size());
        bench.queue().finish();
    };
}

Migration toHost(DeviceBench& bench, Bytes size)
{
    auto* buffer = bench.freshBuffer(size);
    const auto& queue = bench.queue();
    return {buffer, rewriteOnDevice(bench, buffer), migration(queue, buffer->mem, CL_MIGRATE_MEM_OBJECT_HOST),
            [=, &queue] {
                queue.unmap(buffer->mem, queue.map(buffer->mem, CL_MAP_READ, size));
                queue.finish();
            }};
}

Migration toDevice(DeviceBench& bench, Bytes size)
{
    auto* buffer = bench.freshBuffer(size);
    const auto& queue = bench.queue();
    const Touch touch(bench, *buffer, size, touchStep);
    const auto reset = [=, &queue](const Pattern* pattern) {
        auto* window = queue.map(buffer->mem, CL_MAP_WRITE_INVALIDATE_REGION, size);
        fill({window, size}, 0, pattern ? *pattern : Pattern{freshSeed()});
        queue.unmap(buffer->mem, window);
        migration(queue, buffer->mem, CL_MIGRATE_MEM_OBJECT_HOST)(); // unmapping may have sent it to the device
    };
    return {buffer, reset, migration(queue, buffer->mem), touch, touch.check()};
}

Migration svmToDevice(DeviceBench& bench, Bytes size)
{
    auto* svm = bench.coarseSvm(size);
    const auto& queue = bench.queue();
    const Touch touch(bench, cl::SvmPointer{svm->data}, size, touchStep);
    const auto migrate = [=, &queue](cl_mem_migration_flags flags) {
        const void* address = svm->data;
        const std::size_t length = size;
        CL_CALL(clEnqueueSVMMigrateMem, queue.get(), 1, &address, &length, flags, 0, nullptr, nullptr);
        queue.finish();
    };
    const auto reset = [=, &queue](const Pattern* pattern) {
        queue.svmMap(svm->data, CL_MAP_WRITE_INVALIDATE_REGION, size);
        fill({svm->data, size}, 0, pattern ? *pattern : Pattern{freshSeed()});
        queue.svmUnmap(svm->data);
        migrate(CL_MIGRATE_MEM_OBJECT_HOST);
    };
    return {svm, reset, [=] { migrate(0); }, touch, touch.check()};
}

Migration toPeer(DeviceBench& bench, Bytes size)
{
    auto& peer = *bench.peer;
    auto* buffer = bench.freshBuffer(size);
    peer.pool().reserve(peer, MemoryKind::Device, size);
    const Touch touch(peer, *buffer, size, touchStep);
    return {bench.keep<DeviceBuffer>(peer, size, buffer->mem), rewriteOnDevice(bench, buffer),
            migration(peer.queue(), buffer->mem), touch, touch.check()};
}

template <MakeMigration Explicit>
Migration onFirstUse(DeviceBench& bench, Bytes size)
{
    auto steps = Explicit(bench, size);
    steps.move = nullptr;
    return steps;
}

enum class Behaviour { Moves, Deferred, NoOp };

/// What a route does at the probe's size.
struct Probed {
    Behaviour behaviour;
    double secondsPerByte = 0;
};

const Probed& probeMigration(DeviceBench& bench, MakeMigration arrange, const std::string& name)
{
    return bench.remember(formatted("migration {} to {}", name, fmt::ptr(bench.peer)), [&] {
        bool isExplicit = false;
        double leastPerByte = 0;
        const auto moves = [&](bool withUse) {
            return movesData(bench, [&](Bytes size) {
                const auto steps = arrange(bench, size);
                isExplicit = steps.move != nullptr;
                leastPerByte = 1; // the probe's large size comes last, and is the one that stays
                return [=, &leastPerByte] {
                    steps.reset(nullptr);
                    const double seconds = secondsFor([&](Stopwatch&) { steps.arrive(withUse); });
                    leastPerByte = std::min(leastPerByte, seconds / static_cast<double>(size));
                    return seconds;
                };
            });
        };
        const auto behaviour = moves(false)                ? Behaviour::Moves
                               : isExplicit && moves(true) ? Behaviour::Deferred
                                                           : Behaviour::NoOp;
        return Probed{behaviour, behaviour == Behaviour::NoOp ? 0 : leastPerByte};
    });
}

/// Reading the data back cannot show that a migration happened, for the read would move what it left behind.
/// Only its time can. Noise makes a sample slower, never faster, so one that is far too fast moved nothing.
Check tookItsTime(const double* seconds, Bytes size, const Probed& probed)
{
    constexpr double fasterFromCaches = 16;
    return {.verify = [=](bool) {
        if (const double usual = probed.secondsPerByte * static_cast<double>(size); *seconds < usual / fasterFromCaches)
            throw Mismatch(
                formatted("the migration took {}, where moving {} takes about {}, so it cannot have happened",
                          formatSeconds(*seconds), formatBytes(size), formatSeconds(usual)));
    }};
}

Variant variant(const VariantInfo& info, MakeMigration arrange, std::function<void(DeviceBench&)> needs = needsOpenCl12)
{
    const auto prepare = [=](DeviceBench& bench, const Case& point) {
        const auto probed = probeMigration(bench, arrange, info.name);
        // On NVIDIA, a small buffer with no other beside it takes 40 µs longer, so the curve would depend on what ran
        // before it.
        scribble(bench, bench.freshBuffer(4 * KiB)->mem, 4 * KiB);
        const auto steps = arrange(bench, wholeWords(point.x));
        const bool withUse = !steps.move || probed.behaviour == Behaviour::Deferred;
        auto* pattern = bench.keep<Pattern>();
        auto* seconds = bench.keep<double>();
        return Trial{.work = static_cast<double>(steps.arrived->size()),
                     .checks = {generates(steps.arrived, pattern), withUse ? steps.used : Check(),
                                tookItsTime(seconds, steps.arrived->size(), probed)},
                     .before = [=] { steps.reset(pattern); },
                     .timed =
                         [=](Stopwatch& watch) {
                             steps.arrive(withUse);
                             watch.stop();
                             *seconds = watch.hostSeconds();
                         }};
    };
    const auto probe = [=](DeviceBench& bench) -> Notes {
        const auto behaviour = probeMigration(bench, arrange, info.name).behaviour;
        if (behaviour == Behaviour::NoOp)
            return {{note::noOp, "Nothing moves on this device, so there is a time but no bandwidth."}};
        if (behaviour == Behaviour::Deferred)
            return {{note::deferred,
                     "The call returns at once and the next use pays for the move, so each sample includes that use."}};
        return {};
    };
    return {info, prepare, std::move(needs), probe};
}

void needsSvmMigration(DeviceBench& bench)
{
    needsCoarseSvm(bench);
    if (!cl::reachesVersion(bench.properties().text("CL_DEVICE_VERSION"), "2.1"))
        throw Unsupported("clEnqueueSVMMigrateMem needs OpenCL 2.1");
}

} // namespace

Experiments migrateExperiments()
{
    return {
        {.info =
             {.id = "migrate.host",
              .title = "Migration to and from the host",
              .measures =
                  "Moving a whole buffer between host and device, after its data changed on the side that it leaves.",
              .reading =
                  "Hold it against the transfers, which are often much faster; where memory is shared, it is a no-op.",
              .counting = bytesOnce,
              .role = role::migration,
              .method = 2},
         .variants = {variant({"to-host", "to the host", "clEnqueueMigrateMemObjects with CL_MIGRATE_MEM_OBJECT_HOST"},
                              toHost),
                      variant({"to-device", "to the device", "clEnqueueMigrateMemObjects"}, toDevice),
                      variant({"implicit", "on first use", "a kernel uses a buffer that is on the host"},
                              onFirstUse<toDevice>),
                      variant({"svm", "SVM to the device", "clEnqueueSVMMigrateMem"}, svmToDevice, needsSvmMigration)}},
        {.info = {.id = "migrate.peer",
                  .title = "Migration between devices",
                  .measures =
                      "Moving one buffer to another device of its context, after it was brought back and rewritten.",
                  .reading = "A rate near half the host link's means that the driver goes through the host.",
                  .counting = bytesOnce,
                  .picture = Picture::Matrix,
                  .pairs = true},
         .variants = {
             variant({"explicit", "explicit", "clEnqueueMigrateMemObjects on the destination's queue"}, toPeer),
             variant({"implicit", "on first use", "a kernel on the destination uses the buffer"},
                     onFirstUse<toPeer>)}}};
}

} // namespace clscope
