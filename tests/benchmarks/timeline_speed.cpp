// How long the window takes to open the trace that its argument names, and to repaint it at every zoom.
#include "ui/shell/main_window.h"
#include "ui/trace/timeline_view.h"

#include <QApplication>
#include <QTabWidget>
#include <QTest>

#include <fmt/format.h>

using namespace clscope;

int main(int argc, char** argv)
{
    const QApplication application(argc, argv);
    MainWindow window;
    window.show();
    QTest::qWait(1000);

    double longestGap = 0;
    QTimer pulse;
    QObject::connect(&pulse, &QTimer::timeout, [&, last = Clock::now()]() mutable {
        longestGap = std::max(longestGap, secondsSince(std::exchange(last, Clock::now())));
    });
    pulse.start(1);
    const auto start = Clock::now();
    window.open({argv[1]});
    if (!QTest::qWaitFor([&] { return window.traces().timeline() != nullptr; }, 120000))
        return 1;
    const double opened = secondsSince(start);
    if (!QTest::qWaitFor([&] { return window.traces().analysis() != nullptr; }, 120000))
        return 1;
    const auto& trace = window.traces().timeline()->trace();
    fmt::print(
        "{} events: the timeline after {:.2f} s, findings after {:.2f} s; the event loop's longest gap {:.0f} ms\n",
        trace.calls.size() + trace.commands.size(), opened, secondsSince(start), 1e3 * longestGap);

    window.findChild<QTabWidget*>("Views of the trace")->setCurrentIndex(1);
    auto* view = window.findChild<TimelineView*>();
    QTest::qWait(100);
    Samples repaints;
    for (auto length = trace.duration; length > 1000; length = length * 2 / 3) {
        view->showSpan({(trace.duration - length) / 2, (trace.duration + length) / 2});
        const auto painting = Clock::now();
        view->viewport()->repaint();
        repaints.push_back(1e3 * secondsSince(painting));
    }
    fmt::print("{} zooms repaint in {:.1f} ms at the median, and {:.1f} ms at most\n", repaints.size(),
               median(repaints), std::ranges::max(repaints));
}
