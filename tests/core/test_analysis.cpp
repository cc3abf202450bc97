// Advice and comparison, on runs simulated from links whose truth is known.
#include "support.h"

#include "analysis/advice.h"
#include "analysis/comparison.h"
#include "analysis/outliers.h"
#include "experiments/catalogue.h"
#include "model/selection.h"
#include "model/sizes.h"

#include "analysis/findings.h"
#include "analysis/report.h"
#include "model/results_format.h"
#include <random>

using namespace clscope;

class AnalysisTest : public QObject {
    Q_OBJECT
    std::mt19937_64 random{1};

    /// Paged costs 5 µs and then 5 GB/s; pinned 20 µs and then 50 GB/s. Noise is drift between passes and between runs.
    RunPtr simulate(double slowdown = 1, double noise = 0, const std::string& name = "GPU",
                    const std::string& host = "node")
    {
        auto run = planRun({.selectors = {"transfer.h2d/paged-direct", "transfer.h2d/pinned-direct"}},
                           describe(builtInExperiments()), {{.id = "0:0", .key = name, .host = host, .name = name}});
        const auto drift = [&] { return std::exp(noise * std::normal_distribution<double>()(random)); };
        for (auto& series : run.series) {
            const double shift = slowdown * drift();
            for (const auto x : geometric(4 * KiB, 256 * MiB, 4)) {
                const auto size = static_cast<double>(x);
                const double seconds =
                    shift * (series.variant == "paged-direct" ? 5e-6 + size / 5e9 : 20e-6 + size / 50e9);
                summarise(series, series.points.emplace_back(Point{
                                      .x = x,
                                      .status = Status::Ok,
                                      .work = size,
                                      .seconds = {{seconds * drift()}, {seconds * drift()}, {seconds * drift()}}}));
            }
            settle(series);
        }
        return std::make_shared<Run>(run);
    }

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

    void theSlowNodeStandsOut()
    {
        Runs cluster;
        for (int node = 0; node < 30; ++node)
            cluster.push_back(simulate(node == 17 ? 2 : 1, 0.02, "GPU", "node" + std::to_string(node)));
        QCOMPARE(mapped(findOutliers(cluster, 5).found, &Outlier::host), (Strings{"node17", "node17"}));
    }
};

QTEST_GUILESS_MAIN(AnalysisTest)
#include "test_analysis.moc"
