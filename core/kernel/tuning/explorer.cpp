#include "kernel/tuning/explorer.h"

#include "kernel/tuning/surrogate.h"

#include <cmath>

namespace clscope {
namespace {

/// These are tried at random, before there is anything to go by.
constexpr std::size_t firstFew = 8;
constexpr std::size_t mostCandidates = 1500;
constexpr std::size_t mostDraws = 400;
constexpr std::size_t leadersSurrounded = 3;
/// A surrogate's time grows as the cube of this.
constexpr std::size_t mostRemembered = 128;
constexpr double clearGain = 1.02;

} // namespace

Explorer::Explorer(KernelSetup setup, std::uint64_t seed) : m_setup(std::move(setup)), m_random(seed) {}

Samples Explorer::placeOf(const Space::Combination& combination, const Extent& group) const
{
    Samples place;
    for (std::size_t i = 0; i < combination.size(); ++i) {
        const auto& values = m_space.macros()[i].values;
        const auto below = std::ranges::count_if(values, [&](const std::string& other) {
            const auto& own = values[combination[i]];
            return std::pair(std::atof(other.c_str()), other) < std::pair(std::atof(own.c_str()), own);
        });
        place.push_back(static_cast<double>(below) / std::max(1.0, static_cast<double>(values.size()) - 1));
    }
    // Sides run from 1 to 1024, and few kernels are tried with more than half of that.
    for (const auto side : {group[0], group[1], group[2], group[0] * group[1] * group[2]})
        place.push_back(side ? std::log2(side) / 5 : -1);
    return place;
}

void Explorer::offer(const Space::Combination& combination)
{
    if (m_offered.insert(combination).second)
        for (const auto& one : m_space.at(combination))
            m_untried.push_back({one, combination, placeOf(combination, one.group)});
}

void Explorer::widen()
{
    const auto& macros = m_space.macros();
    for (std::size_t leader = 0; leader < std::min(leadersSurrounded, m_tried.size()); ++leader)
        for (std::size_t i = 0; i < macros.size(); ++i)
            for (auto near = m_tried[leader].combination; const auto& value : macros[i].values) {
                near[i] = static_cast<std::size_t>(&value - macros[i].values.data());
                offer(near);
            }
    for (std::size_t draw = 0; draw < mostDraws && m_untried.size() < mostCandidates; ++draw)
        offer(mapped(macros, [&](const Space::Macro& macro) {
            return static_cast<std::size_t>(m_random() % macro.values.size());
        }));
    if (m_untried.empty()) // the conditions leave few
        m_space.forEach([&](const Space::Combination& combination) {
            offer(combination);
            return m_untried.empty();
        });
}

void Explorer::record(const std::string& name, std::optional<double> seconds)
{
    offer(m_space.combinationOf(name).value());
    const auto found =
        std::ranges::find(m_untried, name, [](const Candidate& one) { return one.configuration.info.name; });
    if (found == m_untried.end())
        return;
    found->seconds = seconds.value_or(INFINITY);
    m_sinceAGain = m_tried.empty() || clearGain * found->seconds < m_tried.front().seconds ? 0 : m_sinceAGain + 1;
    m_tried.insert(std::ranges::upper_bound(m_tried, found->seconds, {}, &Candidate::seconds), *found);
    m_untried.erase(found);
}

std::optional<Configuration> Explorer::next()
{
    widen();
    if (m_untried.empty())
        return {};
    const auto timed = static_cast<std::size_t>(
        std::ranges::count_if(m_tried, [](const Candidate& one) { return std::isfinite(one.seconds); }));
    if (m_tried.size() < firstFew || timed < 2)
        return m_untried[m_random() % m_untried.size()].configuration;

    // How slow the slowest are says nothing of where the fastest lie.
    const double ceiling = m_tried[std::min(timed - 1, 3 * timed / 4)].seconds;
    auto known = m_tried;
    if (known.size() > mostRemembered) {
        std::shuffle(known.begin() + mostRemembered / 2, known.end(), m_random);
        known.resize(mostRemembered);
    }
    m_weights.resize(known.front().place.size());
    const Surrogate surrogate(
        mapped(known, &Candidate::place),
        mapped(known, [&](const Candidate& one) { return std::log(std::min(one.seconds, ceiling)); }), m_weights);
    const auto gains = mapped(m_untried, [&](const Candidate& one) { return surrogate.expectedGain(one.place); });
    return m_untried[static_cast<std::size_t>(std::ranges::max_element(gains) - gains.begin())].configuration;
}

} // namespace clscope
