#include "trace/read/trace.h"

#include "model/formatted.h"

#include <span>

namespace clscope::trace {
namespace {

std::string fileName(const std::string& path)
{
    return path.substr(path.rfind('/') + 1);
}

} // namespace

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

std::string Site::label() const
{
    if (!file.empty())
        return formatted("{}:{}", fileName(file), line);
    if (module.empty())
        return "an unknown place";
    return function.empty() ? fileName(module) : function + " in " + fileName(module);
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
    case WorkKind::Kernel: return kernelNames[work.kernel];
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
    const auto kernelOf = [&](const Call& one) {
        return one.hasCommand() && one.info().action == Action::Launch ? workOf(commands[one.command()]).kernel : none;
    };
    const auto kernel = kernelOf(calls[call]);
    return kernel == none ? ""
                          : formatted("{}:{}", kernelNames[kernel],
                                      std::ranges::count(std::span(calls).first(call + 1), kernel, kernelOf));
}

std::string Trace::threadName(Index index) const
{
    const auto& thread = threads[index];
    const auto& process = processes[thread.process];
    const auto own = thread.tid == process.pid ? "main thread" : formatted("thread {}", thread.tid);
    if (processes.size() == 1)
        return own;
    return formatted("{} {}, {}", fileName(process.command.empty() ? "" : process.command.front()), process.pid, own);
}

std::string Trace::queueName(Index index) const
{
    return formatted("queue {}, {}", index + 1, devices[queues[index].device].name);
}

bool isWait(const Trace& trace, const Call& call)
{
    const auto action = call.info().action;
    return action == Action::Finish || action == Action::WaitForEvents || call.beginsPolling() ||
           (call.hasCommand() && trace.workOf(trace.commands[call.command()]).blocking);
}

Span waitingSpanOf(const Trace& trace, const Call& call)
{
    return {call.start, call.beginsPolling() ? trace.calls[call.lastPoll()].end : call.end};
}

bool isBuilding(const Call& call)
{
    const auto action = call.info().action;
    return action >= Action::CreateProgramFromSource && action <= Action::ProgramInfo;
}

} // namespace clscope::trace
