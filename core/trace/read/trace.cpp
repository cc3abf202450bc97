#include "trace/read/trace.h"

#include "model/formatted.h"

#include <cmath>

namespace clscope::trace {

const char* nameOf(Direction direction)
{
    return std::array{"upload", "download", "copy"}[static_cast<std::size_t>(direction)];
}

const char* nameOf(Route route)
{
    return std::array{"paged-direct", "pinned-direct", "paged-mapped", "pinned-mapped", "copy-host-ptr",
                      "svm",          "svm-mapped",    "usm",          "device"}[static_cast<std::size_t>(route)];
}

const char* nameOf(TraceStatus status)
{
    return std::array{"complete", "interrupted", "truncated"}[static_cast<std::size_t>(status)];
}

double Work::items() const
{
    double product = 1;
    for (std::size_t i = 0; i < dimensions; ++i)
        product *= static_cast<double>(global[i]);
    return product;
}

std::string Part::name() const
{
    return rank ? formatted("rank {}", *rank) : fileName(file);
}

std::string TracedKernel::label() const
{
    return twin ? formatted("{} (program {})", name, twin) : name;
}

const std::array<Time, 256> ownTimes = [] {
    std::array<Time, 256> all{};
    for (std::size_t i = 1; i < all.size(); ++i)
        all[i] = std::llround(std::exp2(static_cast<double>(i) / 8));
    return all;
}();

std::optional<Time> Trace::sleptBefore(Index call, Time gap) const
{
    const auto work = std::ranges::lower_bound(hostWork, call, {}, &HostWork::call);
    if (work == hostWork.end() || work->call != call)
        return {};
    return std::clamp<Time>((work->within ? work->within : gap) - work->computed, 0, gap);
}

const TracedDevice& Trace::deviceOf(const Command& one) const
{
    return devices[queues[static_cast<std::size_t>(one.queue)].device];
}

std::pair<Index, Index> Trace::callsIn(const Span& span) const
{
    const auto firstFrom = [&](Time time) {
        return static_cast<Index>(
            std::ranges::partition_point(calls, [=](const Call& call) { return call.start < time; }) - calls.begin());
    };
    return {firstFrom(span.from), firstFrom(std::max(span.from, span.to))};
}

std::string Trace::titleOf(const Work& work) const
{
    switch (work.kind) {
    case WorkKind::Kernel: return kernels[work.kernel].label();
    case WorkKind::Replay: return "command buffer";
    case WorkKind::Transfer: return nameOf(work.direction);
    case WorkKind::Fill: return "fill";
    default: return replaced(infoOf(work.function).name, "clEnqueue", "");
    }
}

std::string Trace::detailsOf(const Work& work) const
{
    const auto sides = [&](const auto& sizes) {
        return formatted("{}", fmt::join(sizes.begin(), sizes.begin() + work.dimensions, "×"));
    };
    switch (work.kind) {
    case WorkKind::Kernel: return sides(work.global) + (work.local[0] ? " in groups of " + sides(work.local) : "");
    case WorkKind::Replay: return counted(recordings[work.kernel].kernels.size(), "kernel");
    case WorkKind::Transfer: return formatBytes(work.bytes) + ", " + nameOf(work.route);
    default: return work.bytes ? formatBytes(work.bytes) : "";
    }
}

std::string Trace::launchName(Index call) const
{
    // A capture counts the launches of a name, whatever their programs.
    const auto nameOfKernel = [&](const Call& one) {
        return one.hasCommand() && one.info().action == Action::Launch
                   ? std::string_view(kernels[workOf(commandOf(one)).kernel].name)
                   : std::string_view();
    };
    const auto name = nameOfKernel(calls[call]);
    return name.empty()
               ? ""
               : formatted("{}:{}", name, std::ranges::count(std::span(calls).first(call + 1), name, nameOfKernel));
}

std::string Trace::threadName(Index index) const
{
    const auto& thread = threads[index];
    const auto& process = processes[thread.process];
    const auto own = thread.tid == process.pid ? "main thread" : formatted("thread {}", thread.tid);
    if (processes.size() == 1)
        return own;
    if (parts.size() > 1)
        return parts[process.part].name() + ", " + own;
    return formatted("{} {}, {}", fileName(process.command.empty() ? "" : process.command.front()), process.pid, own);
}

std::string Trace::threadName(const SampledThread& thread) const
{
    return thread.traced != none
               ? threadName(thread.traced)
               : formatted("{}thread {}", parts.size() > 1 ? parts[thread.part].name() + ", " : "", thread.tid);
}

std::string Trace::deviceName(Index device) const
{
    const auto& name = devices[device].name;
    const auto upTo = [&](std::size_t end) {
        return std::ranges::count(std::span(devices).first(end), name, &TracedDevice::name);
    };
    return upTo(devices.size()) > 1 ? formatted("{} #{}", name, upTo(device + 1)) : name;
}

std::string Trace::queueName(Index index) const
{
    return formatted("{}queue {}, {}",
                     parts.size() > 1 ? parts[processes[queues[index].process].part].name() + ", " : "", index + 1,
                     deviceName(queues[index].device));
}

bool isBuilding(const Call& call)
{
    const auto action = call.info().action;
    return action >= Action::CreateProgramFromSource && action <= Action::ProgramInfo;
}

} // namespace clscope::trace
