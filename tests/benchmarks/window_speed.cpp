// The window's speed and memory, and whether watching a run changes its figures. It uses the first device.
#include "model/results_format.h"
#include "runs/history.h"
#include "system/files.h"
#include "system/host.h"
#include "ui/shell/main_window.h"

#include <QApplication>
#include <QDir>
#include <QProcess>
#include <QTest>
#include <fmt/format.h>
#include <malloc.h>

using namespace clscope;

namespace {

/// Runs the event loop until `done`. Returns the longest time for which it did not turn.
double spin(const std::function<bool()>& done)
{
    double longest = 0;
    QEventLoop loop;
    QTimer tick;
    tick.setTimerType(Qt::PreciseTimer);
    QObject::connect(&tick, &QTimer::timeout, [&, last = Clock::now()]() mutable {
        longest = std::max(longest, secondsSince(std::exchange(last, Clock::now())));
        if (done())
            loop.quit();
    });
    tick.start(5);
    loop.exec();
    return longest;
}

std::unique_ptr<MainWindow> start(const char* when)
{
    const auto begun = Clock::now();
    auto window = std::make_unique<MainWindow>();
    window->show();
    window->repaint();
    fmt::print("{}, the window shows after {} with {} known\n", when, formatSeconds(secondsSince(begun)),
               counted(window->workspace().inventories().size(), "host"));
    spin([&] { return !window->workspace().discovering(); });
    return window;
}

RunPtr watch(MainWindow& window, const Plan& plan, double& stall)
{
    window.workspace().start(plan);
    stall = std::max(stall, spin([&] { return !window.workspace().running(); }));
    return window.workspace().runs().front();
}

/// The window looks at the run a few times a second, so these are what a user sees, and upper bounds.
void firstPointAndStop(Workspace& workspace)
{
    auto begun = Clock::now();
    workspace.start({.devices = {"0:0"}});
    spin([&] { return workspace.runs().front()->series.front().status != Status::Pending; });
    fmt::print("the first point shows after {}\n", formatSeconds(secondsSince(begun)));
    begun = Clock::now();
    workspace.stop();
    spin([&] { return !workspace.running(); });
    fmt::print("Stop takes {}\n", formatSeconds(secondsSince(begun)));
}

double heapMebibytes()
{
    const auto heap = ::mallinfo2();
    return static_cast<double>(heap.uordblks + heap.hblkhd) / MiB;
}

void openLargeFiles(MainWindow& window, const Run& standard, const std::string& path)
{
    for (const int copies : {1, 10}) {
        auto run = standard;
        for (int copy = 1; copy < copies; ++copy) {
            run.devices.emplace_back(standard.devices.front()).id = fmt::format("0:{}", copy);
            for (const auto& series : standard.series)
                run.series.emplace_back(series).devices = {run.devices.back().id};
        }
        saveFile(path, resultsText(run));
        Samples seconds;
        double memory = 0;
        while (seconds.size() < 7) {
            window.workspace().show({});
            const double before = heapMebibytes();
            const auto begun = Clock::now();
            window.open({path});
            window.repaint();
            seconds.push_back(secondsSince(begun));
            memory = heapMebibytes() - before;
        }
        fmt::print("{}× a standard run opens in {} and holds {:.1f} MiB\n", copies, formatSeconds(median(seconds)),
                   memory);
    }
}

void watchedAgainstHeadless(MainWindow& window, const std::string& path)
{
    const Plan plan{.selectors = {"transfer.h2d", "memory.bandwidth/read", "compute.peak/fp32"},
                    .devices = {"0:0"},
                    .sizes = {64 * KiB, 16 * MiB}};
    Samples ratios;
    int overlapping = 0;
    double stall = 0;
    for (int round = 0; round < 3; ++round) {
        const auto watched = watch(window, plan, stall);
        QProcess headless;
        headless.start(QApplication::applicationDirPath() + "/clscope",
                       QProcess::splitCommand(QString::fromStdString(commandLine(plan).substr(8)))
                           << "-o" << path.c_str());
        headless.waitForFinished(-1);
        const auto unwatched = loadResults(path);
        for (std::size_t i = 0; i < watched->series.size(); ++i)
            for (const auto& a : watched->series[i].points)
                if (const auto* b = findBy(unwatched->series[i].points, &Point::x, a.x); b && a.low && b->low) {
                    ratios.push_back(*a.value / *b->value);
                    overlapping += a.low <= b->high && b->low <= a.high;
                }
    }
    fmt::print("watched over headless: median ratio {:.3f}; {} of {} intervals overlap\n", median(ratios), overlapping,
               ratios.size());
}

} // namespace

int main(int argc, char** argv)
{
    const TemporaryFolder home;
    for (const char* name : {"XDG_DATA_HOME", "XDG_CONFIG_HOME"})
        qputenv(name, home.path().c_str());
    const QApplication application(argc, argv);
    const auto scratch = home.path() + "/scratch.json";
    start("The first time");
    auto window = start("With no history");
    window->findChild<QAction*>("Open example")->trigger();
    const auto example = window->workspace().runs().front();
    openLargeFiles(*window, *example, scratch);

    window->findChild<QAction*>("Charts")->trigger();
    firstPointAndStop(window->workspace());
    double stall = 0;
    watch(*window, {.devices = {"0:0"}}, stall);
    fmt::print("during a run of everything, the event loop's longest gap is {}\n", formatSeconds(stall));
    watchedAgainstHeadless(*window, scratch);
    for (int runs = 1; runs <= 50; ++runs) {
        watch(*window, {.selectors = {"transfer.h2d"}, .devices = {"0:0"}, .sizes = {4 * KiB}}, stall);
        if (runs % 10 == 0)
            fmt::print("after {} runs: {:.2f} MiB of heap, {} resident\n", runs, heapMebibytes(),
                       formatBytes(residentMemory()));
    }

    saveFile(scratch, resultsText(*example));
    for (int i = 0; i < 1000; ++i)
        QFile::link(scratch.c_str(), historyPath(std::to_string(i)).c_str());
    start("With 1,000 runs in the history");
}
