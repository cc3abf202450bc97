// How far the progress and the time left are from the truth, once a third of a run is done.
//     progress [PRESET [SELECTOR...]]
#include "runs/run_executor.h"

#include "model/selection.h"
#include "runs/discovery.h"

#include <QCoreApplication>
#include <QTest>

#include <fmt/format.h>

using namespace clscope;

int main(int argc, char** argv)
{
    const QCoreApplication application(argc, argv);
    const Plan plan{.selectors = Strings(argv + std::min(argc, 2), argv + argc),
                    .devices = {"0:0"},
                    .preset = parsePreset(argc > 1 ? argv[1] : "quick")};
    Discovery discovery(plan, Discovery::Depth::Devices, [] {});
    if (!QTest::qWaitFor([&] { return discovery.finished(); }, 60000))
        return 1;
    const auto& inventory = discovery.inventory();
    auto planned = planRun(plan, inventory.catalogue, inventory.devices());
    const double foreseen = expectedSeconds(planned);
    RunExecutor executor(std::move(planned), inventory.host, discovery.takeEngines(), &QCoreApplication::quit);

    std::vector<std::pair<double, Progress>> seen;
    QTimer pulse;
    QObject::connect(&pulse, &QTimer::timeout,
                     [&, start = Clock::now()] { seen.emplace_back(secondsSince(start), executor.progress()); });
    pulse.start(100);
    QCoreApplication::exec();

    const double whole = executor.run().elapsedSeconds.value_or(0);
    double worstBar = 0;
    double worstLeft = 0;
    for (const auto& [at, progress] : seen) {
        if (at < whole / 3)
            continue;
        worstBar = std::max(worstBar, std::abs(progress.fraction * whole / at - 1));
        // The time left is shown in whole seconds, so its last few cannot be within a quarter.
        if (whole - at >= 4)
            worstLeft = std::max(worstLeft, std::abs(progress.secondsLeft.value_or(0) / (whole - at) - 1));
    }
    fmt::print("{:.1f} s, foreseen as {:.0f}. Worst error: the bar {:.0f}%, the time left {:.0f}%. Said/true:", whole,
               foreseen, 100 * worstBar, 100 * worstLeft);
    for (std::size_t tenth = 2; tenth < 10 && !seen.empty(); ++tenth) {
        const auto& [at, progress] = seen[seen.size() * tenth / 10];
        fmt::print(" {:.1f}/{:.1f}", progress.secondsLeft.value_or(0), whole - at);
    }
    fmt::print("\n");
}
