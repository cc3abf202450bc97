// What a comparison puts down to the host's pace, and to other programs on it.
#include "device/noisy_runs.h"
#include "support.h"

#include "analysis/comparison.h"

using namespace clscope;

class HostDriftTest : public QObject, NoisyRuns {
    Q_OBJECT

private Q_SLOTS:
    void aSlowerHostIsNoRegressionOfTheDevice()
    {
        const auto side = [&](double slowdown, double pace, const char* host = "node", double spread = 0.04) {
            auto run = *noisy({.passes = spread, .isAll = true}, slowdown, "transfer.h2d", "transfer.h2d");
            run.host.name = host;
            return withMetric(std::make_shared<Run>(run), hostPaceMetric, pace * 5e-6);
        };
        const auto base = side(1, 1);
        const auto crowded = compareRuns({base}, {side(1.3, 1.5)});
        QCOMPARE(crowded.regressions(), 0U);
        VERIFY_CONTAINS(reachOf(crowded), "The host itself ran at 0.67× its earlier speed");
        QVERIFY(compareRuns({base}, {side(1.3, 1)}).regressions() > 0);
        QVERIFY(compareRuns({side(1, 1, "node", 0.002)}, {side(1.3, 1.5, "node", 0.002)}).regressions() > 0);
        QVERIFY(compareRuns({base}, {side(4, 1.5)}).regressions() > 0);
        QVERIFY(compareRuns({base}, {side(1.3, 1.5, "other")}).regressions() > 0);
    }

    void aCpusSteadiestCurvesFollowItsPace()
    {
        const auto side = [&](double slowdown, double pace) {
            auto run =
                *withMetric(noisy({.passes = 0.002, .isAll = true}, slowdown, "", "compute."), hostPaceMetric, pace);
            run.devices.at(0).properties["CL_DEVICE_TYPE"] = Strings{"CL_DEVICE_TYPE_CPU"};
            return RunPtr(std::make_shared<Run>(run));
        };
        QCOMPARE(compareRuns({side(1, 5e-6)}, {side(1.2, 6e-6)}).regressions(), 0U);
        QVERIFY(compareRuns({side(1, 5e-6)}, {side(1.2, 5e-6)}).regressions() > 10);
    }

    void aFasterHostMayHideALossBesideTheNoise()
    {
        const auto side = [&](double slowdown, double pace) {
            auto run = *withMetric(noisy({.isAll = true}, slowdown, "", "compute.peak"), hostPaceMetric, pace);
            run.devices.at(0).properties["CL_DEVICE_TYPE"] = Strings{"CL_DEVICE_TYPE_CPU"};
            run.series.resize(1);
            for (auto& point : run.series.front().points)
                for (std::size_t pass = 0; pass < point.seconds.size(); ++pass)
                    point.seconds[pass].front() *= 0.98 + 0.02 * static_cast<double>(pass);
            return RunPtr(std::make_shared<Run>(run));
        };
        QCOMPARE(compareRuns({side(1, 5e-6)}, {side(1.04, 5e-6)}).curves.at(0).change, Change::Same);
        QCOMPARE(compareRuns({side(1, 5e-6)}, {side(1.04, 4.75e-6)}).curves.at(0).change, Change::Unclear);
    }

    void aPaceThatNoCurveFollowsExcusesNothing()
    {
        const auto side = [&](double slowdown, double pace) {
            return withMetric(noisy({.passes = 0.03, .isAll = true}, slowdown, steadyCurve), hostPaceMetric, pace);
        };
        QCOMPARE(compareRuns({side(1, 5e-6)}, {side(1.3, 6.5e-6)}).regressions(), 1U);
    }

    void otherProgramsOnTheCoresAreNoRegression()
    {
        const auto side = [&](double slowdown, double share) {
            const auto run = noisy({.passes = 0.005, .isAll = true}, slowdown, "", "compute.");
            return withMetric(withMetric(run, hostPaceMetric, 5e-6), otherWorkMetric, share);
        };
        const auto base = side(1, 0);
        const auto crowded = compareRuns({base}, {side(2, 0.5)});
        QCOMPARE(crowded.regressions(), 0U);
        VERIFY_CONTAINS(reachOf(crowded), "The host itself ran at 0.50× its earlier speed");
        QVERIFY(compareRuns({base}, {side(2, 0.1)}).regressions() > 10);
    }

    void norIsTheirEndWhichLetsTheCoresSleep()
    {
        const auto regressions = [&](bool arePinned) {
            const auto side = [&](double slowdown, double share) {
                const auto run = withMetric(noisy({.passes = 0.005, .isAll = true}, slowdown, "", "transfer.h2d"),
                                            hostPaceMetric, 5e-6);
                return withMetric(arePinned ? withMetric(run, pinnedWorkersMetric, 1) : run, otherWorkMetric, share);
            };
            return compareRuns({side(1, 0.43)}, {side(1.4, 0)}).regressions();
        };
        QCOMPARE(regressions(false), 0U);
        QVERIFY(regressions(true) > 0);
    }

    void withoutAPaceTheCurveThatHasNoDriverShowsTheHost()
    {
        const auto side = [&](double slowdown, double touching) {
            auto run = *noisy({.passes = 0.03, .isAll = true});
            for (auto& series : run.series)
                for (auto& point : series.points)
                    for (auto& pass : point.seconds)
                        pass[0] *= series.variant == "first-touch"  ? touching
                                   : series.clock == timed_by::host ? slowdown
                                                                    : 1;
            return RunPtr(std::make_shared<Run>(run));
        };
        QCOMPARE(compareRuns({side(1, 1)}, {side(1.2, 1.5)}).regressions(), 0U);
        QVERIFY(compareRuns({side(1, 1)}, {side(1.2, 1)}).regressions() > 20);
    }
};

REGISTER_TEST(HostDriftTest)
#include "test_host_drift.moc"
