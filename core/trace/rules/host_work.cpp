// The functions that keep a device waiting. Its edit is a what-if: that work done in half the time.
#include "trace/rules/rule.h"

namespace clscope::trace {
namespace {

/// A thread that waits is taken to wait for whichever other computed within this time.
constexpr Time recently = 12'000'000;

enum Kind { InLoops, Reading, Once, KindCount };

class GapSamples {
public:
    explicit GapSamples(const Facts& facts)
        : m_trace(facts.trace), m_takesPart(facts.graph.takesPart), m_waiting(m_trace.threads.size()),
          m_ends(m_trace.threads.size()), m_bySite(m_trace.sites.size())
    {
        for (const auto& phase : facts.phases)
            if (phase.kind == Phase::Kind::Loop)
                loops = {std::min(loops.from, phase.steady.from), phase.steady.to};
        if (facts.summary.span.length() < std::min(m_trace.duration, m_trace.recorded.length()))
            loops = facts.summary.span;
    }

    void take(const Sample& sample)
    {
        const auto& thread = m_trace.sampledThreads[sample.thread];
        auto& [last, ofAnother] = m_lastComputing[thread.pid];
        const auto* computing = last && last->thread != sample.thread ? last : ofAnother;
        if (sample.state == HostState::Computing)
            std::tie(last, ofAnother) = std::pair(&sample, computing);
        if (thread.traced == none || !m_takesPart[thread.traced] || sample.state > HostState::Waiting)
            return;
        const bool waitsForWork =
            sample.state == HostState::Waiting && computing && sample.time - computing->time < recently;
        auto& own = m_waiting[thread.traced].emplace_back(waitsForWork ? *computing : sample);
        std::tie(own.time, own.length) = std::tie(sample.time, sample.length);
    }

    /// The call ends the gap that its thread's samples lay in.
    void take(const Call& call)
    {
        auto& waiting = m_waiting[static_cast<std::size_t>(call.thread)];
        if (const Time end = std::exchange(m_ends[static_cast<std::size_t>(call.thread)], Time{call.end}))
            m_bySite[call.site][isInLoops(call)].elapsed += std::max<Time>(0, call.start - end);
        for (const auto& sample : waiting) {
            auto& site = m_bySite[call.site][isInLoops(call)];
            site.all += sample.length;
            const auto kind = kindOf(sample, call);
            if (kind == KindCount)
                continue;
            site.times[kind] += sample.length;
            if (sample.deviceIdle) {
                habits[kind].samples[sample.stack] += sample.length;
                habits[kind].all.add(m_trace.indexOf(call), inSeconds(sample.length));
                m_idle[kind].push_back({sample.time - sample.length, sample.time});
            }
        }
        waiting.clear();
    }

    /// Gaps are often shorter than the time between samples, so all those before one line are taken together.
    void halveGapBefore(const Call& call)
    {
        auto& site = m_bySite[call.site][isInLoops(call)];
        for (std::size_t kind = 0; kind < KindCount; ++kind) {
            if (site.times[kind] == 0)
                continue;
            if (site.changes[kind] == none)
                site.changes[kind] = habits[kind].edit.define(
                    {.gapScale = 1 - static_cast<double>(site.times[kind]) /
                                         static_cast<double>(std::max(site.all, site.elapsed)) / 2});
            habits[kind].edit.apply(site.changes[kind], m_trace.indexOf(call));
        }
    }

    /// Several threads may work at once, or wait for the same work. That time passes only once.
    void measureIdleness()
    {
        for (std::size_t kind = 0; kind < KindCount; ++kind)
            habits[kind].relatedSeconds = inSeconds(lengthOfUnion(std::move(m_idle[kind])));
    }

    Span loops{never, 0};
    Habits habits{{Pattern::HostComputes}, {Pattern::HostReads}, {Pattern::HostComputes}};

private:
    struct Gaps {
        Time all = 0;
        Time elapsed = 0; ///< more than the samples show, where other programs took the core
        std::array<Time, KindCount> times{};
        std::array<Index, KindCount> changes{none, none, none};
    };

    bool isInLoops(const Call& call) const { return call.start > loops.from && call.start < loops.to; }

    Kind kindOf(const Sample& sample, const Call& call) const
    {
        if (m_trace.stacks.bindingPart(sample.stack)) // that goes with its commands, and cannot be made faster
            return KindCount;
        if (isInLoops(call))
            return sample.state == HostState::Computing     ? InLoops
                   : sample.state == HostState::InputOutput ? Reading
                                                            : KindCount;
        // Every program loads libraries, or imports them. Only the user's own start-up is a finding.
        const auto& stacks = m_trace.stacks;
        const auto own = stacks.ownPart(sample.stack);
        const bool isOwn = own && (own == leafOf(stacks, sample.stack) ||
                                   (stacks.top(own).module != pythonModule && !stacks.top(own).file.empty()));
        return sample.state == HostState::Computing && isOwn ? Once : KindCount;
    }

    const Trace& m_trace;
    const std::vector<bool>& m_takesPart;
    std::array<std::vector<Span>, KindCount> m_idle; ///< what the samples stand for
    std::vector<std::vector<Sample>> m_waiting;      ///< by thread, since its last call
    std::vector<Time> m_ends;                        ///< of each thread's last call
    /// By process: the last sample that computes, and the last such of another thread than that one's.
    std::map<std::uint32_t, std::pair<const Sample*, const Sample*>> m_lastComputing;
    std::vector<std::array<Gaps, 2>> m_bySite; ///< outside the loops, and in them
};

} // namespace

Habits hostWork(Facts& facts)
{
    const auto samples = samplesIn(facts.trace, facts.summary.span);
    if (samples.empty() || facts.trace.commands.empty())
        return {};
    GapSamples gaps(facts);
    auto sample = samples.begin();
    for (const auto& call : facts.calls()) {
        for (; sample != samples.end() && sample->time < call.start; ++sample)
            if (facts.summary.span.holds(sample->time))
                gaps.take(*sample);
        gaps.take(call);
    }
    for (const auto& call : facts.calls())
        gaps.halveGapBefore(call);
    gaps.measureIdleness();
    if (gaps.habits[Once].relatedSeconds < facts.seconds / 4)
        gaps.habits.pop_back();
    // Fewer samples name a function only by chance.
    std::erase_if(gaps.habits, [](const Habit& one) { return one.all.count < 10; });
    return std::move(gaps.habits);
}

} // namespace clscope::trace
