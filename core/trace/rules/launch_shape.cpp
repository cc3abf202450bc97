// Long launches whose range leaves most of the device's units or lanes idle.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// Shorter launches are about their overhead, and another rule speaks of that.
constexpr double shortestSeconds = 200e-6;

/// A driver must choose a work-group that divides the range. None goes beyond this many items unasked.
double largestGroupFor(const Work& work)
{
    constexpr std::uint64_t mostItems = 1024;
    double group = 1;
    for (std::size_t i = 0; i < work.dimensions; ++i) {
        auto side = std::clamp<std::uint64_t>(work.global[i], 1, mostItems);
        while (work.global[i] % side != 0)
            --side;
        group *= static_cast<double>(side);
    }
    return group;
}

std::optional<Pattern> faultOf(const Work& work, const TracedDevice& device, double seconds)
{
    if (occupancyOf(work, device) <= 0.5)
        return Pattern::NarrowLaunches;
    // A GPU's lanes work in 16s at least. On a CPU, one long work-item to a group is a good plan, and only brief ones
    // suffer.
    const auto units = static_cast<double>(device.computeUnits);
    if (work.items() < 256 * units || (device.isCpu && seconds * units / work.items() >= 100e-9))
        return {};
    if (work.local[0] == 0)
        return largestGroupFor(work) < 8 ? std::optional(Pattern::AwkwardGlobalSize) : std::nullopt;
    return groupSizeOf(work) <= (device.isCpu ? 2 : 4) ? std::optional(Pattern::SmallGroups) : std::nullopt;
}

/// By work: the time in which its launches ran beside another kernel on their device.
std::vector<double> secondsBesideOthers(const Trace& trace)
{
    std::vector<double> seconds(trace.works.size());
    std::vector<const Command*> latest(trace.devices.size());
    for (const auto& command : trace.commands) {
        if (trace.workOf(command).kind != WorkKind::Kernel)
            continue;
        auto& other = latest[trace.deviceIndexOf(command)];
        if (other && other->end > command.start)
            for (const auto* one : {other, &command})
                seconds[one->work] += inSeconds(std::min<Time>(other->end, command.end) - command.start);
        other = !other || command.end > other->end ? &command : other;
    }
    return seconds;
}

} // namespace

Habits launchShape(Facts& facts)
{
    const auto& trace = facts.trace;
    std::map<std::pair<Index, Index>, Instances> launches; // by work and device
    for (const auto& call : facts.calls())
        if (call.hasCommand() && call.info().action == Action::Launch)
            if (const auto& command = trace.commandOf(call); inSeconds(command.span().length()) > shortestSeconds)
                launches[{command.work, facts.roleOf(command)}].add(command.call, inSeconds(command.span().length()));

    const auto shared = launches.empty() ? std::vector<double>() : secondsBesideOthers(trace);
    std::map<std::tuple<Index, Index, Pattern>, Habit> places;
    for (const auto& [key, all] : launches)
        if (const auto pattern = faultOf(trace.works[key.first], trace.devices[key.second],
                                         all.seconds / static_cast<double>(all.count));
            pattern && (pattern != Pattern::NarrowLaunches || 2 * shared[key.first] < all.seconds)) {
            auto& habit = places[{trace.works[key.first].kernel, key.second, *pattern}];
            habit.pattern = *pattern;
            habit.unpriced = Finding::Unpriced::HasNoPrice;
            habit.all = {all.seconds > habit.relatedSeconds ? all.call : habit.all.call, habit.all.count + all.count,
                         habit.all.seconds + all.seconds};
            habit.relatedSeconds = std::max(habit.relatedSeconds, all.seconds);
        }
    std::erase_if(places, [&](const auto& place) {
        return place.second.all.seconds <= facts.activeSeconds / 4 || !facts.matters(place.second.all.seconds);
    });
    return habitsAmong(places, 1);
}

} // namespace clscope::trace
