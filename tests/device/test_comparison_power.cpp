// How often a comparison finds a slowdown, and how often it finds one that is not there: a real run, with seeded noise.
#include "device/noisy_runs.h"
#include "device/simulated_links.h"
#include "support.h"

#include "analysis/comparison.h"
#include "model/selection.h"

using namespace clscope;

class ComparisonPowerTest : public QObject, NoisyRuns {
    Q_OBJECT

    int alarmsIn40(const Noise& noise, double slowdown, const std::string& slowed = "transfer.",
                   const std::string& kept = "")
    {
        int alarms = 0;
        for (int trial = 0; trial < 40; ++trial)
            alarms +=
                compareRuns({noisy(noise, 1, "", kept)}, {noisy(noise, slowdown, slowed, kept)}).regressions() > 0;
        qInfo("%d of 40 at %g×", alarms, slowdown);
        return alarms;
    }

private Q_SLOTS:
    void slowerTransfersAreFound()
    {
        for (const char* kept : {"", "transfer."}) {
            QVERIFY(alarmsIn40({0.02}, 1.1, "transfer.", kept) >= 38);
            QVERIFY(alarmsIn40({0.04}, 1.25, "transfer.", kept) >= 38);
        }
        QVERIFY(alarmsIn40({0.02}, 1.1, "") >= 38);
        QVERIFY(alarmsIn40({0.02, 0.01, 0.015}, 1.1) >= 38);
        QVERIFY(alarmsIn40({0.02}, 1.2, "transfer.h2d/pinned-direct") >= 38);
    }

    void noiseAndDriftRaiseNoAlarm()
    {
        for (const Noise& noise : {Noise{0.02}, {0.04}, {0.15}, {0.02, 0.03}, {0.02, 0, 0.03}, {0.04, 0.02, 0.02}})
            QVERIFY(alarmsIn40(noise, 1) <= 2);
    }

    void noisyCurvesDoNotBlindASteadyOne()
    {
        const auto side = [&](double slowdown) {
            auto run = *noisy({0.15, 0.1});
            const auto steady = noisy({.passes = 0.005, .isAll = true}, slowdown, steadyCurve);
            for (std::size_t i = 0; i < run.series.size(); ++i)
                if (run.series[i].unit == "GB/s")
                    run.series[i] = steady->series[i];
            return std::make_shared<Run>(run);
        };
        const auto comparison = compareRuns({side(1)}, {side(1.12)});
        QCOMPARE(comparison.regressions(), 1U);
        QCOMPARE(findBy(comparison.curves, &CurveChange::change, Change::Slower)->series->variant, "pinned-direct");
    }

    void aLossAtOneOfOnlyTwoSizesIsFound()
    {
        const auto side = [&](std::size_t slowed, double slowdown) {
            auto run = *noisy({.passes = 0.002, .isAll = true}, 1, steadyCurve, "transfer.h2d");
            auto& points = findBy(run.series, selectorOf, steadyCurve)->points;
            points.resize(2);
            for (auto& pass : points[slowed].seconds)
                pass[0] *= slowdown;
            return RunPtr(std::make_shared<Run>(run));
        };
        QCOMPARE(compareRuns({side(0, 1)}, {side(0, 1)}).regressions(), 0U);
        for (const std::size_t slowed : {0, 1})
            QCOMPARE(compareRuns({side(0, 1)}, {side(slowed, 1.3)}).regressions(), 1U);
    }

    void aCurvesOnlyPointHasItsVerdict()
    {
        const auto side = [&](double slowdown) {
            auto run = *noisy({.isAll = true}, 1, steadyCurve, steadyCurve);
            auto& series = run.series.front();
            series.points.resize(1);
            series.points[0].seconds = {{1}, {1.01}, {0.99}, {3}, {1}, {1.01}, {0.99}};
            for (auto& pass : series.points[0].seconds)
                pass[0] *= slowdown;
            return RunPtr(std::make_shared<Run>(run));
        };
        const auto curve = compareRuns({side(1)}, {side(1.2)}).curves.at(0);
        QCOMPARE(curve.change, Change::Slower);
        QCOMPARE(curve.points[0].change, Change::Slower);
        QVERIFY(curve.points[0].interval->high < 1);
    }

    void blurredSizesDoNotBlindTheSharpOnesOfTheirCurve()
    {
        const auto side = [&](double slowdown) {
            auto run = *noisy({.passes = 0.002, .isAll = true}, slowdown, steadyCurve, "transfer.h2d");
            auto& points = findBy(run.series, selectorOf, steadyCurve)->points;
            for (auto& point : std::span(points).first(points.size() / 2))
                for (auto& pass : point.seconds)
                    pass[0] *= drawn(0.1);
            return RunPtr(std::make_shared<Run>(run));
        };
        int found = 0;
        int alarms = 0;
        for (int trial = 0; trial < 40; ++trial) {
            found += compareRuns({side(1)}, {side(1.1)}).regressions() > 0;
            alarms += compareRuns({side(1)}, {side(1)}).regressions() > 0;
        }
        QVERIFY2(found >= 38 && alarms <= 2, (std::to_string(found) + " " + std::to_string(alarms)).c_str());
    }

    void theLargestSizesSpeakForABlurredCurve()
    {
        // The passes of all but the two largest sizes differ by a tenth.
        const auto side = [&](double ofAll, double ofTheLargest, double theirNoise) {
            auto run = *noisy({.isAll = true}, ofAll, steadyCurve, "transfer.h2d");
            auto& points = findBy(run.series, selectorOf, steadyCurve)->points;
            for (std::size_t i = 0; i < points.size(); ++i)
                for (std::size_t pass = 0; pass < 3; ++pass) {
                    const bool isLarge = i + 2 >= points.size();
                    points[i].seconds[pass][0] *=
                        (isLarge ? ofTheLargest : 1) * std::pow(1 + (isLarge ? theirNoise : 0.1), (pass + i) % 3 - 1.0);
                }
            return RunPtr(std::make_shared<Run>(run));
        };
        const auto verdict = [&](double ofAll, double ofTheLargest, double theirNoise) {
            const auto curves = compareRuns({side(1, 1, theirNoise)}, {side(ofAll, ofTheLargest, theirNoise)}).curves;
            return findBy(curves, [](const CurveChange& one) { return selectorOf(*one.series); }, steadyCurve)->change;
        };
        QCOMPARE(verdict(1.1, 1, 0.002), Change::Slower);
        QVERIFY(verdict(1, 1.1, 0.002) != Change::Slower);
        QCOMPARE(verdict(1, 1.25, 0.05), Change::Unclear);
    }

    void driftingNoisyCurvesDoNotBlindSteadyOnesOfAnotherKind()
    {
        const auto side = [&](double drift, double slowdown) {
            auto run = *noisy({.passes = 0.04, .isAll = true}, drift, "");
            const auto steady = noisy({.passes = 0.002, .isAll = true}, slowdown, "compute.peak/fp32");
            for (std::size_t i = 0; i < run.series.size(); ++i)
                if (run.series[i].clock == timed_by::event)
                    run.series[i] = steady->series[i];
            return RunPtr(std::make_shared<Run>(run));
        };
        const auto comparison = compareRuns({side(1, 1)}, {side(1.06, 1.1)});
        const auto selector = [](const CurveChange& curve) { return selectorOf(*curve.series); };
        QCOMPARE(findBy(comparison.curves, selector, "compute.peak/fp32")->change, Change::Slower);
    }

    void theHistoryShowsDriftThatPassesDoNot()
    {
        SimulatedLinks simulate;
        auto next = [&, id = 0](double slowdown) mutable {
            auto run = *simulate(slowdown, 0.002);
            run.id = run.started = std::to_string(100 + ++id);
            return RunPtr(std::make_shared<Run>(run));
        };
        const auto historyWith = [&](double drift) {
            return CompareOptions{.history = mapped(Samples(8), [&](double) { return next(drawn(drift)); })};
        };
        const auto base = next(1);
        const auto muchSlower = next(1.15);
        QCOMPARE(compareRuns({base}, {muchSlower}).regressions(), 2U);
        const auto drifting = compareRuns({base}, {muchSlower}, historyWith(0.15));
        QCOMPARE(drifting.regressions(), 0U);
        QCOMPARE(drifting.earlierRuns, 8U);
        const auto slower = next(1.07);
        QCOMPARE(compareRuns({base}, {slower}).regressions(), 0U);
        QCOMPARE(compareRuns({base}, {slower}, historyWith(0)).regressions(), 2U);
    }

    void aFirstPassThatIsSlowInEveryRunIsNoNoise()
    {
        const auto side = [&](double slowdown) {
            auto run = *noisy({.isAll = true}, slowdown, "", steadyCurve);
            for (auto& point : run.series[0].points) {
                point.seconds.resize(6, point.seconds[0]);
                for (auto& pass : point.seconds)
                    pass[0] *= drawn(0.005) * (&pass == point.seconds.data() ? 3 : 1);
            }
            return RunPtr(std::make_shared<Run>(run));
        };
        QCOMPARE(compareRuns({side(1)}, {side(1)}).curves[0].change, Change::Same);
        QCOMPARE(compareRuns({side(1)}, {side(1.15)}).regressions(), 1U);
    }

    void mediansThatFallOnDifferentLevelsAreNoChange()
    {
        const auto side = [&](const Samples& percents) {
            auto run = *noisy({.passes = 0.002, .isAll = true});
            for (auto& point : findBy(run.series, selectorOf, steadyCurve)->points)
                point.seconds = mapped(percents, [&, usual = point.seconds[0][0]](double percent) {
                    return Samples{usual * std::exp(percent / 100)};
                });
            return std::make_shared<Run>(run);
        };
        const auto base = side({17, 15, 13, -2, -3, -2, -1});
        QCOMPARE(compareRuns({base}, {side({22, 21, 22, 4, 3, 13, 13})}).regressions(), 0U);
        QCOMPARE(compareRuns({base}, {side({31, 29, 27, 12, 11, 12, 13})}).regressions(), 1U);
    }

    void oneDisturbedPassOfSevenHidesNothing()
    {
        const auto side = [&](double slowdown, std::size_t disturbed) {
            auto run = *noisy({.isAll = true}, slowdown, steadyCurve, "transfer.h2d");
            for (auto& series : run.series)
                for (auto& point : series.points) {
                    point.seconds.resize(7, point.seconds[0]);
                    for (auto& pass : point.seconds)
                        pass[0] *= drawn(0.01);
                    point.seconds[disturbed][0] *= selectorOf(series) == steadyCurve ? 3 : 1;
                }
            return RunPtr(std::make_shared<Run>(run));
        };
        QCOMPARE(compareRuns({side(1, 2)}, {side(1, 5)}).regressions(), 0U);
        QCOMPARE(compareRuns({side(1, 2)}, {side(1.25, 5)}).regressions(), 1U);
    }

    void fourRunsASideFindATenth()
    {
        const auto side = [&](double slowdown) {
            return mapped(Samples(4), [&](double) { return noisy({0.02, 0.02}, slowdown, "", steadyCurve); });
        };
        int found = 0;
        int alarms = 0;
        for (int trial = 0; trial < 40; ++trial) {
            found += compareRuns(side(1), side(1.1)).regressions() > 0;
            alarms += compareRuns(side(1), side(1)).regressions() > 0;
        }
        QVERIFY2(found >= 38 && alarms <= 2, (std::to_string(found) + " " + std::to_string(alarms)).c_str());
    }

    void noisyPassesAloneAreNoBursts()
    {
        const auto detectableWith = [&](double bursts) {
            const auto side = [&] { return noisy({.passes = 0.08, .curves = bursts, .isAll = true}); };
            const auto selector = [](const CurveChange& curve) { return selectorOf(*curve.series); };
            const auto comparison = compareRuns({side()}, {side()});
            return *findBy(comparison.curves, selector, steadyCurve)->detectable;
        };
        QVERIFY(detectableWith(0) < 0.2); // 3.5 times the passes' spread would be 22%
        QVERIFY(detectableWith(0.15) > 0.22);
    }

    void aNoisyCpuDoesNotBlindTheCardBesideIt()
    {
        const auto side = [&](double slowdown) {
            auto run = *noisy({.passes = 0.005, .isAll = true}, slowdown, steadyCurve, "transfer.h2d");
            auto& cpu = run.devices.emplace_back(Device{.id = "9:0", .key = "cpu", .name = "cpu"});
            cpu.properties["CL_DEVICE_TYPE"] = Strings{"CL_DEVICE_TYPE_CPU"};
            const auto rough = noisy({0.15});
            for (auto series : rough->series) {
                series.devices = {cpu.id};
                run.series.push_back(series);
            }
            return RunPtr(std::make_shared<Run>(run));
        };
        QCOMPARE(compareRuns({side(1)}, {side(1.15)}).regressions(), 1U);
    }

    void aCpusNoisyTransfersDoNotBlindItsPinnedKernels()
    {
        const auto detectableWith = [&](bool arePinned, double kernelNoise) {
            const auto side = [&] {
                auto run = *noisy({0.15});
                run.devices.at(0).properties["CL_DEVICE_TYPE"] = Strings{"CL_DEVICE_TYPE_CPU"};
                auto kernels = noisy({.passes = kernelNoise, .isAll = true}, 1, "", "compute.");
                kernels = arePinned ? withMetric(kernels, pinnedWorkersMetric, 1) : kernels;
                for (const auto& series : kernels->series)
                    *findBy(run.series, selectorOf, selectorOf(series)) = series;
                return RunPtr(std::make_shared<Run>(run));
            };
            double least = 1;
            for (const auto& curve : compareRuns({side()}, {side()}).curves)
                if (curve.series->experiment.starts_with("compute.") && curve.detectable)
                    least = std::min(least, *curve.detectable);
            return least;
        };
        QVERIFY(detectableWith(true, 0.005) < 0.1);
        QVERIFY(detectableWith(false, 0.005) > 0.25);
        QVERIFY(detectableWith(true, 0.15) > 0.25); // where some agree, that is luck
    }

    void oneSmallSizeAloneMustChangeByHalf()
    {
        const auto regressions = [&](std::vector<std::size_t> fromTheEnd, double slowdown) {
            const auto side = [&] { return noisy({.passes = 0.002, .isAll = true}, 1, "", "memory.bandwidth/read"); };
            auto run = *side();
            for (const auto place : fromTheEnd)
                for (auto& pass : run.series[0].points.rbegin()[static_cast<std::ptrdiff_t>(place)].seconds)
                    pass[0] *= slowdown;
            return compareRuns({side()}, {std::make_shared<Run>(run)}).regressions();
        };
        QCOMPARE(regressions({2}, 1.3), 0U);
        QCOMPARE(regressions({2}, 10), 1U);
        QCOMPARE(regressions({2, 3}, 1.3), 1U);
        QCOMPARE(regressions({0}, 1.3), 1U);
    }

    void anAllocationOfOneSizeMustTakeTwiceAsLong()
    {
        const auto regressions = [&](double slowdown) {
            const auto side = [&] {
                return noisy({.passes = 0.002, .isAll = true}, 1, "", "transfer.setup/device-buffer");
            };
            auto run = *side();
            for (auto& pass : run.series[0].points.back().seconds)
                pass[0] *= slowdown;
            return compareRuns({side()}, {std::make_shared<Run>(run)}).regressions();
        };
        QCOMPARE(regressions(1.7), 0U);
        QCOMPARE(regressions(3), 1U);
    }

    void curvesThatWaverShowADriftThatSteadyOnesDoNot()
    {
        const auto wavering = [&](double drift) {
            auto run = *withMetric(noisy({.isAll = true}), hostPaceMetric, 5e-6);
            for (auto& series : run.series)
                for (auto& point : series.points)
                    for (std::size_t pass = 0; pass < point.seconds.size() && series.clock == timed_by::host; ++pass)
                        point.seconds[pass][0] *= drift * (0.97 + 0.03 * static_cast<double>(pass));
            return std::make_shared<Run>(run);
        };
        const auto leastLossWith = [&](double drift) {
            const auto curves = compareRuns({wavering(1)}, {wavering(drift)}).curves;
            return -std::log1p(
                -*findBy(
                      curves, [](const CurveChange& one) { return selectorOf(*one.series); }, steadyCurve)
                      ->detectable);
        };
        VERIFY_NEAR(leastLossWith(1.07) - leastLossWith(1.04), std::log(1.07 / 1.04));
        VERIFY_NEAR(leastLossWith(1), 0.033 - std::log(0.95)); // what its process's own luck may do
    }
};

REGISTER_TEST(ComparisonPowerTest)
#include "test_comparison_power.moc"
