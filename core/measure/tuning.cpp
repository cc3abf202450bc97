#include "measure/tuning.h"

#include "model/formatted.h"
#include "model/sizes.h"
#include "system/host.h"

#include <bit>
#include <cmath>

namespace clscope {

std::size_t race(DeviceBench& bench, const std::string& key, const std::vector<std::function<double()>>& candidates)
{
    return bench.remember("race " + key, [&] {
        // The first round pays for builds and cold caches. Then the stragglers drop out; on a CPU, where another
        // program can halve any one launch, only after two rounds more.
        std::vector<Samples> times(candidates.size());
        std::vector<double> scores(candidates.size(), 0);
        Samples margins{1e9, 1e9, 1.5, 1.1, 1.05};
        if (bench.properties().isCpu())
            margins.insert(margins.begin() + 2, {2.5, 2});
        for (const double margin : margins) {
            const double limit = std::ranges::min(scores) * margin;
            if (std::ranges::count_if(scores, [&](double score) { return score <= limit; }) == 1)
                break;
            for (std::size_t i = 0; i < candidates.size(); ++i)
                if (scores[i] <= limit) {
                    bench.tick();
                    times[i].push_back(candidates[i]());
                    scores[i] = quantile(times[i], times[i].size() > 2 ? 0.25 : 0);
                }
        }
        return static_cast<std::size_t>(std::ranges::min_element(scores) - scores.begin());
    });
}

std::uint64_t calibrate(DeviceBench& bench, const std::string& key, std::uint64_t least, std::uint64_t most,
                        double seconds, const std::function<Timed(std::uint64_t)>& launch)
{
    constexpr double longestStall = 0.1;
    return bench.remember("calibration " + key, [&] {
        // Other work can stall several launches in a row, and would leave every pass with too little to time. So a
        // time that ends the search is taken again for a while, unless that of less work explains it.
        const auto timeOf = [&](std::uint64_t amount, double explained) {
            const auto timed = launch(amount);
            bench.tick();
            double time = steadySeconds(timed);
            for (const auto start = Clock::now(); time >= std::max(seconds / 2, 2 * explained);) {
                bench.tick();
                time = std::min(time, steadySeconds(timed));
                if (secondsSince(start) > longestStall)
                    break;
            }
            return time;
        };
        std::uint64_t amount = least;
        const double first = timeOf(amount, 0);
        double time = first;
        while (time < seconds / 2 && amount < most) {
            const double growth = std::min(16.0, seconds / time);
            amount = std::min(most, static_cast<std::uint64_t>(static_cast<double>(amount) * growth));
            time = timeOf(amount, growth * time);
        }
        if (amount / least >= 4096 && time < seconds / 2 && time < 2 * first)
            throw Mismatch(
                formatted("{} times the work took no longer, so the kernel cannot be doing it", amount / least));
        return amount;
    });
}

Points presetSizes(const DeviceBench& bench, const Job& job, Bytes largest)
{
    const Bytes fits = std::min({bench.largestAllocation(), bench.deviceMemory() / 4, availableMemory() / 5});
    Points sizes;
    if (job.preset == Preset::Quick)
        sizes = job.dense ? geometric(4 * KiB, 256 * MiB) : geometric(4 * KiB, 64 * MiB, 4);
    else if (job.preset == Preset::Standard)
        sizes = geometric(KiB, 512 * MiB);
    else
        sizes = geometric(KiB, std::max(KiB, fits));
    if (job.preset == Preset::Thorough || (job.preset == Preset::Standard && job.dense))
        append(sizes, geometric(3 * KiB / 2, std::max(2 * KiB, sizes.back())));
    std::ranges::sort(sizes);
    std::erase_if(sizes, [&](Bytes size) { return size > largest; });
    return sizes;
}

bool crawls(DeviceBench& bench)
{
    return bench.remember("crawls", [&] {
        const auto* buffer = bench.buffer(64 * KiB);
        const auto secondsToFill = [&](Bytes size) {
            return secondsFor([&](Stopwatch&) {
                buffer->generate({0, size, {}});
                bench.queue().finish();
            });
        };
        // A slow launch does not make a slow device, so the time of a launch that does next to nothing is taken off.
        double work = INFINITY;
        double launch = INFINITY;
        for (int attempt = 0; attempt < 8; ++attempt) {
            work = std::min(work, secondsToFill(buffer->size()));
            launch = work < 0.005 ? 0 : std::min(launch, secondsToFill(4));
            if (work < 0.005 || (attempt > 1 && work - launch < 0.005))
                return false;
        }
        return bench.foundToCrawl = true;
    });
}

Bytes workingSet(DeviceBench& bench, const Job& job, Bytes usual)
{
    if (const auto found = job.parameters.find("size"); found != job.parameters.end() && found->second > 0)
        return static_cast<Bytes>(found->second);
    const Bytes room = std::bit_floor(std::min({bench.largestAllocation(), bench.deviceMemory() / 4,
                                                bench.sharesHostMemory() ? availableMemory() / 2 : usual}));
    return std::min(usual, crawls(bench) ? 16 * KiB : room);
}

ParameterInfo sizeParameter(const std::string& help)
{
    return {.name = "size", .help = help, .kind = ParameterKind::Size, .initial = 0, .least = 4096, .most = 0x1p40};
}

} // namespace clscope
