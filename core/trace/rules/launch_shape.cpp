// Long launches whose range leaves most of the device's units or lanes idle.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// Shorter launches are about their overhead, and another rule speaks of that.
constexpr double shortestSeconds = 200e-6;

/// A work-group must divide the range.
bool forcesTinyGroups(const Work& work)
{
    constexpr std::uint64_t mostItems = 1024; // no driver goes beyond that unasked
    constexpr std::uint64_t fewestLanes = 8;
    std::array<std::uint64_t, 3> sides{1, 1, 1};
    for (std::size_t i = 0; i < work.dimensions; ++i) {
        sides[i] = std::clamp<std::uint64_t>(work.global[i], 1, mostItems);
        while (work.global[i] % sides[i] != 0)
            --sides[i];
    }
    // Lanes run along the first dimension, so a group's height does not make up for its width.
    return sides[0] * sides[1] * sides[2] < fewestLanes || (sides[0] < fewestLanes && work.global[0] > mostItems);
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
    if (work.local[0] != 0 && groupSizeOf(work) > (device.isCpu ? 2 : 4))
        return {};
    // Where no better group divides the range, leaving the choice to the driver would not help.
    if (forcesTinyGroups(work))
        return Pattern::AwkwardGlobalSize;
    return work.local[0] != 0 ? std::optional(Pattern::SmallGroups) : std::nullopt;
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
    std::map<std::tuple<Index, Index, Index>, Instances> launches; // by work, device and site
    for (const auto& call : facts.calls())
        if (call.hasCommand() && call.info().action == Action::Launch)
            if (const auto& command = trace.commandOf(call); inSeconds(command.span().length()) > shortestSeconds)
                launches[{command.work, facts.roleOf(command), Index{call.site}}].add(
                    command.call, inSeconds(command.span().length()));

    const auto shared = launches.empty() ? std::vector<double>() : secondsBesideOthers(trace);
    std::map<std::tuple<Index, Index, Pattern>, Habit> places;
    std::vector<double> byWork(trace.works.size());
    for (const auto& [key, all] : launches)
        byWork[std::get<0>(key)] += all.seconds;
    for (const auto& [key, all] : launches) {
        const auto [work, device, site] = key;
        if (const auto pattern =
                faultOf(trace.works[work], trace.devices[device], all.seconds / static_cast<double>(all.count));
            pattern && (pattern != Pattern::NarrowLaunches || 2 * shared[work] < byWork[work])) {
            auto& habit = places[{trace.works[work].kernel, device, *pattern}];
            habit.pattern = *pattern;
            habit.unpriced = Finding::Unpriced::HasNoPrice;
            facts.addLine(habit, all);
        }
    }
    std::erase_if(places, [&](const auto& place) {
        return place.second.all.seconds <= facts.activeSeconds / 4 || !facts.matters(place.second.all.seconds);
    });
    return habitsAmong(places, 1);
}

} // namespace clscope::trace
