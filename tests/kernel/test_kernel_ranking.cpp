// Which configuration is named the winner, on simulated runs whose truth is known.
#include "support.h"

#include "experiments/catalogue.h"
#include "kernel/answers/findings.h"
#include "kernel/answers/ranking.h"
#include "model/selection.h"

#include <random>

using namespace clscope;

class KernelRankingTest : public QObject {
    Q_OBJECT
    std::mt19937_64 random{1};

    /// A configuration for each time, in milliseconds. Each drifts by 1% from run to run, as its passes cannot show.
    Run simulated(const Samples& times, double noise, const Strings& selectors = {"user.k"})
    {
        Strings values;
        while (values.size() < times.size())
            values.push_back(std::to_string(values.size()));
        const KernelSetup kernel{
            .file = "k.cl", .kernel = "k", .defines = {"V=" + join(values, ",")}, .global = "n", .workGroups = "auto"};
        auto run =
            planRun({.selectors = selectors, .kernels = {kernel}}, describe(builtInExperiments()), {{.id = "0:0"}});
        const auto scattered = [&](double value, double by) {
            return value * std::exp(by * std::normal_distribution<double>()(random));
        };
        auto time = times.begin();
        for (auto& series : run.series) {
            const double seconds =
                run.experimentOf(series).role == role::ownKernel ? scattered(*time++ / 1e3, 0.01) : 0.01;
            summarise(series, series.points.emplace_back(Point{.x = GiB,
                                                               .status = Status::Ok,
                                                               .work = 1e9,
                                                               .seconds = {{scattered(seconds, noise)},
                                                                           {scattered(seconds, noise)},
                                                                           {scattered(seconds, noise)}}}));
            settle(series);
        }
        return run;
    }

    static Contenders fieldIn(const Run& run) { return fieldOf(rivalsOf(run, run.series.back())); }

private Q_SLOTS:
    void aNamedWinnerWinsAgain()
    {
        for (const double noise : {0.005, 0.03, 0.1}) {
            int named = 0;
            int again = 0;
            for (int trial = 0; trial < 400; ++trial) {
                Samples times(7);
                std::ranges::generate(times, [&] {
                    return 10 * std::exp(std::uniform_real_distribution(0.0, 0.2 + 15 * noise)(random));
                });
                const auto first = simulated(times, noise);
                if (const auto leaders = leadersOf(fieldIn(first)); leaders.size() == 1) {
                    ++named;
                    const auto second = simulated(times, noise);
                    again += fieldIn(second).front().series->variant == leaders.front().series->variant;
                }
            }
            QVERIFY2(named > 40 && 20 * again >= 19 * named, qPrintable(QString("%1 of %2").arg(again).arg(named)));
        }
    }

    void equalsAreTied()
    {
        int named = 0;
        for (int trial = 0; trial < 200; ++trial)
            named += leadersOf(fieldIn(simulated(Samples(7, 10), 0.05))).size() == 1;
        QVERIFY(named <= 2);
    }

    void afterOnePassOnlyTheFarSlowerAreOutOfTheTie()
    {
        auto run = simulated({10, 20, 100}, 0.01);
        for (auto& series : run.series)
            series.points[0].seconds.resize(1);
        QCOMPARE(leadersOf(fieldIn(run)).size(), 2U);
    }

    void clearLosersAreDroppedButNotTheBaseline()
    {
        const auto run = simulated({40, 10, 11, 12, 13, 11, 12, 13, 30}, 0.01);
        QCOMPARE(mapped(run.series, [&](const Series& one) { return isOutpaced(run, one, 1); }),
                 (std::vector{false, false, false, false, false, false, false, false, true}));
    }

    void finalistsDoNotLoseBecauseTheMachineSlowsDown()
    {
        auto run = simulated({40, 10, 11, 12, 13, 14, 14, 14, 14, 14}, 0);
        for (std::size_t i = 1; i < run.series.size(); ++i)
            if (auto& passes = run.series[i].points[0].seconds; i <= 2) {
                passes[1][0] = passes[2][0] = 3 * passes[0][0];
            } else {
                passes.resize(1);
                run.series[i].notes = {{note::outpaced}};
            }
        QVERIFY(!isOutpaced(run, run.series[1], 3));
        QCOMPARE(fieldIn(run).front().series, &run.series[1]);
        QVERIFY(leadersOf(fieldIn(run)).size() <= 3);
    }

    void aRatePastTheMemorysIsFlaggedAndNotRanked()
    {
        const auto run = simulated({20, 1}, 0.001, {"memory.bandwidth/read"});
        const auto said = plainText(kernelsDocument(run));
        VERIFY_CONTAINS(said, "Best at 1 GiB: \"driver's work-group, V=0\"");
        VERIFY_CONTAINS(said, "Not ranked: \"driver's work-group, V=1\"");
    }
};

REGISTER_TEST(KernelRankingTest)
#include "test_kernel_ranking.moc"
