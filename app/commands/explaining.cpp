#include "commands/explaining.h"

#include "kernel/files/files.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "trace/read/late_notes.h"
#include "trace/read/reader.h"
#include "trace/rules/prices.h"
#include "ui/shell/resources.h"

#include <unistd.h>

namespace clscope {
namespace {

/// The one that spent the longest on the kernel.
const trace::TracedDevice& deviceOfKernel(const trace::Trace& trace, const std::string& kernel)
{
    std::vector<trace::Time> times(trace.devices.size());
    for (const auto& command : trace.commands)
        if (const auto& work = trace.workOf(command);
            work.kind == trace::WorkKind::Kernel && trace.kernels[work.kernel].name == kernel)
            times[trace.deviceIndexOf(command)] += command.span().length() + 1;
    if (times.empty())
        throw InputError("The trace does not tell its device.");
    return trace.devices[static_cast<std::size_t>(std::ranges::max_element(times) - times.begin())];
}

explain::Explanation explainedCapture(const trace::Trace& trace, const trace::CapturedKernel& capture,
                                      const Inventory& inventory)
{
    const auto devices = inventory.devices();
    const auto& traced = deviceOfKernel(trace, capture.kernel);
    const auto* device = matchingDevice(devices, traced);
    if (!device)
        throw InputError(traced.name +
                         " is not among the installed drivers' devices. clscope explain --driver adds one.");
    auto setup = openKernel(capture.setup);
    setup.workGroups.clear();
    return explained({.setup = setup, .inventory = inventory, .device = *device});
}

} // namespace

Device deviceToExplainOn(const std::vector<Device>& devices)
{
    const auto* gpu = findBy(
        devices, [](const Device& one) { return one.properties.lists("CL_DEVICE_TYPE", "CL_DEVICE_TYPE_GPU"); }, true);
    return gpu ? *gpu : devices.front();
}

explain::Explanation explained(ExplainRequest request)
{
    request.example = exampleRun();
    std::optional<explain::Explanation> explanation;
    std::optional<std::string> problem;
    Explainer explainer(std::move(request));
    explainer.onExplained = [&](const explain::Explanation& made) { explanation = made; };
    explainer.onRefused = [&](const std::string& why) { problem = why; };
    const bool showsProgress = ::isatty(STDERR_FILENO);
    waitUntil(
        [&] {
            const bool isDone = explanation || problem;
            if (showsProgress)
                std::fprintf(stderr, "\r\033[K%s", isDone ? "" : (explainer.activity() + "…").c_str());
            return isDone;
        },
        [] { throw Interrupted(); });
    if (problem)
        throw InputError(*problem);
    return *explanation;
}

void explainCaptures(const std::string& traceFile, const Whereabouts& where)
{
    const auto trace = trace::readTrace(traceFile);
    std::unique_ptr<Discovery> discovery;
    for (auto capture : trace->captures) {
        if (capture.setup.empty())
            continue;
        try {
            if (!where.plan.host.empty())
                throw InputError(formatted("Its files are on {}. Run this there: clscope explain {}", where.plan.host,
                                           shellQuoted(capture.setup)));
            if (!discovery)
                discovery = where.discover(Discovery::Depth::Devices);
            const auto explanation = explainedCapture(*trace, capture, discovery->inventory());
            capture.explanation = jsonOf(explanation);
            capture.brief = plainText(briefOf(explanation));
            capture.brief.pop_back();
        } catch (const InputError& error) {
            capture.brief = formatted("It is not explained. {}", std::string_view(error.what()).substr(0, 1000));
        }
        addExplanation(traceFile, capture);
    }
}

} // namespace clscope
