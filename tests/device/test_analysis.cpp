// Figures, captions and reports of runs simulated from links whose truth is known.
#include "support.h"

#include "analysis/findings.h"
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

    void anAnonymousRunNamesNoHostAndNoFolder()
    {
        auto run = *simulate(1, 0, "GPU", "secret-node");
        run.plan.host = run.host.name = "secret-node";
        run.plan.drivers = {"/secret/new.icd"};
        run.notes = {{"connection", "The connection to secret-node was lost."}, {"driver", "/secret/new.icd crashed."}};
        QCOMPARE(resultsText(anonymised(run)).find("secret"), std::string::npos);
    }

    void noFamilyOrPresetStartsAMinuteOfLoad()
    {
        for (const auto& selectors : {Strings(), Strings{"compute"}})
            QVERIFY(!contains(mapped(selectExperiments({.selectors = selectors, .preset = Preset::Thorough},
                                                       describe(builtInExperiments())),
                                     &ExperimentInfo::id),
                              "compute.sustained"));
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

    void aChartOfDriftingCurvesSaysSo()
    {
        auto run = *simulate();
        QCOMPARE(figureOf({std::make_shared<Run>(run)}, "transfer.h2d").driftWarning(), "");
        run.series[0].notes.push_back({note::disturbed});
        QCOMPARE(figureOf({std::make_shared<Run>(run)}, "transfer.h2d").driftWarning(), "Noisy: 1 of 2 curves drifted");
    }

    void aCaptionOfOneRunAmongSeveralNamesIt()
    {
        auto first = *simulate(2);
        first.title = "Monday";
        const Runs runs{std::make_shared<Run>(first), simulate()};
        QVERIFY(captionOf(figureOf(runs, "transfer.h2d")).starts_with("Of Monday alone. Fastest"));
        QVERIFY(captionOf(figureOf({runs[0]}, "transfer.h2d")).starts_with("Fastest"));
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

    void theBandGoesToTheCurveThatTheCaptionEndsWith()
    {
        // The third curve ends early, at a rate that the others never reach.
        auto run = *simulate(1, 0.01);
        run.catalogue = planRun({.selectors = {"transfer.h2d"}}, describe(builtInExperiments()), run.devices).catalogue;
        auto& early = run.series.emplace_back(Series(run.series[0]));
        early.variant = "paged-mapped";
        early.points.resize(1);
        early.points[0].seconds = {{1e-9}, {1e-9}, {1e-9}};
        summarise(early, early.points[0]);
        const auto figure = figureOf({std::make_shared<Run>(run)}, "transfer.h2d");
        VERIFY_CONTAINS(split(captionOf(figure), ';').back(), "\"pinned, direct\" from");
        QCOMPARE(mapped(figure.curves, [&](const Curve& curve) { return int{figure.hasBand(curve)}; }),
                 (std::vector{0, 1, 0}));
    }

    void theTerminalMarksAnUnsteadyPoint()
    {
        auto run = *simulate();
        auto& point = run.series[0].points[0];
        point.seconds = {{point.work / 1e9}, {point.work / 2e9}, {point.work / 8e9}};
        summarise(run.series[0], point);
        const auto text = plainText(terminalReport(std::make_shared<Run>(run)));
        VERIFY_CONTAINS(text, "2.00 [1.00–8.00]");
        VERIFY_CONTAINS(text, "unsteady; brackets hold the range that was seen");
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
};

REGISTER_TEST(AnalysisTest)
#include "test_analysis.moc"
