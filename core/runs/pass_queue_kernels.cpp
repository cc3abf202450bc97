// The PassQueue's part in tuning a user's kernel: counting, heats and searches.
#include "runs/pass_queue.h"

#include "kernel/answers/ranking.h"
#include "model/selection.h"

#include <utility>

namespace clscope {

std::optional<PassQueue::Step> PassQueue::nextCounting()
{
    for (std::size_t i = 0; i < m_countings.size() && m_extra.secondsLeft() > 0; ++i) {
        const auto series =
            std::ranges::find_if(m_run.series, [&](const Series& one) { return madeFrom(one, m_run.plan.kernels[i]); });
        if (series == m_run.series.end())
            continue;
        m_counting = i;
        if (m_countings[i].needsTheSignature())
            return Step{librariesOf(*series), request::Inspect{jobOf(*series)}};
        if (auto simulation = m_countings[i].next(m_run))
            return Step{.simulation = std::move(simulation)};
    }
    m_counting.reset();
    return {};
}

void PassQueue::takeSignatures(const std::vector<KernelSignature>& kernels)
{
    m_countings[m_counting.value()].takeSignatures(m_run, kernels);
}

void PassQueue::fold(const explain::Counts& counts)
{
    m_countings[m_counting.value()].take(m_run, counts);
    settleKernels();
}

void PassQueue::settleKernels(bool isTheEnd)
{
    for (const auto& counting : m_countings)
        for (const auto changed : counting.settle(m_run, isTheEnd))
            ++m_states[changed].revision;
}

void PassQueue::conclude()
{
    settleKernels(true);
}

Search* PassQueue::searchOf(std::size_t index)
{
    const auto found = std::ranges::find_if(
        m_searches, [&](const Search& search) { return !search.isOver() && search.concerns(index); });
    return found == m_searches.end() ? nullptr : &*found;
}

void PassQueue::advanceSearches()
{
    for (auto& search : m_searches) {
        bool isReady = !search.isOver();
        for (std::size_t i = 0; i < m_states.size() && isReady; ++i)
            isReady = !search.concerns(i) || m_states[i].over || m_states[i].passes > 0;
        if (!isReady)
            continue;
        const auto start = Clock::now();
        search.advance(m_run);
        search.noteSeconds(secondsSince(start));
        if (!search.isOver())
            addState();
        for (std::size_t i = 0; i < m_states.size() && search.isOver(); ++i) {
            ++m_states[i].revision;
            m_states[i].over |= search.concerns(i) && hasNote(m_run.series[i].notes, note::outpaced);
        }
    }
}

const Heats* PassQueue::heatsOf(std::size_t index) const
{
    const auto found =
        std::ranges::find_if(m_heats, [&](const Heats& heats) { return !heats.areOver() && heats.concerns(index); });
    return found == m_heats.end() ? nullptr : &*found;
}

Heats* PassQueue::heatsOf(std::size_t index)
{
    return const_cast<Heats*>(std::as_const(*this).heatsOf(index));
}

void PassQueue::enterHeat(Heats& heats)
{
    auto& state = m_states[m_current];
    if (const auto x = heats.sizeFor(m_run, m_current, state.heats)) {
        state.todo = {x};
    } else if (!heats.areOver()) {
        ++state.heats;
    } else {
        for (std::size_t i = 0; i < m_states.size(); ++i)
            if (heats.concerns(i))
                leaveHeats(i, heats);
    }
}

void PassQueue::leaveHeats(std::size_t index, const Heats& heats)
{
    auto& state = m_states[index];
    const auto& series = m_run.series[index];
    ++state.revision;
    state.heats = 0;
    state.justRaced = true;
    state.passes = findBy(series.points, &Point::status, Status::Pending) ? 0 : 1; // the final was its first
    state.over |= hasNote(series.notes, note::eliminated);
    state.rivals = std::max<std::size_t>(1, heats.finalists());
    state.timedPasses = state.passes;
    state.passSeconds = heats.passSecondsOf(index);
}

} // namespace clscope
