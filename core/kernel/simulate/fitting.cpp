#include "kernel/simulate/fitting.h"

#include "kernel/counts/traffic.h"
#include "kernel/launch/sizing.h"
#include "kernel/setup/grid.h"
#include "model/formatted.h"

#include <bit>
#include <cmath>

namespace clscope::simulate {
namespace {

using namespace explain;

/// Room for any work-group and tile, and no square, so that a width is not taken for a height.
constexpr Bytes elementsOfATrial = 128 * 256;
constexpr double effortOfATrial = 0.04;
constexpr std::size_t mostTrials = 48;
constexpr double longestFit = 4;

/// Only its fitted settings are used.
using Change = Counts;

class Fitter {
public:
    Fitter(const Simulation& simulation, const std::function<Counts(const Simulation&)>& count)
        : m_simulation(simulation), m_setup(simulation.setup), m_kernel(simulation.kernel), m_count(count),
          m_grid(gridOf(m_setup, m_kernel)), m_first(count(simulation))
    {
    }

    Counts fit()
    {
        const auto doubt = doubtAbout(m_setup, m_kernel, m_first);
        if (!doubt)
            return m_first.problem.empty() ? withSmallerWindows() : m_first;
        auto changes = otherNumbers(1);
        append(changes, otherRanges(*doubt));
        if (doubt->kind == Doubt::Kind::OutOfBounds)
            changes.push_back(largerBuffers());
        append(changes, otherNumbers(2));
        append(changes, otherNumbers(3));
        for (auto& change : changes)
            if (cleanCountsOf(change)) {
                change.notes = {split(doubt->text, '.').front()};
                return change;
            }
        return {};
    }

private:
    std::optional<Counts> cleanCountsOf(const Change& change)
    {
        auto trial = m_simulation;
        if (adoptFit(trial.setup, change).empty() || ++m_trials > mostTrials || secondsSince(m_start) > longestFit)
            return {};
        auto counts = m_count(trial);
        // Loops that are cut short hide what is touched, and a better guess would not lengthen them.
        return counts.problem.empty() && (m_first.loopsWereCut || !counts.loopsWereCut) &&
                       !doubtAbout(m_setup, m_kernel, counts)
                   ? std::optional(counts)
                   : std::nullopt;
    }

    /// A name that plainly says what it is keeps its value, or a kernel's own fault would be fitted away.
    std::vector<const KernelArgument*> looseNumbers() const
    {
        static const Strings plain{"n",     "w",    "h",    "d",     "width",  "height",
                                   "depth", "rows", "cols", "count", "length", "len"};
        std::vector<const KernelArgument*> loose;
        for (const auto& argument : m_kernel.arguments)
            if (isInteger(argument) && argument.size >= 4 && !givenFor(m_setup.arguments, m_kernel, argument) &&
                !contains(plain, lowered(argument.name)))
                loose.push_back(&argument);
        return loose;
    }

    /// Every way to give so many of them another value.
    std::vector<Change> otherNumbers(std::size_t count, std::size_t from = 0) const
    {
        if (count == 0)
            return {Change()};
        const auto values = m_grid.sides == 1   ? Strings{"1", "n"}
                            : m_grid.sides == 2 ? Strings{"1", "w", "h"}
                                                : Strings{"1", "w", "h", "d"};
        const auto loose = looseNumbers();
        std::vector<Change> changes;
        for (auto i = from; i < loose.size() && changes.size() < mostTrials; ++i)
            for (const auto& value : values)
                if (value != settingOf(m_setup, m_kernel, *loose[i]))
                    for (auto& change : otherNumbers(count - 1, i + 1)) {
                        change.fittedArguments.insert(change.fittedArguments.begin(), loose[i]->name + "=" + value);
                        changes.push_back(change);
                    }
        return changes;
    }

    /// Each work-item may take several elements, or one work-group all of them.
    std::vector<Change> otherRanges(const Doubt& doubt) const
    {
        if (m_setup.global != defaultGlobal(m_setup, m_kernel) || doubt.kind == Doubt::Kind::Untouched)
            return {};
        if (doubt.kind == Doubt::Kind::RepeatedWork)
            return m_grid.launched == 1 ? std::vector{Change{.fittedGlobal = "local"}} : std::vector<Change>();
        double each = doubt.kind == Doubt::Kind::IdleItems ? 1 / m_first.busyShare : 1;
        for (const auto& use : m_first.buffers)
            each = std::max(each, static_cast<double>(use.reach) / static_cast<double>(use.size));
        const auto power = static_cast<int>(std::round(std::log2(each)));
        const auto sides = split(m_setup.global, ',');
        std::vector<Change> changes;
        // Three colours for each work-item are no such case, and no work-group would divide a third.
        if (doubt.kind == Doubt::Kind::OutOfBounds && std::abs(std::log2(each) - power) > 0.1)
            return {};
        for (int first = power; first >= (sides.size() > 1 ? 0 : power); --first) {
            auto divided = sides;
            for (std::size_t i = 0; i < std::min<std::size_t>(2, sides.size()); ++i)
                if (const int halvings = i == 0 ? first : power - first; halvings > 0)
                    divided[i] += formatted("/{}", std::ldexp(1, halvings));
            if (divided != sides)
                changes.push_back({.fittedGlobal = join(divided, ",")});
        }
        return changes;
    }

    /// A write just past the end is more likely the kernel's fault than the buffer's.
    Change largerBuffers() const
    {
        const auto problem = sizeOfProblem(m_setup, m_kernel, m_first.size);
        const double n = problem.at("n");
        const auto traffic = trafficOf(m_first);
        Change change;
        for (const auto& use : m_first.buffers) {
            const auto* argument = findBy(m_kernel.arguments, &KernelArgument::name, use.name);
            if (!argument || use.reach <= use.size || !hasGuessedCount(m_setup, m_kernel, *argument))
                continue;
            const double needed = std::ceil(static_cast<double>(use.reach) / static_cast<double>(argument->size));
            const double times = std::ceil(needed / n - 0.125);
            const bool isWritten = findBy(traffic, &BufferTraffic::name, use.name)->written > 0;
            if (times > 16 || (times < 2 && !m_simulation.allowsHalos) ||
                (isWritten && (times < 2 || 8 * use.first > use.size)))
                return {};
            const double rest = needed - times * n;
            const auto filling = settingOf(m_setup, m_kernel, *argument);
            change.fittedArguments.push_back(formatted("{}={}[{}n{}]", use.name, filling.substr(0, filling.find('[')),
                                                       times > 1 ? formatted("{}*", times) : "",
                                                       rest <= 0 ? ""
                                                       : m_grid.sides > 1
                                                           ? formatted("+{}*w", std::ceil(rest / problem.at("w")))
                                                           : formatted("+{}", rest)));
        }
        return change;
    }

    /// In a grid, a number that was taken for a side may be a radius: with 1, as much is touched for far less work.
    Change withSmallerWindows()
    {
        const auto sum = [](const auto& all, auto member) {
            double total = 0;
            for (const auto& one : all)
                total += one.*member;
            return total;
        };
        Change kept;
        for (const auto* argument : m_grid.sides > 1 ? looseNumbers() : std::vector<const KernelArgument*>()) {
            if (!contains(Strings{"n", "w", "h", "d"}, settingOf(m_setup, m_kernel, *argument)))
                continue;
            auto change = kept;
            change.fittedArguments.push_back(argument->name + "=1");
            change.notes = {"does the work of a window as large as the whole grid"};
            if (const auto counts = cleanCountsOf(change);
                counts && bytesMoved(*counts) > 0.9 * bytesMoved(m_first) &&
                4 * sum(counts->accesses, &Access::bytes) < sum(m_first.accesses, &Access::bytes))
                std::tie(kept, m_first) = std::tie(change, *counts);
        }
        return kept;
    }

    const Simulation& m_simulation;
    const KernelSetup& m_setup;
    const KernelSignature& m_kernel;
    const std::function<Counts(const Simulation&)>& m_count;
    Clock::time_point m_start = Clock::now();
    Grid m_grid;
    Counts m_first;
    std::size_t m_trials = 0;
};

} // namespace

Counts fitGuesses(Simulation simulation, const std::function<Counts(const Simulation&)>& count)
{
    simulation.effort = effortOfATrial;
    simulation.size = std::max(statedSize(simulation.setup, simulation.kernel),
                               elementsOfATrial * widestElement(simulation.setup, simulation.kernel));
    return Fitter(simulation, count).fit();
}

} // namespace clscope::simulate
