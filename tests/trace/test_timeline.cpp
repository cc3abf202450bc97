// What the timeline and the tables show of a made-up trace.
#include "support.h"

#include "device/simulated_links.h"
#include "trace/made_up_trace.h"
#include "trace/views/tables.h"
#include "trace/views/timeline.h"

using namespace clscope;
using namespace clscope::trace;

class TimelineTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void aCrowdIsSummarisedAndALongEventAmongItStaysItself()
    {
        MadeUpTrace run;
        const auto crowd = [](auto& it) { it.launch(10 * us), it.compute(38 * us); };
        run.repeat(50'000, crowd).launch(500 * ms);
        run.finish();
        const Timeline timeline(run.repeat(50'000, crowd).trace);
        const auto marks = timeline.marks(1, {0, run.trace->duration}, 900);
        QVERIFY(marks.size() <= 900);
        QVERIFY(!marks[100].event && std::abs(marks[100].coverage - 0.25) < 0.01);
        const auto widest = std::ranges::max(marks, {}, [](const Mark& mark) { return mark.right - mark.left; });
        QCOMPARE(timeline.spanOf(widest.event.value()).length(), 500 * ms);
        QCOMPARE(timeline.marks(1, {5 * us, 125 * us}, 900).size(), 4U);
    }

    void aWaitIsLinkedWithWhatItWaitedFor()
    {
        MadeUpTrace run;
        run.launch(us);
        run.compute(ms);
        const Timeline timeline(run.repeat(2, [](auto& it) { it.launch(ms); }).trace);
        QCOMPARE(timeline.relatedTo({3}), (std::vector<trace::Event>{{2, true}, {1, true}}));
        QCOMPARE(timeline.relatedTo({1, true}), std::vector<trace::Event>{{1}});
        QCOMPARE(timeline.eventAt(1, 2500 * us, 0), (trace::Event{2, true}));
        VERIFY_CONTAINS(join(timeline.detailsOf({2, true})), "clEnqueueNDRangeKernel at app.cpp:41");
        QCOMPARE(Search(*run.trace, " BLUR").next(2, 1), (trace::Event{0, true}));
        QCOMPARE(Search(*run.trace, "finish").next(none, -1), trace::Event{3});
        QVERIFY(!Search(*run.trace, "sobel").next(none, 1));
    }

    void aSearchReachesIntoEventsTooSmallToTellApart()
    {
        MadeUpTrace run;
        for (int i = 0; i < 1000; ++i)
            run.call(i == 555 ? Function::clFlush : Function::clSetKernelArg, us);
        const Timeline timeline(run.trace);
        const Search search(*run.trace, "flush");
        auto marks = timeline.marks(0, {0, 1000 * us}, 10);
        QCOMPARE(marks.size(), 10U);
        std::erase_if(marks, [&](const Mark& mark) { return !timeline.mayMatch(0, mark, search); });
        QCOMPARE(marks.size(), 1U);
        QCOMPARE(marks[0].left, 5.0);
    }

    void theCurvesBehindTransfersReachTheirSize()
    {
        const auto full = SimulatedLinks()();
        auto newer = std::make_shared<Run>(*full);
        for (auto& series : newer->series)
            std::erase_if(series.points, [](const Point& point) { return point.x > 4 * MiB; });
        const MadeUpTrace run;
        Pricing pricing;
        addCurves(pricing, *run.trace, newer, true);
        addCurves(pricing, *run.trace, full, true);
        const auto& points = pricing[0].curveOf(Price::PagedUpload).second->points;
        QVERIFY(pricing[0].curveOf(Price::PagedUpload, *points.back().x).first == newer);
        QVERIFY(pricing[0].curveOf(Price::PagedUpload, *points.back().x + 1).first == full);
    }

    void quantilesAreWithinTwoPercent()
    {
        Distribution times;
        for (Time i = 1000; i > 0; --i)
            times.add(i * us);
        QVERIFY(std::abs(*times.quantile(0.5) / 500e-6 - 1) < 0.02 &&
                std::abs(*times.quantile(0.95) / 950e-6 - 1) < 0.02);
        QCOMPARE(*times.quantile(1), 1e-3);
    }

    void transfersLieAtTheirRateOverTheDevicesCurves()
    {
        const auto profile =
            MadeUpTrace().repeat(30, [](auto& it) { it.upload(4'000'000, 1998 * us); }).profile(SimulatedLinks()());
        const auto figure = transfersFigure(profile, Direction::Upload).value();
        QCOMPARE(figure.curves.size(), 2U);
        QCOMPARE(figure.markers.size(), 1U);
        QVERIFY(std::abs(figure.markers[0].value - 2) < 0.01);
        QVERIFY(!transfersFigure(profile, Direction::Download));
    }
};

REGISTER_TEST(TimelineTest)
#include "test_timeline.moc"
