// Pairs of simulated runs, and outliers among many.
#include "support.h"

#include "analysis/comparison.h"
#include "analysis/outliers.h"
#include "analysis/views.h"
#include "device/simulated_links.h"
#include "model/errors.h"

using namespace clscope;

class SimulatedComparisonsTest : public QObject {
    Q_OBJECT
    SimulatedLinks simulate;

private Q_SLOTS:
    void noiseRarelyRaisesAnAlarmButASlowdownDoes()
    {
        int alarms = 0;
        for (int i = 0; i < 200; ++i)
            alarms += compareRuns({simulate(1, 0.08)}, {simulate(1, 0.08)}).regressions() > 0;
        QVERIFY2(alarms <= 10, std::to_string(alarms).c_str());
        QCOMPARE(compareRuns({simulate(1, 0.005)}, {simulate(1.1, 0.005, "Renamed GPU")}).regressions(), 2U);
        QCOMPARE(compareRuns({simulate(1, 0.002)}, {simulate(1, 0.002)}).curves.front().change, Change::Same);
        VERIFY_CONTAINS(compareRuns({simulate(1, 0.2)}, {simulate(1, 0.2)}).nextStep, "--preset standard");
    }

    void whatIsUnclearIsMeasuredAgainOnlyAtTheSizesOfTheBase()
    {
        auto base = std::make_shared<Run>(*simulate(1, 0.2));
        for (auto& series : base->series)
            series.points.resize(3);
        QCOMPARE(planToSettle(compareRuns({base}, {simulate(1, 0.2)})).sizes,
                 (std::vector<Bytes>{4 * KiB, 16 * KiB, 64 * KiB}));
    }

    void noisySmallSizesDoNotHideALossAtSteadyLargeOnes()
    {
        const auto withLoss = [&](double factor) {
            auto run = std::make_shared<Run>(*simulate(1, 0.002));
            auto& pinned = run->series[1];
            for (auto& point : pinned.points) {
                if (point.x <= MiB)
                    point.seconds[0][0] *= 1.05, point.seconds[2][0] /= 1.05;
                for (auto& pass : point.seconds)
                    pass[0] *= point.x >= 64 * MiB ? factor : 1;
                summarise(pinned, point);
            }
            return run;
        };
        QCOMPARE(compareRuns({withLoss(1)}, {withLoss(1)}).regressions(), 0U);
        const auto comparison = compareRuns({withLoss(1)}, {withLoss(1.3)});
        QCOMPARE(comparison.regressions(), 1U);
        VERIFY_CONTAINS(cellsOf(comparison.curves[1], 5)[2], "(0.77× at ");
    }

    void aCancelledRunIsNamed()
    {
        auto cancelled = std::make_shared<Run>(*simulate());
        cancelled->status = RunStatus::Cancelled;
        VERIFY_CONTAINS(reachOf(compareRuns({simulate()}, {cancelled})), "A run of the new side was cancelled");
        VERIFY_CONTAINS(reachOf(compareRuns({cancelled}, {simulate()})), "A run of the base was cancelled");
    }

    void oneOddPointDoesNotSpeakForItsCurve()
    {
        const auto changed = [&](double all, double first) {
            auto run = *simulate(all, 0.002);
            for (auto& pass : run.series[0].points.front().seconds)
                pass.front() *= first;
            return compareRuns({simulate(1, 0.002)}, {std::make_shared<Run>(run)});
        };
        QCOMPARE(changed(1, 0.1).curves.front().change, Change::Faster);
        QCOMPARE(changed(1.06, 0.1).curves.front().change == Change::Faster, false);
        VERIFY_CONTAINS(plainText(comparisonDocument(changed(1, 4), false)), "× (0.25× at 4 KiB)");
    }

    void aComparisonDrawsAllRunsOfASideAndNoAbsurdInterval()
    {
        const auto figure = figureOf(compareRuns({simulate(3), simulate(1), simulate(1)}, {simulate(1)}).curves.at(0));
        VERIFY_CONTAINS(figure.curves.at(0).label, "base (3 runs)");
        QVERIFY(std::abs(*figure.curves[0].series->points.back().value / *figure.curves[1].series->points.back().value -
                         1) < 0.1);
        QCOMPARE(mapped(std::vector<Interval>{{0.8, 0.9}, {0.001, 4000}, {0.01, 0.5}, {2, 90}}, speedIntervalText),
                 (Strings{"0.80–0.90", "too wide to tell", "under 0.50", "over 2.00"}));
    }

    void aNamedPairOutranksLikeNames()
    {
        auto current = *simulate(2, 0.002, "Other");
        const auto same = *simulate(1, 0.002);
        current.devices.push_back(same.devices[0]);
        current.devices.back().id = "1:0";
        for (auto series : same.series) {
            series.devices = {"1:0"};
            current.series.push_back(series);
        }
        const Runs base{simulate(1, 0.002)};
        const Runs both{std::make_shared<Run>(current)};
        QCOMPARE(compareRuns(base, both).regressions(), 0U);
        const auto paired = compareRuns(base, both, {.pairs = {"gpu=other"}});
        QCOMPARE(paired.regressions(), 2U);
        QCOMPARE(paired.curves.front().newDevice, "Other");
        QVERIFY_THROWS_EXCEPTION(InputError, compareRuns(base, both, {.pairs = {"gpu=absent"}}));
        QVERIFY_THROWS_EXCEPTION(InputError, compareRuns(base, both, {.pairs = {"gpu"}}));
    }

    void theComparisonViewTakesTheFirstRunsAsNew()
    {
        const Runs runs{simulate(2, 0.002), simulate(1, 0.002)};
        VERIFY_CONTAINS(verdictOf(compareOpenRuns(runs, 1, {})->comparison), "2 regressions in 2 curves");
        VERIFY_CONTAINS(verdictOf(compareOpenRuns({runs[1], runs[0]}, 1, {})->comparison), "2 faster");
        QVERIFY(!compareOpenRuns({runs[0]}, 1, {}));
    }

    void outliersNeedThreeOfAModelAndNameAFailure()
    {
        QCOMPARE(findOutliers({simulate(), simulate(3)}, 5).devices, 0U);
        auto broken = *simulate(1, 0, "GPU", "broken");
        broken.series[0].status = Status::Failed;
        const auto outliers = findOutliers({simulate(), simulate(), simulate(), std::make_shared<Run>(broken)}, 5);
        QCOMPARE(mapped(outliers.found, &Outlier::host), Strings{"broken"});
        QVERIFY(outliers.anySlow());
    }

    void theSlowNodeStandsOut()
    {
        Runs cluster;
        for (int node = 0; node < 30; ++node)
            cluster.push_back(simulate(node == 17 ? 2 : 1, 0.02, "GPU", "node" + std::to_string(node)));
        QCOMPARE(mapped(findOutliers(cluster, 5).found, &Outlier::host), (Strings{"node17", "node17"}));
    }
};

REGISTER_TEST(SimulatedComparisonsTest)
#include "test_simulated_comparisons.moc"
