// The Compare and Over time tabs in the real window, on simulated runs.
#include "window/driving.h"

#include "device/simulated_links.h"
#include "runs/history.h"
#include "ui/charts/chart_view.h"
#include "ui/charts/trend_view.h"

#include <QDoubleSpinBox>
#include <QTableView>

using namespace clscope;

class CompareWindowTest : public QObject, WindowDriver {
    Q_OBJECT

    SimulatedLinks simulate;

    /// Its paged and its pinned route take so many times as long as usual.
    std::shared_ptr<Run> slowedBy(double paged, double pinned)
    {
        auto run = std::make_shared<Run>(*simulate(paged, 0.002));
        run->series[1] = simulate(pinned, 0.002)->series[1];
        return run;
    }

    RunPtr keep(const std::shared_ptr<Run>& run, int day, const std::string& driver)
    {
        run->id = "2026010" + std::to_string(day);
        run->started = "2026-01-0" + std::to_string(day) + "T12:00:00Z";
        run->devices[0].driver = driver;
        std::filesystem::create_directories(historyFolder());
        saveFile(historyPath(run->id), resultsText(*run));
        return run;
    }

    Strings column(int number)
    {
        const auto* table = child<QTableView>("Comparison");
        Strings cells;
        for (int row = 0; row < table->model()->rowCount(); ++row)
            if (!table->isRowHidden(row))
                cells.push_back(table->model()->index(row, number).data().toString().toStdString());
        return cells;
    }

private Q_SLOTS:
    void initTestCase() { qputenv("POCL_DEVICES", "basic pthread"); }

    void init() { openWindow(); }

    void cleanup()
    {
        window.reset();
        std::filesystem::remove_all(historyFolder());
    }

    void theVerdictFollowsTheThreshold()
    {
        window->workspace().show({slowedBy(1.2, 1.2), slowedBy(1, 1)});
        trigger("Compare");
        VERIFY_CONTAINS(textOf("Verdict"), "2 regressions in 2 curves");
        child<QDoubleSpinBox>("Threshold")->setValue(30);
        VERIFY_CONTAINS(textOf("Verdict"), "No regression in 2 curves, at a threshold of 30%");
    }

    void rowsAreSortedMarkedFilteredAndDrawn()
    {
        window->workspace().show({slowedBy(1.25, 0.5), slowedBy(1, 1)});
        trigger("Compare");
        QCOMPARE(column(0), (Strings{"transfer.h2d/paged-direct", "transfer.h2d/pinned-direct"}));
        QCOMPARE(column(1), (Strings{"▼ slower", "▲ faster"}));
        const auto* rows = child<QTableView>("Comparison")->model();
        QVERIFY(rows->index(0, 0).data(Qt::BackgroundRole) != rows->index(1, 0).data(Qt::BackgroundRole));
        const auto speedDrawn = [&] {
            const auto& figure = *child<ChartView>("Both curves")->figure();
            const auto reading = [&](std::size_t side) {
                return *figure.readingOf(figure.curves.at(side), figure.curves[side].series->points.back());
            };
            return reading(0).interval && reading(1).interval
                       ? std::round(10 * reading(1).value / reading(0).value) / 10
                       : 0;
        };
        QCOMPARE(speedDrawn(), 0.8);
        QTest::keyClick(child<QTableView>("Comparison"), Qt::Key_Down);
        QCOMPARE(speedDrawn(), 2.0);
        QTest::keyClick(child<QTableView>("Comparison"), Qt::Key_Up);
        type("Filter the comparison", " Pinned");
        QCOMPARE(column(1), Strings{"▲ faster"});
        QCOMPARE(speedDrawn(), 2.0);
        type("Filter the comparison", "");
        child<QComboBox>("Verdicts to show")->setCurrentText("Regressions");
        QCOMPARE(column(1), Strings{"▼ slower"});
    }

    void oneClickComparesWithTheRunBefore()
    {
        keep(slowedBy(3, 3), 1, "1");
        keep(slowedBy(1, 1), 2, "1");
        auto otherSizes = slowedBy(9, 9);
        for (auto& series : otherSizes->series)
            for (auto& point : std::span(series.points).subspan(1)) // one in common is not enough
                ++*point.x;
        keep(otherSizes, 3, "1");
        auto cancelled = slowedBy(9, 9);
        cancelled->status = RunStatus::Cancelled;
        keep(cancelled, 4, "1");
        window->workspace().show({keep(slowedBy(2, 1), 5, "2")});
        keep(slowedBy(2, 1), 6, "2");
        trigger("Compare");
        click("Compare with the run before");
        QTRY_COMPARE(column(1), (Strings{"▼ slower", "= same"}));
        VERIFY_CONTAINS(textOf("Sides"), "Driver: 1 → 2.");
    }

    void aRunBeforeThatCannotBeComparedSaysWhy()
    {
        auto deeper = slowedBy(1, 1);
        for (auto& series : deeper->series)
            series.parameters["depth"] = 4;
        keep(deeper, 1, "1");
        window->workspace().show({keep(slowedBy(1, 1), 2, "1")});
        trigger("Compare");
        click("Compare with the run before");
        QTRY_COMPARE(textOf("Verdict"), "Nothing could be compared: measured with other settings.");
    }

    void theUnclearCurvesAreMeasuredAgainAndNoOthers()
    {
        const auto devices = window->workspace().inventories().at("").devices();
        const auto side = [&](const char* id) {
            auto run = slowedBy(1, 1);
            run->series[0] = simulate(1, 0.3)->series[0];
            run->id = id;
            run->devices = {devices.front()};
            run->plan.sizes = {4 * KiB};
            return run;
        };
        auto regressed = side("new");
        regressed->series[1] = simulate(3)->series[1];
        window->workspace().show({regressed, side("old")});
        trigger("Compare");
        VERIFY_CONTAINS(textOf("Verdict"), "1 regression");
        click("Measure the unclear curves again");
        QTRY_VERIFY_WITH_TIMEOUT(!window->workspace().running(), 60000);
        const auto& runs = window->workspace().runs();
        QCOMPARE(mapped(runs.at(0)->series, &Series::variant), Strings{"paged-direct"});
        QCOMPARE(runs.at(2)->id, "old");
        QTRY_VERIFY(textOf("Verdict").find(" in 2 curves") != std::string::npos);
        QCOMPARE(textOf("Verdict").find(" regression"), 1U);
    }

    void settlingTwoDevicesOfOneRunKeepsTheirRegression()
    {
        auto run = slowedBy(1, 1);
        run->series[0] = simulate(1, 0.3)->series[0];
        run->id = "both";
        run->devices = window->workspace().inventories().at("").devices();
        run->plan.sizes = {4 * KiB};
        for (auto series : {run->series[0], simulate(3)->series[1]}) {
            series.devices = {run->devices.at(1).id};
            run->series.push_back(series);
        }
        window->workspace().show({run});
        trigger("Compare");
        VERIFY_CONTAINS(textOf("Verdict"), "1 regression in 2 curves");
        click("Measure the unclear curves again");
        QTRY_VERIFY_WITH_TIMEOUT(!window->workspace().running(), 60000);
        QCOMPARE(window->workspace().wholeRuns().at(0)->series.size(), 2U);
        QTRY_VERIFY(textOf("Sides").find("Two devices of the same runs") != std::string::npos);
        type("Filter the comparison", "pinned");
        QCOMPARE(column(1), Strings{"▼ slower"});
    }

    void aFigureOverTimeMarksTheDriverAndOpensItsRuns()
    {
        keep(slowedBy(1, 1), 1, "550");
        keep(std::make_shared<Run>(*simulate(9, 0, "Another")), 2, "550");
        keep(slowedBy(2, 1), 3, "580");
        auto last = slowedBy(2, 1);
        ++last->series[0].method;
        window->workspace().show({keep(last, 4, "580")});
        trigger("Over time");
        auto* chart = child<TrendView>("Chart over time");
        QTRY_COMPARE(mapped(chart->trend().points, &TrendPoint::change),
                     (Strings{"", "Driver 550 → 580", "Another method"}));
        QCOMPARE(mapped(chart->trend().points,
                        [](const TrendPoint& point) { return std::round(2 * point.reading->value) / 2; }),
                 (Samples{5, 2.5, 2.5}));
        QVERIFY(!chart->trend().points[1].unlike && chart->trend().points[2].unlike);
        QTest::keyClick(child<QComboBox>("Curve over time"), Qt::Key_Down);
        QCOMPARE(std::round(chart->trend().points[1].reading->value / 10), 5.0);
        QTest::keyClick(chart, Qt::Key_Left);
        VERIFY_CONTAINS(textOf("Run over time"), "Driver 550 → 580");
        QTest::keyClick(chart, Qt::Key_Return);
        QCOMPARE(window->workspace().runs().front()->id, "20260103");
    }
};

REGISTER_TEST(CompareWindowTest)
#include "test_compare_window.moc"
