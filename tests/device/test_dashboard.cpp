// The dashboard's figures and limits, the report's first page, and the estimate of the time left.
#include "support.h"

#include "analysis/dashboard.h"
#include "analysis/limits.h"
#include "analysis/report.h"
#include "device/simulated_links.h"
#include "experiments/roles/roles.h"
#include "runs/time_left.h"

using namespace clscope;

class DashboardTest : public QObject {
    Q_OBJECT

    static Run onLink(const char* speed, std::uint64_t lanes)
    {
        auto run = *SimulatedLinks()();
        for (const std::string which : {"PCIE_LINK", "PCIE_MAX_LINK"}) {
            run.devices[0].properties[which + "_SPEED"] = std::string(speed);
            run.devices[0].properties[which + "_WIDTH"] = lanes;
        }
        return run;
    }

private Q_SLOTS:
    void everyVitalIsInTheCatalogue()
    {
        const auto catalogue = describe(builtInExperiments());
        for (const auto& vital : vitals()) {
            const auto* experiment = findBy(catalogue, &ExperimentInfo::id, vital.experiment);
            QVERIFY2(experiment && (!vital.variant || findBy(experiment->variants, &VariantInfo::name, vital.variant)),
                     vital.title);
        }
    }

    void theLimitsOfAnH100AreThoseOfItsDataSheet()
    {
        Device card;
        QVERIFY(!memoryLimit(card) && !fp32Limit(card));
        for (const auto& [name, value] :
             std::map<std::string, std::uint64_t>{{"MEMORY_CLOCK_FREQUENCY", 2619},
                                                  {"MEMORY_BUS_WIDTH", 5120},
                                                  {"CL_DEVICE_COMPUTE_CAPABILITY_MAJOR_NV", 9},
                                                  {"CL_DEVICE_MAX_COMPUTE_UNITS", 132},
                                                  {"CL_DEVICE_MAX_CLOCK_FREQUENCY", 1980}})
            card.properties[name] = value;
        QCOMPARE(std::round(*memoryLimit(card)), 3352.0);
        QCOMPARE(std::round(*fp32Limit(card)), 66908.0);
    }

    void aRouteDoesNotLeadForHavingGoneFurther()
    {
        auto run = *SimulatedLinks()();
        run.series[1].points.pop_back();
        run.series.push_back(run.series[1]);
        QCOMPARE(dashboardOf(run, run.devices[0])[0].detail, "pinned, direct, at 64 MiB");
        run.series[0].points.back().value = 60;
        QCOMPARE(dashboardOf(run, run.devices[0])[0].detail, "paged, direct, at 256 MiB");
    }

    void aTileHasItsShareOfTheLinkAndNoneAboveIt()
    {
        auto run = onLink("32.0 GT/s PCIe", 16);
        auto tiles = dashboardOf(run, run.devices[0]);
        QCOMPARE(tiles[0].headline, "49.8 GB/s");
        QCOMPARE(tiles[0].detail, "pinned, direct, at 256 MiB");
        QCOMPARE(tiles[0].limit, "79% of the link's 63.0 GB/s");
        QCOMPARE(tiles[3].headline, "Not in this run");
        run = onLink("8.0 GT/s PCIe", 16);
        tiles = dashboardOf(run, run.devices[0]);
        QVERIFY(!tiles[0].share && !tiles[0].warning.empty());
    }

    void aTileCountsItsUnsteadyPoints()
    {
        auto run = onLink("32.0 GT/s PCIe", 16);
        QCOMPARE(dashboardOf(run, run.devices[0])[0].warning, "");
        auto& point = run.series[1].points[2];
        point.seconds[0][0] *= 4;
        summarise(run.series[1], point);
        QCOMPARE(dashboardOf(run, run.devices[0])[0].warning, "1 of 9 points unsteady.");
        QCOMPARE(pointsTable({std::make_shared<Run>(run)}).rows.at(9 + 2).at(11), "unsteady");
    }

    void aRouteThatFailedGivesAWarningAndNoHeadline()
    {
        auto run = onLink("32.0 GT/s PCIe", 16);
        run.series[1].points[0] = {.x = 4 * KiB, .status = Status::Failed, .reason = "wrong data"};
        settle(run.series[1]);
        const auto tile = dashboardOf(run, run.devices[0])[0];
        QCOMPARE(tile.headline, "5.00 GB/s");
        QCOMPARE(tile.warning, "1 curve failed.");
        QCOMPARE(leadingFindings(run, run.devices[0]).front().text, "transfer.h2d/pinned-direct failed: wrong data");
    }

    void aReportOpensWithWhatAColleagueNeeds()
    {
        auto run = std::make_shared<Run>(onLink("32.0 GT/s PCIe", 16));
        run->host.name = "node7";
        run->started = "2026-01-02T03:04:05Z";
        auto report = reportOf({run}, {});
        report.erase(std::ranges::find_if(report,
                                          [](const Passage& one) {
                                              return std::holds_alternative<Heading>(one) &&
                                                     std::get<Heading>(one).startsPage;
                                          }),
                     report.end());
        for (const char* part :
             {"node7", "2026-01-02", "49.8 GB/s", "79% of the link's", "10.0× as fast as \"paged, direct\""})
            VERIFY_CONTAINS(plainText(report), part);
    }

    void whatOnlyAFirstPassSpendsIsNotCountedAgain()
    {
        std::vector curves(
            10,
            CurveTime{
                .passesLeft = 2, .firstPassIsOver = true, .allowance = 0.1, .passSeconds = 0.5, .oneOffSeconds = 3});
        QCOMPARE(secondsLeft(curves, 0, 0.25), 9.75);
        QCOMPARE(secondsLeft(curves, 0, 60), 9.5);
    }

    void aColdCacheIsExpectedOfTheCurvesThatCompileAndNoOthers()
    {
        const auto secondsFor = [](const UsualCost& toCome, double eachBuild) {
            std::vector curves(100, CurveTime{.passesLeft = 1, .allowance = 1e-4, .usual = toCome});
            std::fill_n(curves.begin(), 50,
                        CurveTime{.firstPassIsOver = true,
                                  .allowance = 1e-4,
                                  .usual = {.compiling = 0.5},
                                  .passSeconds = 1e-4,
                                  .oneOffSeconds = eachBuild});
            return std::round(secondsLeft(curves, 50, 0));
        };
        QCOMPARE(secondsFor({.compiling = 0.5}, 1), 50.0);
        QCOMPARE(secondsFor({.compiling = 0.5}, 0), 0.0);
        QCOMPARE(secondsFor({.racing = 0.2}, 1), 10.0);
        QCOMPARE(secondsFor({.racing = 0.2}, 0), 10.0);
    }

    void aSlowLinkIsExpectedOfTheSweepsAlone()
    {
        const CurveTime swept{.firstPassIsOver = true, .allowance = 0.1, .usual = {.sweeping = 1}, .passSeconds = 2};
        std::vector curves(20, swept);
        curves.push_back({.passesLeft = 10, .allowance = 0.1});
        QCOMPARE(secondsLeft(curves, 0, 0), 0.9);
        curves.back().usual.sweeping = 2;
        QCOMPARE(std::round(secondsLeft(curves, 0, 0)), 39.0);
    }
};

REGISTER_TEST(DashboardTest)
#include "test_dashboard.moc"
