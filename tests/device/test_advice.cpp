// Advice on routes and frames, from runs simulated from links whose truth is known.
#include "support.h"

#include "analysis/advice.h"
#include "analysis/findings.h"
#include "analysis/frame_advice.h"
#include "analysis/report.h"
#include "analysis/views.h"
#include "device/simulated_links.h"
#include "experiments/roles/roles.h"
#include "model/errors.h"
#include "model/results_format.h"
#include "runs/earlier_runs.h"
#include "runs/history.h"
#include "system/files.h"

using namespace clscope;

class AdviceTest : public QObject {
    Q_OBJECT
    SimulatedLinks simulate;

private Q_SLOTS:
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

    void aCloseCallSaysHowClose()
    {
        const Frame frame{.serial = {16.66e-3, Interval{16.65e-3, 16.68e-3}}, .fit = Fit::Doubtful};
        QCOMPARE(verdictOf(frame, 16.67e-3),
                 "It is too close to call: it may have 20.0 µs to spare, or be 10.0 µs over.");
    }

    void theCodeForBothDirectionsDefinesAHelperOnce()
    {
        const auto run = parseResults(readFile(SOURCE_DIR "/resources/example-gpu.json", GiB));
        const auto text = plainText(adviceOn(run, {.size = 16 * MiB, .readBack = true, .rate = 60}));
        VERIFY_CONTAINS(text, "cl_int download(");
        VERIFY_CONTAINS(text, "void* pinned_memory(");
        QCOMPARE(text.find("void* pinned_memory("), text.rfind("void* pinned_memory("));
    }

    void aRunThatSettlesOneCurveDoesNotTakeOverTheAdvice()
    {
        const auto withOneRoute = [](const RunPtr& run) {
            auto few = std::make_shared<Run>(*run);
            few->series.resize(1);
            return RunPtr(few);
        };
        const Runs settled{withOneRoute(simulate()), simulate(), simulate()};
        QCOMPARE(runToAdviseFrom(settled), settled[1]);
        const Runs ofTwoDevices{withOneRoute(simulate(1, 0, "Other")), simulate()};
        QCOMPARE(runToAdviseFrom(ofTwoDevices), ofTwoDevices[0]);
    }

    void aMeasuredMissDecidesWhetherAFrameFits()
    {
        auto run = withMissedDeadlines(*simulate());
        const auto answer = [&](double rate) { return plainText(adviceOn(run, {.size = 4 * MiB, .rate = rate})); };
        VERIFY_CONTAINS(answer(60), "It does not fit: the serial stream missed 3 of 4 deadlines");
        VERIFY_CONTAINS(answer(90), "It does not fit: the serial stream missed 3 of 4 deadlines at only 60 a second");
        VERIFY_CONTAINS(answer(58), "It does not fit reliably: the serial stream, with a little more to do, missed 3");
        VERIFY_CONTAINS(plainText(adviceOn(run, {.size = 5 * MiB, .rate = 60})),
                        "It does not fit: the serial stream missed 3 of 4 deadlines with frames of only 4 MiB");
        VERIFY_CONTAINS(plainText(adviceOn(run, {.size = 3 * MiB, .rate = 60})), "It fits");
        VERIFY_CONTAINS(answer(10), "It fits");
        QCOMPARE(answer(10).find("deadlines"), std::string::npos);
        QVERIFY(seriesInRole(run, "0:0", role::download).empty());
        VERIFY_CONTAINS(plainText(adviceOn(run, {.size = 4 * MiB, .readBack = true, .rate = 60})),
                        "It does not fit: the serial stream missed 3 of 4 deadlines.");

        // They do so too where another run has the routes' times.
        const Sandbox home;
        run.id = "20260101";
        run.started = "2026-01-01T12:00:00Z";
        makeHistoryFolder();
        saveFile(historyPath(run.id), resultsText(run));
        const Question more{.size = 8 * MiB, .rate = 60};
        const auto answerOn = [&](const RunPtr& later) {
            return plainText(adviceOn(*withDeadlinesOf(runsWithDeadlines(*later), later, more), more));
        };
        VERIFY_CONTAINS(answerOn(simulate()), "The deadlines were timed in the run of 2026-01-01");
        VERIFY_CONTAINS(answerOn(simulate(1, 0, "Other")), "It fits");
        const Question lighter{.size = 4 * MiB, .rate = 58};
        VERIFY_CONTAINS(plainText(adviceOn(*withDeadlinesOf(runsWithDeadlines(run), simulate(), lighter), lighter)),
                        "It does not fit reliably: the serial stream, with a little more to do, missed 3");
        const Question hopeless{.size = 4 * MiB, .rate = 60, .kernelSeconds = 1};
        const auto late =
            plainText(adviceOn(*withDeadlinesOf(runsWithDeadlines(*simulate()), simulate(), hopeless), hopeless));
        VERIFY_CONTAINS(late, "over, and");
        VERIFY_CONTAINS(late, "The deadlines were timed in the run of 2026-01-01");
        auto elsewhere = *simulate();
        elsewhere.host.name = "another node";
        VERIFY_CONTAINS(answerOn(std::make_shared<Run>(elsewhere)), "It fits");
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

    void aRouteThatOnlyTiesWithASimplerOneGivesWay()
    {
        auto run = *simulate();
        run.catalogue = planRun({.selectors = {"transfer.h2d"}}, describe(builtInExperiments()), run.devices).catalogue;
        run.series.resize(3, run.series[0]);
        run.series[2].variant = "paged-staged";
        const auto adviceWith = [&](const Samples& milliseconds) {
            for (std::size_t i = 0; i < 3; ++i) {
                auto& point = *findBy(run.series[i].points, &Point::x, MiB);
                point.seconds = {{milliseconds[i] / 1e3}};
                summarise(run.series[i], point);
            }
            return recommendedOf(run, rankRoutes(run, "0:0", {MiB})).series->variant;
        };
        QCOMPARE(adviceWith({1.04, 1.02, 1}), "paged-direct");
        QCOMPARE(adviceWith({1.1, 1.02, 1}), "pinned-direct");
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
};

REGISTER_TEST(AdviceTest)
#include "test_advice.moc"
