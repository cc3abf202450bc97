// What a comparison pairs, what it leaves out, and how it says so.
#include "device/noisy_runs.h"
#include "support.h"

#include "analysis/comparison.h"
#include "analysis/outliers.h"

#include <span>

using namespace clscope;

class ComparisonReasonsTest : public QObject, NoisyRuns {
    Q_OBJECT

private Q_SLOTS:
    void aMismatchNamesItsCause()
    {
        const auto base = noisy({}, 1, "", "transfer.host");
        auto other = *base;
        other.series[0].points.resize(1);
        other.series[0].points[0].x = 3 * MiB + 1;
        VERIFY_CONTAINS(verdictOf(compareRuns({base}, {std::make_shared<Run>(other)})), "the sizes differ");
        VERIFY_CONTAINS(verdictOf(compareRuns({base}, {noisy({}, 1, "", "memory.")})), "no experiment in common");
        other = *base;
        for (auto& series : other.series)
            series.parameters["depth"] = 4;
        QVERIFY(verdictOf(compareRuns({base}, {std::make_shared<Run>(other)})).ends_with("with other settings."));
        other = *base;
        other.plan.sizes = {4 * KiB};
        VERIFY_CONTAINS(reachOf(compareRuns({base}, {std::make_shared<Run>(other)})),
                        "only those on both are compared");
    }

    void theVerdictLeadsWithWhatItCouldNotTell()
    {
        const auto rough = compareRuns({noisy({0.15})}, {noisy({0.15})});
        QVERIFY(verdictOf(rough).starts_with("Could not tell for"));
        QVERIFY(rough.detectableInACurve > 0.2);
        auto partial = rough;
        partial.curves.resize(1);
        partial.curves[0].change = Change::Unclear;
        partial.unmatched = {"one", "another"};
        QVERIFY(verdictOf(partial).ends_with("too noisy to judge; 2 could not be compared."));
        auto mostlyClear = rough;
        for (auto& curve : std::span(mostlyClear.curves).subspan(1))
            curve.change = Change::Same;
        mostlyClear.curves[0].change = Change::Unclear;
        QVERIFY(verdictOf(mostlyClear).ends_with("; 1 too noisy to judge."));
        QVERIFY(compareRuns({noisy({0.002})}, {noisy({0.002})}).detectableInACurve < 0.09);
    }

    void anotherCardAtTheSameAddressIsNoRepeat()
    {
        const auto usual = noisy({}, 1, "", "transfer.h2d");
        auto other = *noisy({}, 0.5, "", "transfer.h2d");
        other.devices[0].name = "Faster card";
        other.devices[0].properties = {};
        const auto mixed = compareRuns({std::make_shared<Run>(other), usual}, {usual});
        QCOMPARE(mixed.curves.at(0).ratio, 1.0);
        VERIFY_CONTAINS(reachOf(mixed), "The base also has runs of Faster card, which are left out.");
        other.devices = usual->devices;
        other.devices[0].driver = "1.0";
        VERIFY_CONTAINS(reachOf(compareRuns({usual}, {std::make_shared<Run>(other), usual})),
                        "The new side mixes drivers 1.0 and");
    }

    void eventTimesAreNotHeldAgainstTheHosts()
    {
        auto slow = *noisy({}, 2, "memory.bandwidth", "memory.bandwidth");
        for (auto& series : slow.series)
            series.clock = timed_by::host;
        const auto usual = noisy({}, 1, "", "memory.bandwidth");
        const auto comparison = compareRuns({usual}, {std::make_shared<Run>(slow)});
        QCOMPARE(comparison.regressions(), 0U);
        VERIFY_CONTAINS(comparison.unmatched.at(0), "not comparable");
        QVERIFY(!findOutliers({usual, usual, usual, std::make_shared<Run>(slow)}, 5).anySlow());
    }

    void devicesPairAcrossAnUpdateThatRenamesThem()
    {
        const auto machine = [&](const std::string& gpu, const std::string& cpu) {
            auto run = *noisy({}, 1, "", "transfer.host");
            run.devices = {{.id = "0:0", .key = gpu, .name = gpu}, {.id = "1:0", .key = cpu, .name = cpu}};
            run.series.push_back(run.series.front());
            run.series[0].devices = {"0:0"};
            run.series[1].devices = {"1:0"};
            return std::make_shared<Run>(run);
        };
        const auto comparison =
            compareRuns({machine("Radeon RX 7900 (navi31, LLVM 15.0.6, DRM 3.49)", "pthread-znver3-EPYC")},
                        {machine("Radeon RX 7900 (radeonsi, navi31, LLVM 19.1.7, DRM 3.61)", "cpu-znver3-EPYC")});
        QCOMPARE(comparison.curves.size(), 2U);
        QCOMPARE(comparison.curves[1].newDevice, "cpu-znver3-EPYC");
    }
};

REGISTER_TEST(ComparisonReasonsTest)
#include "test_comparison_reasons.moc"
