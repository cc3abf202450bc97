// search_quality RESULTS: how many builds a search needs, beside trying at random and in order.
// The results are of a run that tried every configuration of one kernel, and stand in for the device.
#include "kernel/answers/ranking.h"
#include "kernel/tuning/explorer.h"
#include "runs/history.h"

#include <cstdio>

using namespace clscope;

int main(int, char** argv)
{
    constexpr std::uint64_t rounds = 41;
    const auto run = loadResults(argv[1]);
    const auto& setup = run->plan.kernels.at(0);
    const auto field = fieldOf(configurationsOf(*run, setup));
    const double best = std::ranges::min(mapped(field, &Contender::seconds));
    const auto secondsOf = [&](const Configuration& one) {
        const auto* found = findBy(field, [](const Contender& it) { return it.series->variant; }, one.info.name);
        return found ? std::optional(found->seconds()) : std::nullopt;
    };
    const auto buildsUntilGood = [&](const std::function<Configuration()>& next) {
        std::set<std::string> builds;
        for (std::optional<double> seconds; !seconds || 0.95 * *seconds > best;) {
            const auto one = next();
            builds.insert(one.options);
            seconds = secondsOf(one);
        }
        return static_cast<double>(builds.size());
    };
    auto all = configurationsOf(setup);
    const auto inOrder = [&] { return buildsUntilGood([&, at = std::size_t{0}]() mutable { return all.at(at++); }); };
    std::printf("%zu configurations; in order: %.0f builds\n", all.size(), inOrder());

    Samples searched;
    Samples random;
    for (std::uint64_t seed = 0; seed < rounds; ++seed) {
        Explorer explorer(setup, seed);
        searched.push_back(buildsUntilGood([&] {
            auto one = explorer.next().value();
            explorer.record(one.info.name, secondsOf(one));
            return one;
        }));
        std::ranges::shuffle(all, std::mt19937_64(seed));
        random.push_back(inOrder());
    }
    for (const auto& [name, builds] : {std::pair{"the search", searched}, {"at random", random}})
        std::printf("%s: %.0f builds (quartiles %.0f to %.0f)\n", name, median(builds), quantile(builds, 0.25),
                    quantile(builds, 0.75));
}
