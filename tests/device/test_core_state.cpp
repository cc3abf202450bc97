// Comparisons of runs whose measuring core was shared, slowed or far from the workers' in some of their passes.
#include "device/noisy_runs.h"
#include "support.h"

#include "analysis/comparison.h"

#include <span>

using namespace clscope;

class CoreStateTest : public QObject, NoisyRuns {
    Q_OBJECT

    struct Side {
        std::string_view passes; ///< a letter each: alone, shared, or with a low clock
        double slowdown = 1;
        double sensitivity = 1;
    };

    Run runOf(const Side& side)
    {
        const char* curve = "transfer.h2d/pinned-direct";
        auto run = *noisy({.isAll = true}, side.slowdown, curve, curve);
        for (auto& point : run.series.front().points) {
            const double alone = std::exchange(point.seconds, {}).front().front();
            for (const char state : side.passes) {
                const double clock = state == 'l' ? 1.2 : 1;
                point.seconds.push_back(
                    {alone * drawn(0.004) * std::pow(state == 's' ? 1.25 : clock, side.sensitivity)});
                point.passMetrics[crowdingMetric].push_back(state == 's' ? 1.9 : 0.96);
                point.passMetrics[chainMetric].push_back(6e-7 * clock);
            }
            summarise(run.series.front(), point);
        }
        return run;
    }

    /// On a CPU; a letter for each pass: its processors lie close or far apart, or only seem far.
    Run cpuRunOf(std::string_view distances, double slowdown = 1)
    {
        auto run = runOf({std::string(distances.size(), 'a'), slowdown});
        for (auto& point : run.series.front().points) {
            for (std::size_t pass = 0; pass < distances.size(); ++pass) {
                point.seconds[pass].front() *= distances[pass] == 'f' ? 3 : 1;
                point.passMetrics[handOffMetric].push_back((distances[pass] == 'c' ? 28e-6 : 40e-6) * drawn(0.02));
            }
            summarise(run.series.front(), point);
        }
        return run;
    }

    /// On a CPU; a letter for each pass, whose every size lies on the low level or on the high one.
    Run onLevels(std::string_view levels, double high, double slowdown = 1)
    {
        auto run = cpuRunOf(std::string(levels.size(), 'c'), slowdown);
        run.devices.at(0).properties["CL_DEVICE_TYPE"] = Strings{"CL_DEVICE_TYPE_CPU"};
        for (auto& point : run.series.front().points)
            for (std::size_t pass = 0; pass < levels.size(); ++pass)
                point.seconds[pass].front() *= levels[pass] == 'h' ? high : 1;
        return run;
    }

    Run pinnedOnLevels(std::string_view levels, double high, double slowdown = 1)
    {
        auto run = *withMetric(std::make_shared<Run>(onLevels(levels, high, slowdown)), pinnedWorkersMetric, 1);
        run.series.front().clock = timed_by::event;
        return run;
    }

    static Comparison compared(const Run& base, const Run& current)
    {
        return compareRuns({std::make_shared<Run>(base)}, {std::make_shared<Run>(current)});
    }

    CurveChange changeOf(const Side& base, const Side& current)
    {
        return compared(runOf(base), runOf(current)).curves.at(0);
    }

    static bool isNear(const std::optional<double>& ratio, double wanted)
    {
        return std::abs(ratio.value_or(0) / wanted - 1) < 0.04;
    }

private Q_SLOTS:
    void aCoreThatWasSharedMoreIsNoChange()
    {
        const auto comparison = compared(runOf({"asaasas"}), runOf({"sassasa"}));
        const auto& curve = comparison.curves.at(0);
        QCOMPARE(curve.change, Change::Same);
        QVERIFY(isNear(curve.ratio, 1));
        QVERIFY(isNear(curve.measuredRatio, 0.8));
        VERIFY_CONTAINS(cellsOf(curve, 5)[2], "× (measured 0.8");
        QVERIFY(reachOf(comparison).find("The speed of 1 curve is corrected") != std::string::npos);
    }

    void norIsOneThatWasClockedLower()
    {
        const auto curve = changeOf({"asaasas"}, {"lllllll"});
        QVERIFY(isNear(curve.measuredRatio, 1 / 1.2));
        QVERIFY(curve.ratio > 0.92);
    }

    void aSlowdownShowsThroughTheSharing()
    {
        auto base = runOf({"sassasa"});
        const auto current = runOf({"asaasas", 1.2});
        QCOMPARE(compared(base, current).curves.at(0).change, Change::Slower);
        base.series.front().points.front().passMetrics.clear();
        const auto blind = compared(base, current).curves.at(0);
        QCOMPARE(blind.change, Change::Unclear);
        QCOMPARE(blind.ratio, blind.measuredRatio);
    }

    void aCurveThatSharingLeavesAloneKeepsItsSlowdown()
    {
        const auto curve = changeOf({"asaaaaa", 1, 0}, {"sssssas", 1.25, 0});
        QCOMPARE(curve.change, Change::Slower);
        QVERIFY(isNear(curve.ratio, 0.8));
    }

    void aDifferenceBetweenTheSidesTeachesNothing() { QVERIFY(isNear(changeOf({"aaaaa"}, {"sssss"}).ratio, 0.8)); }

    void onlyPassesWithCloseProcessorsAreCompared()
    {
        const auto curve = compared(cpuRunOf("ccscfcsc"), cpuRunOf("fcffcfcf")).curves.at(0);
        QCOMPARE(curve.change, Change::Unclear); // so large a correction is not trusted
        QVERIFY(isNear(curve.ratio, 1));
        QVERIFY(isNear(curve.measuredRatio, 1 / 3.0));
        const auto slowed = compared(cpuRunOf("ccfcfcfc"), cpuRunOf("cfccfcfc", 1.25)).curves.at(0);
        QCOMPARE(slowed.change, Change::Slower);
        QVERIFY(isNear(slowed.ratio, 0.8));
    }

    void aRunWhoseProcessorsStayedApartProvesLittle()
    {
        const auto comparison = compared(cpuRunOf("cccccc"), cpuRunOf("ffffff"));
        QCOMPARE(comparison.curves.at(0).change, Change::Unclear);
        VERIFY_CONTAINS(reachOf(comparison), "slower to wake each other on one side, so 1 curve had to");
        QCOMPARE(compared(cpuRunOf("cccccc"), cpuRunOf("ffffff", 4)).curves.at(0).change, Change::Slower);
        QCOMPARE(compared(cpuRunOf("ffffff"), cpuRunOf("ffffff", 1.25)).curves.at(0).change, Change::Slower);
    }

    void besideOtherWorkAllPassesCount()
    {
        for (const double share : {0.02, 0.4}) {
            const auto current = withMetric(std::make_shared<Run>(cpuRunOf("fcffcfcf")), otherWorkMetric, share);
            QVERIFY(isNear(compared(cpuRunOf("cccccc"), *current).curves.at(0).ratio, share < 0.1 ? 1 : 1 / 3.0));
        }
    }

    void oneSizeOfACpuMustChangeTwofold()
    {
        const auto changeWith = [&](const char* type, double slowdown) {
            auto [base, current] = std::pair(cpuRunOf("cccccc"), cpuRunOf("cccccc"));
            for (auto& pass : current.series.front().points.at(1).seconds)
                pass.front() *= slowdown;
            current.devices.at(0).properties["CL_DEVICE_TYPE"] = base.devices.at(0).properties["CL_DEVICE_TYPE"] =
                Strings{type};
            return compared(base, current).curves.at(0).change;
        };
        QCOMPARE(changeWith("CL_DEVICE_TYPE_GPU", 1.8), Change::Slower);
        QCOMPARE(changeWith("CL_DEVICE_TYPE_CPU", 1.8), Change::Unclear);
        QCOMPARE(changeWith("CL_DEVICE_TYPE_CPU", 2.5), Change::Slower);
    }

    void aCpusOnlySizeMayStayOnEitherOfItsLevels()
    {
        const auto changeWith = [&](const char* type) {
            const auto sideOf = [&](std::string_view levels) {
                auto run = cpuRunOf(std::string(levels.size(), 'c'));
                run.devices.at(0).properties["CL_DEVICE_TYPE"] = Strings{type};
                run.series.front().points.resize(1);
                for (std::size_t pass = 0; pass < levels.size(); ++pass)
                    run.series.front().points.front().seconds[pass].front() *= levels[pass] == 'h' ? 1.14 : 1;
                return run;
            };
            return compared(sideOf("llhllllhllll"), sideOf("hhhhlhhhhlhh")).curves.at(0).change;
        };
        QCOMPARE(changeWith("CL_DEVICE_TYPE_GPU"), Change::Slower);
        QCOMPARE(changeWith("CL_DEVICE_TYPE_CPU"), Change::Unclear);
    }

    void aLevelThatBothSidesHaveMetIsNoRegression()
    {
        const auto changeOfFour = [&](std::string_view before, std::string_view after, double slowdown) {
            std::array<Runs, 2> sides;
            for (int run = 0; run < 4; ++run) {
                sides[0].push_back(std::make_shared<Run>(onLevels(before, 1.4)));
                sides[1].push_back(std::make_shared<Run>(onLevels(after, 1.4, slowdown)));
            }
            return compareRuns(sides[0], sides[1]).curves.at(0).change;
        };
        QCOMPARE(changeOfFour("lllhllhll", "hhlhhhhlh", 1), Change::Unclear);
        QCOMPARE(changeOfFour("lllhllhll", "lllhllhll", 1.15), Change::Slower);
        QCOMPARE(compared(onLevels("llllllllh", 1.4), onLevels("lhhhhhhhh", 1.4)).curves.at(0).change, Change::Unclear);
    }

    void aCpusSteadyCurveMayHaveTheLevelsOfThoseLikeIt()
    {
        const auto changeBeside = [&](std::string_view others, double slowdown) {
            const auto sideOf = [&](double by) {
                auto run = onLevels("lllllllll", 1, by);
                for (const auto* variant : {"paged-direct", "paged-mapped"})
                    run.series.emplace_back(onLevels(others, 1.2).series.front()).variant = variant;
                return run;
            };
            return compared(sideOf(1), sideOf(slowdown)).curves.at(0).change;
        };
        QCOMPARE(changeBeside("lllllllll", 1.15), Change::Slower);
        QCOMPARE(changeBeside("lhlhlhlhl", 1.15), Change::Unclear);
        QCOMPARE(changeBeside("lhlhlhlhl", 1.3), Change::Slower);
    }

    void amongRepeatsALevelMustShowInMostRuns()
    {
        const auto changeBetween = [&](const Strings& before, const Strings& after) {
            const auto runsOf = [&](const Strings& side) {
                return mapped(side, [&](const std::string& levels) {
                    return RunPtr(std::make_shared<Run>(onLevels(levels, 1.3)));
                });
            };
            return compareRuns(runsOf(before), runsOf(after)).curves.at(0).change;
        };
        QCOMPARE(
            changeBetween({"lllllll", "lllhlll", "lllllll", "lllllll"}, {"hhhhhhh", "hhhhhhh", "hlhhhhh", "hhhhhhh"}),
            Change::Slower);
        QCOMPARE(
            changeBetween({"lllllll", "lllhlll", "hllllll", "llllllh"}, {"hhhlhhh", "hhhhhhh", "hlhhhhh", "hhhhhhl"}),
            Change::Unclear);
    }

    void aCpusLargestSizeIsNotExemptFromLuck()
    {
        const auto changeWith = [&](std::size_t slowedSizes, double slowdown) {
            std::array<Runs, 2> sides;
            for (std::size_t i = 0; i < 8; ++i) {
                auto run = onLevels("lllll", 1);
                for (auto& point : std::span(run.series.front().points).last(i < 4 ? 0 : slowedSizes))
                    for (auto& pass : point.seconds)
                        pass.front() *= slowdown;
                sides[i / 4].push_back(std::make_shared<Run>(run));
            }
            return compareRuns(sides[0], sides[1]).curves.at(0).change;
        };
        QCOMPARE(changeWith(1, 1.3), Change::Unclear);
        QCOMPARE(changeWith(2, 1.3), Change::Slower);
        QCOMPARE(changeWith(1, 1.7), Change::Slower);
    }

    void aCurveThatIgnoresDistanceKeepsAllItsPasses()
    {
        const auto comparison = compared(cpuRunOf("cscscs"), cpuRunOf("ssssss", 1.12));
        QCOMPARE(comparison.curves.at(0).change, Change::Slower);
        QCOMPARE(comparison.curvesApart, 0U);
    }

    void oneSlowPassDoesNotShowThatAPinnedKernelFeelsDistance()
    {
        const auto pinned = [&](std::string_view levels, double handOffs, double slowdown) {
            auto run = pinnedOnLevels(levels, 1.35, slowdown);
            for (auto& point : run.series.front().points)
                for (auto& seconds : point.passMetrics[handOffMetric])
                    seconds *= handOffs;
            return run;
        };
        const auto changeFrom = [&](std::string_view levels) {
            return compared(pinned(levels, 1, 1), pinned("llllllll", 1.5, 2)).curves.at(0).change;
        };
        QCOMPARE(changeFrom("llhlllll"), Change::Slower);
        QCOMPARE(changeFrom("lhlhlhlh"), Change::Unclear);
    }

    void passesOffTheFloorAreLeftOut()
    {
        const auto changeOfOneSize = [&](double slowdown) {
            auto [base, current] =
                std::pair(pinnedOnLevels("lhllhlhl", 1.3), pinnedOnLevels("hllhhlhl", 1.3, slowdown));
            for (auto* run : {&base, &current})
                run->series.front().points.resize(1);
            return compared(base, current).curves.at(0);
        };
        QVERIFY(isNear(changeOfOneSize(1).ratio, 1));
        QCOMPARE(changeOfOneSize(1.12).change, Change::Slower);
        QVERIFY(isNear(changeOfOneSize(1.12).ratio, 1 / 1.12));
    }

    void aLossInMostPassesIsNotCalledTheSame()
    {
        const auto curve = compared(onLevels("lllllll", 1.5), onLevels("hlhlhlh", 1.5)).curves.at(0);
        QCOMPARE(curve.change, Change::Unclear);
        QVERIFY(isNear(curve.ratio, 1));
        QVERIFY(isNear(curve.measuredRatio, 1 / 1.5));
    }

    void handOffsThatScatterPutNoSideApart()
    {
        const auto scattered = [&](const Samples& microseconds, double slowdown) {
            auto run = onLevels("lhlllhl", 1.3, slowdown);
            for (auto& point : run.series.front().points)
                point.passMetrics[handOffMetric] = mapped(microseconds, [](double one) { return 1e-6 * one; });
            return run;
        };
        const auto comparison =
            compared(scattered({28, 57, 30, 46, 29, 48, 45}, 1), scattered({44, 58, 46, 42, 45, 64, 37}, 1.25));
        QCOMPARE(comparison.curvesApart, 0U);
        QCOMPARE(comparison.curves.at(0).change, Change::Slower);
    }

    void aSizeThatFewRepeatsHaveMayHaveDrifted()
    {
        const auto changeIfIn = [&](std::size_t runsWithIt) {
            std::array<Runs, 2> sides;
            for (std::size_t i = 0; i < 8; ++i) {
                auto run = onLevels("lllll", 1);
                auto& points = run.series.front().points;
                for (auto& pass : points.back().seconds)
                    pass.front() *= i < 4 ? 1 : 1.7;
                points.resize(points.size() - (i % 4 >= runsWithIt));
                sides[i / 4].push_back(std::make_shared<Run>(run));
            }
            return compareRuns(sides[0], sides[1]).curves.at(0).change;
        };
        QCOMPARE(changeIfIn(1), Change::Unclear);
        QCOMPARE(changeIfIn(3), Change::Slower);
    }

    void aPaceCountsAsFarAsTheCoresStateBearsItOut()
    {
        const auto hostRatioWith = [&](std::string_view passes) {
            return compareRuns({withMetric(std::make_shared<Run>(runOf({"aaaaa"})), hostPaceMetric, 4e-6)},
                               {withMetric(std::make_shared<Run>(runOf({passes})), hostPaceMetric, 5.4e-6)})
                .hostRatio;
        };
        QVERIFY(isNear(hostRatioWith("aaaaa"), 1));
        QVERIFY(isNear(hostRatioWith("lllll"), 1 / 1.2));
        QVERIFY(isNear(hostRatioWith("sssss"), 4 / 5.4));
    }

    void aDisturbedPassThatWasRepeatedCostsLittleBesideThreePasses()
    {
        auto current = *noisy({.passes = 0.004, .isAll = true}, 1.12, steadyCurve);
        for (auto& point : findBy(current.series, selectorOf, steadyCurve)->points) {
            append(point.seconds, std::vector(point.seconds));
            point.seconds[1].front() *= 1.6;
        }
        QCOMPARE(compared(*noisy({.passes = 0.004, .isAll = true}), current).regressions(), 1U);
    }

    void anotherHostOrProcessorIsNotCorrected()
    {
        for (const auto part : {&Host::name, &Host::processor}) {
            auto current = runOf({"sassasa"});
            current.host.*part = "another";
            QVERIFY(isNear(compared(runOf({"asaasas"}), current).curves.at(0).ratio, 0.8));
        }
    }

    void statesThatDoNotFitThePassesAreIgnored()
    {
        for (const auto& states : {Samples{1, 2}, Samples(7, -1)}) {
            auto current = runOf({"sassasa"});
            current.series.front().points.back().passMetrics[crowdingMetric] = states;
            QVERIFY(isNear(compared(runOf({"asaasas"}), current).curves.at(0).ratio, 0.8));
        }
    }

    void theStatesAreStored()
    {
        const auto run = runOf({"asl"});
        QVERIFY(parseResults(resultsText(run)).series == run.series);
    }
};

REGISTER_TEST(CoreStateTest)
#include "test_core_state.moc"
