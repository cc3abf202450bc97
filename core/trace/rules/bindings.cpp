#include "trace/rules/bindings.h"

#include <cmath>

namespace clscope::trace {
namespace {

struct Sampled {
    Time time = 0;
    double count = 0;
};

/// One line of the user's may have a library do much else with the binding, such as building programs.
using Place = std::tuple<std::string, std::uint64_t, std::string>;

Place placeOf(const Site& site)
{
    return {site.file, site.line, site.via};
}

std::map<Place, Sampled> samplesInBindings(const Trace& trace)
{
    std::unordered_map<Index, Sampled> byStack;
    for (const auto& sample : trace.samples)
        if (auto& one = byStack[sample.stack]; sample.state == HostState::Computing)
            one = {one.time + sample.length, one.count + 1};
    std::map<Place, Sampled> byPlace;
    for (const auto& [stack, sampled] : byStack)
        if (const auto site = trace.stacks.siteOf(trace.stacks.bindingPart(stack));
            sampled.count > 0 && !site.file.empty()) {
            auto& one = byPlace[placeOf(site)];
            one = {one.time + sampled.time, one.count + sampled.count};
        }
    return byPlace;
}

} // namespace

BindingWork::BindingWork(const Trace& trace) : m_trace(trace)
{
    for (const auto& [waiter, made] : trace.awaited)
        if (made != none && !trace.calls[waiter].hasCommand() && trace.calls[made].hasCommand() &&
            trace.calls[made].thread == trace.calls[waiter].thread &&
            trace.workOf(trace.commandOf(trace.calls[made])).blocking && trace.awaitedBy(waiter).size() == 1)
            m_furtherWaits.emplace_back(made, waiter);
    std::ranges::sort(m_furtherWaits);

    const auto byPlace = samplesInBindings(trace);
    if (byPlace.empty())
        return;
    std::vector<double> commands(trace.sites.size());
    for (const auto& command : trace.commands)
        ++commands[trace.calls[command.call].site];
    for (Index site = 0; site < commands.size(); ++site)
        if (const auto found = byPlace.find(placeOf(trace.sites[site])); found != byPlace.end() && commands[site] > 0) {
            const double error = 2 / std::sqrt(found->second.count); // of a count of chance events
            m_perCommand[site] =
                Amount{1, std::max(0.0, 1 - error), 1 + error} * (inSeconds(found->second.time) / commands[site]);
        }
}

void BindingWork::spare(Edit& edit) const
{
    if (m_perCommand.empty() && m_furtherWaits.empty())
        return;
    std::map<std::pair<Index, Likelihood>, Index> changes; // by site
    for (std::size_t i = 0, count = edit.marks().size(); i < count; ++i) {
        const auto [call, number] = edit.marks()[i];
        const auto likelihood = edit.changes()[number].likelihood;
        if (!edit.changes()[number].removes || !m_trace.calls[call].hasCommand())
            continue;
        for (const auto& [made, waiter] :
             std::ranges::equal_range(m_furtherWaits, call, {}, &std::pair<Index, Index>::first))
            edit.remove(waiter);
        if (const auto work = m_perCommand.find(m_trace.calls[call].site); work != m_perCommand.end()) {
            const auto [entry, isNew] = changes.try_emplace({work->first, likelihood});
            if (isNew)
                entry->second = edit.define({.likelihood = likelihood, .hostLess = work->second});
            edit.apply(entry->second, call);
        }
    }
}

} // namespace clscope::trace
