// Advice and comparison, on runs simulated from links whose truth is known.
#include "support.h"

#include "analysis/comparison.h"
#include "analysis/findings.h"
#include "analysis/outliers.h"
#include "analysis/report.h"
#include "analysis/views.h"
#include "device/simulated_links.h"
#include "experiments/roles/roles.h"
#include "model/errors.h"

using namespace clscope;

class AnalysisTest : public QObject {
    Q_OBJECT
    SimulatedLinks simulate;

private Q_SLOTS:
    void aFitRecoversTheLink()
    {
        const auto fit = *fitRoute(simulate()->series[1]);
        QVERIFY(std::abs(*fit.fixedSeconds / 20e-6 - 1) < 0.01);
        QVERIFY(std::abs(fit.peak / 50 - 1) < 0.01);
        QVERIFY(std::abs(static_cast<double>(*fit.halfPeakSize) / 1e6 - 1) < 0.02);
    }

    void adviceFindsTheCrossoverAndMarksEstimates()
    {
        const auto run = simulate();
        VERIFY_CONTAINS(plainText(adviceOn(*run, {})),
                        "\"paged, direct\" from 4 KiB to 64 KiB; \"pinned, direct\" from 256 KiB to 256 MiB");
        VERIFY_CONTAINS(plainText(adviceOn(*run, {3 * MiB})), "use \"pinned, direct\": 82.9 µs (estimate)");
        VERIFY_CONTAINS(plainText(adviceOn(*run, {4 * MiB, false})), "use \"paged, direct\": 844 µs.");
        VERIFY_CONTAINS(plainText(adviceOn(*run, {GiB})), "To get an answer: clscope run transfer.h2d");
        QVERIFY(rankRoutes(*run, "0:0", {83333}).back().tiesWithBest);
    }

    void aLeadThatRestsOnTiesSaysSo()
    {
        auto run = *simulate();
        auto& pinned = run.series[1];
        pinned.points = run.series[0].points;
        for (auto& pass : pinned.points.front().seconds)
            pass.front() /= 2;
        summarise(pinned, pinned.points.front());
        QCOMPARE(leadsFinding(run, {&run.series[0], &pinned}),
                 "Fastest: \"pinned, direct\" from 4 KiB to 256 MiB (tied with others at 8 of 9 sizes).");

        // Now a third route shares the lead at the first size alone.
        auto third = run.series[0];
        third.points[0] = pinned.points[0];
        third.points[1].seconds = {{1}, {1}, {1}};
        summarise(third, third.points[1]);
        QCOMPARE(leadsFinding(run, {&run.series[0], &pinned, &third}),
                 "No route leads alone: \"pinned, direct\" ties for fastest at every size.");
    }

    void oneSizeIsDrawnAsBars()
    {
        auto run = *simulate();
        for (auto& series : run.series)
            series.points.resize(1);
        const auto figure = figureOf({std::make_shared<Run>(run)}, "transfer.h2d", {});
        QCOMPARE(figure.picture, Picture::Bars);
        QCOMPARE(figure.title, "Host to device · size: 4 KiB");
    }

    void aSlowLinkIsWarnedOf()
    {
        auto run = *simulate(2);
        auto& link = run.devices[0].properties;
        link["PCIE_LINK_SPEED"] = link["PCIE_MAX_LINK_SPEED"] = std::string("32.0 GT/s PCIe");
        link["PCIE_LINK_WIDTH"] = std::uint64_t{8};
        link["PCIE_MAX_LINK_WIDTH"] = std::uint64_t{16};
        VERIFY_CONTAINS(plainText(adviceOn(run, {})), "79% of the 31.5 GB/s");
        VERIFY_CONTAINS(plainText(adviceOn(run, {})), "ran at 32.0 GT/s ×8, below");
    }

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

    void anAnonymousRunNamesNoHostAndNoFolder()
    {
        auto run = *simulate(1, 0, "GPU", "secret-node");
        run.plan.host = run.host.name = "secret-node";
        run.plan.drivers = {"/secret/new.icd"};
        run.notes = {{"connection", "The connection to secret-node was lost."}, {"driver", "/secret/new.icd crashed."}};
        QCOMPARE(resultsText(anonymised(run)).find("secret"), std::string::npos);
    }

    void theRolesThatAdviceAsksForAreTheCatalogues()
    {
        Strings roles;
        Strings ids;
        for (const auto& experiment : describe(builtInExperiments()))
            if (!experiment.role.empty()) {
                QVERIFY2(contains(experimentsInRoles({experiment.role}), experiment.id), experiment.id.c_str());
                roles.push_back(experiment.role);
                ids.push_back(experiment.id);
            }
        QCOMPARE(experimentsInRoles(roles), ids);
        QCOMPARE(planToAnswer(*simulate(), "0:0", {}).selectors,
                 (Strings{"transfer.h2d", "transfer.setup", "svm.h2d"}));
        QCOMPARE(planToAnswerWithStreams(*simulate(), {MiB, true, true}).selectors,
                 (Strings{"transfer.setup", "kernel.end-to-end", "stream"}));
    }

    void noFamilyOrPresetStartsAMinuteOfLoad()
    {
        for (const auto& selectors : {Strings(), Strings{"compute"}})
            QVERIFY(!contains(mapped(selectExperiments({.selectors = selectors, .preset = Preset::Thorough},
                                                       describe(builtInExperiments())),
                                     &ExperimentInfo::id),
                              "compute.sustained"));
    }

    void pinningIsRepaidByWhatEachUploadSaves()
    {
        auto run = *simulate();
        auto setup = planRun({.selectors = {"transfer.setup/pin"}}, describe(builtInExperiments()), run.devices);
        auto& pinning = setup.series.front();
        summarise(pinning, pinning.points.emplace_back(Point{.x = MiB, .status = Status::Ok, .seconds = {{1e-3}}}));
        append(run.catalogue, setup.catalogue);
        run.series.push_back(pinning);
        // 214.7 µs paged and 41.0 µs pinned: 1 ms is 5.8 times the difference.
        QCOMPARE(pinningFinding(run, "0:0", MiB), "Pinning 1 MiB takes 1.00 ms, and is repaid after 6 uploads.");
        QCOMPARE(pinningFinding(run, "0:0", 4 * MiB), "");
    }

    void aRouteThatFailedIsNotRanked()
    {
        auto run = *simulate();
        run.series[1].status = Status::Failed;
        const auto ranking = rankRoutes(run, "0:0", {64 * MiB});
        QCOMPARE(ranking.size(), 1U);
        QCOMPARE(ranking.front().series->variant, "paged-direct");
    }

    void aRouteThatCorruptedDataLeadsNowhereAndIsNamed()
    {
        auto run = *simulate();
        auto& pinned = run.series[1];
        pinned.points.back() = {.x = pinned.points.back().x, .status = Status::Failed, .reason = "wrong data"};
        settle(pinned);
        const auto advice = plainText(adviceOn(run, {}));
        VERIFY_CONTAINS(advice, "is passed over at every size, because it failed at 256 MiB: wrong data.");
        QCOMPARE(advice.find("pinned, direct"), advice.rfind("pinned, direct"));
        QCOMPARE(captionOf(figureOf({std::make_shared<Run>(run)}, "transfer.h2d")).find("pinned"), std::string::npos);
        pinned.points.back().notes = {{note::outOfMemory}};
        QCOMPARE(rankRoutes(run, "0:0", {4 * MiB}).front().series, &pinned);
    }

    void aFrameFitsWithWhatIsLeftOfItsPeriod()
    {
        // 4 MiB of pinned memory take 104 µs.
        const auto answer = [&](double rate, double kernel) {
            return plainText(adviceOn(*simulate(), {.size = 4 * MiB, .rate = rate, .kernelSeconds = kernel}));
        };
        VERIFY_CONTAINS(answer(1000, 0), "It fits, with 896 µs (90%) to spare.");
        VERIFY_CONTAINS(answer(1000, 0), "has not been measured");
        VERIFY_CONTAINS(answer(1000, 1e-3), "It does not fit without overlap: it is 104 µs (10%) over");
    }

    void aMeasuredMissDecidesWhetherAFrameFits()
    {
        auto run = *simulate();
        auto paced = planRun({.selectors = {"stream.paced/serial"}, .settings = {"read-back=no"}},
                             describe(builtInExperiments()), run.devices);
        auto& stream = paced.series.front();
        summarise(stream, stream.points.emplace_back(Point{.x = 4 * MiB,
                                                           .status = Status::Ok,
                                                           .seconds = {{1e-3, 0.02, 0.03, 0.04}},
                                                           .metrics = {{deadlineMetric, 1.0 / 60}}}));
        append(run.catalogue, paced.catalogue);
        run.series.push_back(stream);
        const auto answer = [&](double rate) { return plainText(adviceOn(run, {.size = 4 * MiB, .rate = rate})); };
        VERIFY_CONTAINS(answer(60), "It does not fit: the serial stream missed 3 of 4 deadlines");
        VERIFY_CONTAINS(answer(90), "It does not fit: the serial stream missed 3 of 4 deadlines at only 60 a second");
        VERIFY_CONTAINS(answer(58), "It does not fit reliably: the serial stream, with a little more to do, missed 3");
        VERIFY_CONTAINS(plainText(adviceOn(run, {.size = 5 * MiB, .rate = 60})),
                        "It does not fit: the serial stream missed 3 of 4 deadlines with frames of only 4 MiB");
        VERIFY_CONTAINS(plainText(adviceOn(run, {.size = 3 * MiB, .rate = 60})), "It fits");
        VERIFY_CONTAINS(answer(10), "It fits");
        QCOMPARE(answer(10).find("deadlines"), std::string::npos);
    }

    void aStreamThatCannotReachTheRateOverrulesTheSum()
    {
        auto run = *simulate();
        auto flatOut = planRun({.selectors = {"stream.throughput/serial"}, .settings = {"read-back=no", "kernel-ms=4"}},
                               describe(builtInExperiments()), run.devices);
        auto& stream = flatOut.series.front();
        stream.unit = "frames/s";
        summarise(stream, stream.points.emplace_back(
                              Point{.x = 4 * MiB, .status = Status::Ok, .work = 1, .seconds = {{8e-3}}}));
        append(run.catalogue, flatOut.catalogue);
        run.series.push_back(stream);
        const auto answer = [&](double rate, double kernel) {
            return plainText(adviceOn(run, {.size = 4 * MiB, .rate = rate, .kernelSeconds = kernel}));
        };
        VERIFY_CONTAINS(answer(200, 4e-3), "a stream managed only 125 frames a second");
        VERIFY_CONTAINS(answer(100, 4e-3), "It fits");
        VERIFY_CONTAINS(answer(200, 1e-3), "It fits");
    }

    void aRouteThatEndsBeforeTheSizeIsNamed()
    {
        auto run = *simulate();
        std::erase_if(run.series[1].points, [](const Point& point) { return point.x > MiB; });
        VERIFY_CONTAINS(plainText(adviceOn(run, {.size = 4 * MiB})), "no figure at this size for \"pinned, direct\"");
        QCOMPARE(plainText(adviceOn(run, {.size = MiB})).find("no figure"), std::string::npos);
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

    void theSimplestOfTiedRoutesIsRecommended()
    {
        // The two routes cross at 83,333 bytes.
        const auto run = simulate();
        const auto adviceAt = [&](Bytes size) { return recommendedOf(*run, rankRoutes(*run, "0:0", {size})).series; };
        QCOMPARE(rankRoutes(*run, "0:0", {85000}).front().series->variant, "pinned-direct");
        QCOMPARE(adviceAt(85000)->variant, "paged-direct");
        QCOMPARE(adviceAt(MiB)->variant, "pinned-direct");
        auto withStaging = *run;
        withStaging.catalogue =
            planRun({.selectors = {"transfer.h2d"}}, describe(builtInExperiments()), run->devices).catalogue;
        withStaging.series.push_back(run->series[1]);
        withStaging.series.back().variant = "paged-staged";
        QCOMPARE(recommendedOf(withStaging, rankRoutes(withStaging, "0:0", {MiB})).series->variant, "pinned-direct");

        auto& staged = withStaging.series.back();
        for (const auto& [threads, best] : {std::pair{4, "paged-staged"}, {0, "pinned-direct"}}) {
            for (auto& point : staged.points) {
                point.seconds = {{1e-6}, {1e-6}, {1e-6}};
                point.metrics[stagingThreadsMetric] = threads;
                summarise(staged, point);
            }
            QCOMPARE(recommendedOf(withStaging, rankRoutes(withStaging, "0:0", {MiB})).series->variant, best);
        }
    }

    void anUnsteadyPointGivesTheRangeThatWasSeen()
    {
        auto run = *simulate();
        auto& series = run.series[0];
        auto& point = series.points[0];
        point.seconds = {{4.096e-6}, {4.096e-6 / 2}, {4.096e-4}};
        summarise(series, point);
        QVERIFY(*point.high > 1000 * *point.low);
        QCOMPARE(outcomeOf(series, point), "1.00 GB/s (unsteady: 0.0100–2.00 seen)");
        const Runs runs{std::make_shared<Run>(run)};
        QCOMPARE(figureOf(runs, "transfer.h2d").noiseWarning(), "1 of 18 points unsteady");
        const auto rest = figureOf(runs, "transfer.h2d", {.hidden = {"paged, direct"}});
        QCOMPARE(rest.noiseWarning(), "");
        QCOMPARE(captionOf(rest).find("paged"), std::string::npos);
    }

    void amongManyCurvesOnlyOneHasABand()
    {
        const Runs runs{simulate(2, 0.01, "Slow"), simulate(1, 0.01, "Fast")};
        const auto banded = [](const Figure& figure) {
            return mapped(figure.curves, [&](const Curve& curve) { return int{figure.hasBand(curve)}; });
        };
        const auto figure = figureOf(runs, "transfer.h2d");
        QCOMPARE(banded(figure), (std::vector{0, 0, 0, 1}));
        QCOMPARE(banded(figureOf(runs, "transfer.h2d", {.focus = figure.curves[0].label})), (std::vector{1, 0, 0, 0}));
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

    void aPointsFactsAndAPropertysSearch()
    {
        const auto figure = figureOf({simulate()}, "transfer.h2d");
        auto point = figure.curves[0].series->points[0];
        point.coldSeconds = 2e-3;
        point.metrics = {{"p95_seconds", 1e-5}, {"frames_missed", 3}};
        VERIFY_CONTAINS(pointFacts(figure.curves[0], point),
                        "host clock · cold 2.00 ms · frames missed 3.00 · p95 10.0 µs");
        const PropertyRow row{"Memory", "SVM", "CL_DEVICE_SVM_CAPABILITIES", {"coarse"}};
        QVERIFY(matchesSearch(row, " COARSE") && matchesSearch(row, "device_svm") && !matchesSearch(row, "fp64"));
    }

    void captionsNameBothDirectionsAndASlope()
    {
        auto run = planRun({.selectors = {"transfer.rect", "memory.latency"}}, describe(builtInExperiments()),
                           {{.id = "0:0"}});
        const std::map<std::string, Samples> values{{"write-rect", {10}},
                                                    {"write-packed", {10}},
                                                    {"read-rect", {1}},
                                                    {"read-packed", {7}},
                                                    {"random", {20, 21, 190, 250}}};
        for (auto& series : run.series) {
            for (const double value : values.at(series.variant))
                series.points.push_back({.x = 16 << 2 * series.points.size(),
                                         .status = Status::Ok,
                                         .notes = {{note::cached}},
                                         .value = value});
            settle(series);
        }
        const auto findings = join(mapped(deviceFindings(run, run.devices[0]), &Paragraph::text), " ");
        VERIFY_CONTAINS(findings, "A load takes 20.5 ns up to 64 B and 190–250 ns up to 1 KiB.");
        VERIFY_CONTAINS(findings, "no faster than clEnqueueWriteBufferRect");
        VERIFY_CONTAINS(findings, "up to 7.0× as fast as clEnqueueReadBufferRect");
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

REGISTER_TEST(AnalysisTest)
#include "test_analysis.moc"
