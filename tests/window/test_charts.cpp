// The chart in the real window, on simulated runs.
#include "support.h"

#include "device/simulated_links.h"
#include "ui/charts/chart_view.h"
#include "ui/reports/exports.h"
#include "ui/shell/main_window.h"

#include <QAreaSeries>
#include <QChart>
#include <QDoubleSpinBox>
#include <QLineSeries>

using namespace clscope;

class ChartsTest : public QObject {
    Q_OBJECT

    Sandbox home;
    SimulatedLinks simulate;
    std::unique_ptr<MainWindow> window;
    ChartView* chart = nullptr;

    Interval shownSizes()
    {
        chart->repaint();
        return {std::log2(chart->layoutOfFigure().x.low), std::log2(chart->layoutOfFigure().x.high)};
    }

    QPoint middle() const { return chart->layoutOfFigure().plot.center().toPoint(); }

    void turnWheel(int notches)
    {
        QWheelEvent turn(middle(), chart->mapToGlobal(middle()), {}, {0, 120 * notches}, {}, {}, Qt::NoScrollPhase,
                         false);
        QApplication::sendEvent(chart, &turn);
    }

    QList<QAbstractSeries::SeriesType> seriesOnShow()
    {
        chart->repaint();
        QList<QAbstractSeries::SeriesType> types;
        for (auto* item : chart->findChild<QGraphicsScene*>()->items())
            if (const auto* drawn = qobject_cast<QChart*>(item->toGraphicsObject()))
                for (const auto* series : drawn->series())
                    types << series->type();
        return types;
    }

private Q_SLOTS:
    void init()
    {
        window = std::make_unique<MainWindow>();
        window->show();
        window->workspace().show({simulate(1, 0.05)});
        window->findChild<QAction*>("Charts")->trigger();
        chart = window->findChild<ChartView*>("Chart");
        QVERIFY(QTest::qWaitForWindowExposed(window.get()));
    }

    void cleanup() { window.reset(); }

    void aBandThatLeavesThePlotKeepsItsSlopeAndIsMarked()
    {
        auto run = std::make_shared<Run>(*simulate(1, 0.001));
        auto& last = run->series[1].points.back();
        last.high = 1.9 * *last.low;
        window->workspace().show({run});
        chart->repaint();
        QList<QPointF> top;
        for (auto* item : chart->findChild<QGraphicsScene*>()->items())
            if (const auto* drawn = qobject_cast<QChart*>(item->toGraphicsObject()))
                top = drawn->findChildren<QAreaSeries*>().back()->upperSeries()->points();
        QCOMPARE(top.size(), std::ssize(run->series[1].points) + 1);
        QCOMPARE(top[top.size() - 2].y(), top.back().y());

        const auto& geometry = chart->layoutOfFigure();
        const auto aboveThePlot = [&](const Point& point) {
            const auto at = geometry.place(static_cast<double>(*point.x), geometry.y.high) - QPointF(0, 5.5);
            return chart->grab().toImage().pixelColor(at.toPoint());
        };
        QCOMPARE(aboveThePlot(run->series[1].points.front()), Theme().background);
        QVERIFY(aboveThePlot(last) != Theme().background);
    }

    void qtChartsDrawsLinesBandsPointsAndBars()
    {
        for (const auto type :
             {QAbstractSeries::SeriesTypeLine, QAbstractSeries::SeriesTypeArea, QAbstractSeries::SeriesTypeScatter})
            QCOMPARE(seriesOnShow().count(type), 2);
        auto run = *simulate();
        for (auto& series : run.series)
            series.points.resize(1);
        window->workspace().show({std::make_shared<Run>(run)});
        QVERIFY(seriesOnShow().contains(QAbstractSeries::SeriesTypeHorizontalStackedBar));
    }

    void aPointIsDrawnWhereTheMouseFindsIt()
    {
        const auto picture = chart->grab().toImage();
        const auto& point = chart->figure()->curves[1].series->points[6];
        const auto at = chart->layoutOfFigure().place(static_cast<double>(*point.x), *point.value);
        QCOMPARE(picture.pixelColor(at.toPoint()), Theme().colour(chart->figure()->curves[1].colour));
    }

    void anSvgHasItsSizeLabelsAsText()
    {
        saveChart(home / "chart.svg", *chart->figure());
        for (const char* label : {">4 KiB<", ">256 MiB<", ">50<"})
            QVERIFY2(home.read("chart.svg").find(label) != std::string::npos, label);
    }

    void aLongLabelGivesWayToItsFigure()
    {
        auto figure = *chart->figure();
        auto& curve = figure.curves.at(0);
        curve.label = "variant " + std::string(300, 'x') + " run";
        figure.curves.resize(1);
        saveChart(home / "chart.svg", figure);
        for (const auto& words : {std::string(">variant x"), std::string("x run<"), '>' + figure.legendOf(curve) + '<'})
            VERIFY_CONTAINS(home.read("chart.svg"), words);
    }

    void aBarShowsAllOfItsRange()
    {
        auto run = *simulate();
        for (auto& series : run.series) {
            series.points.resize(1);
            series.points[0].seconds = {{1e-4}, {2e-4}, {8e-4}};
            summarise(series, series.points[0]);
        }
        window->workspace().show({std::make_shared<Run>(run)});
        const auto& figure = *chart->figure();
        saveChart(home / "bars.svg", figure);
        VERIFY_CONTAINS(home.read("bars.svg"),
                        formatReading(*figure.readingOf(figure.curves[0], run.series[0].points[0]), figure.unit));
    }

    void theWheelZoomsDraggingPansAndADoubleClickResets()
    {
        const auto whole = shownSizes();
        turnWheel(3);
        const auto zoomed = shownSizes();
        QVERIFY(std::abs((zoomed.high - zoomed.low) / (whole.high - whole.low) - 0.512) < 0.01);
        QVERIFY(std::abs(zoomed.high + zoomed.low - whole.high - whole.low) < 0.1);

        const QPoint quarter(static_cast<int>(chart->layoutOfFigure().plot.width() / 4), 0);
        QTest::mousePress(chart, Qt::LeftButton, {}, middle());
        QTest::mouseMove(chart, middle() - quarter);
        QTest::mouseRelease(chart, Qt::LeftButton, {}, middle() - quarter);
        QVERIFY(std::abs(shownSizes().low - zoomed.low - (zoomed.high - zoomed.low) / 4) < 0.05);

        QTest::mouseDClick(chart, Qt::LeftButton, {}, middle());
        QCOMPARE(shownSizes().low, whole.low);
    }

    void theKeysDoWhatTheMouseDoes()
    {
        const auto whole = shownSizes();
        for (const auto key : {Qt::Key_Right, Qt::Key_Right, Qt::Key_Down, Qt::Key_Down, Qt::Key_Return})
            QTest::keyClick(chart, key);
        VERIFY_CONTAINS(window->findChild<QLabel*>("Point")->text().toStdString(), "pinned, direct, 4 MiB: ");
        QTest::keyClick(chart, Qt::Key_Space);
        QCOMPARE(chart->figure()->options.hidden, Strings{"pinned, direct"});
        QTest::keyClick(chart, Qt::Key_Plus);
        QVERIFY(shownSizes().low > whole.low + 1);
    }
};

REGISTER_TEST(ChartsTest)
#include "test_charts.moc"
