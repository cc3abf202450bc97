// Which of a kernel's many configurations reach the full size, on simulated devices whose truth is known.
#include "support.h"

#include "analysis/dashboard.h"
#include "analysis/findings.h"
#include "experiments/catalogue.h"
#include "kernel/answers/findings.h"
#include "kernel/answers/ranking.h"
#include "model/selection.h"
#include "model/sizes.h"
#include "runs/pass_queue.h"

#include <random>

using namespace clscope;

class HeatsTest : public QObject {
    Q_OBJECT
    static constexpr std::size_t count = 200;
    static constexpr std::size_t winner = 137;
    static constexpr Bytes fullSize = 16 * MiB;
    std::mt19937_64 random{1};

    struct Scene {
        double seconds = 1e-5; ///< of the winner's launch at the full size; the others take 1.3 to 4 times as long
        double power = 1;
        double noise = 0;
        std::vector<Bytes> sizes;
        std::function<void(std::size_t, event::Visit&)> alter;
    };
    struct Outcome {
        Run run;
        double seconds = 0; ///< that the device spent
        std::string said;

        Contenders field() const { return fieldOf(rivalsOf(run, run.series.front())); }
        std::size_t first() const { return static_cast<std::size_t>(field().front().series - run.series.data()); }
    };

    event::Visit visitOf(const Scene& scene, std::size_t place, X x)
    {
        const double slowness = place == winner ? 1 : 1.3 + 2.7 * static_cast<double>(place * 73 % count) / count;
        const double launch =
            scene.seconds * slowness * std::pow(static_cast<double>(x.value_or(0)) / fullSize, scene.power);
        event::Visit visit{.x = x,
                           .seconds = {launch * std::exp(scene.noise * std::normal_distribution<double>()(random))},
                           .costSeconds = 2 * launch};
        if (scene.alter)
            scene.alter(place, visit);
        return visit;
    }

    Outcome play(const Scene& scene)
    {
        Strings values;
        while (values.size() < count)
            values.push_back(std::to_string(values.size()));
        const KernelSetup kernel{
            .file = "k.cl", .kernel = "k", .defines = {"V=" + join(values, ",")}, .global = "n", .workGroups = "auto"};
        PassQueue queue(planRun({.selectors = {"user.k"}, .sizes = scene.sizes, .kernels = {kernel}},
                                describe(builtInExperiments()), {{.id = "0:0"}}));
        const auto sizes = scene.sizes.empty() ? geometric(fullSize >> 8, fullSize, 4) : scene.sizes;
        double spent = 0;
        while (const auto step = queue.next()) {
            const auto* sweep = std::get_if<request::Sweep>(&step->request);
            if (std::holds_alternative<request::Inspect>(step->request)) {
                queue.fold(event::Done{});
                continue;
            }
            if (!sweep) {
                queue.fold(event::Outlined{{sizes.begin(), sizes.end()}});
                continue;
            }
            const auto& all = queue.run().series;
            const auto place = static_cast<std::size_t>(findBy(all, &Series::variant, sweep->job.variant) - all.data());
            for (const auto x : sweep->points) {
                const auto visit = visitOf(scene, place, x);
                spent += visit.costSeconds * (findBy(all[place].points, &Point::x, x)->seconds.empty() ? 2 : 1);
                queue.fold(visit);
            }
        }
        return {queue.run(), spent, plainText(kernelsDocument(queue.run()))};
    }

    static auto eliminatedIn(const Run& run)
    {
        return std::ranges::count_if(run.series,
                                     [](const Series& one) { return hasNote(one.notes, note::eliminated); });
    }

private Q_SLOTS:
    void aLightKernelGetsTheFullSizeAndNoOther()
    {
        const auto outcome = play({});
        QCOMPARE(outcome.field().size(), count);
        QCOMPARE(outcome.first(), winner);
        for (const auto& series : outcome.run.series)
            QCOMPARE(mapped(series.points, &Point::x), std::vector<X>{fullSize});
    }

    void aHeavyKernelKeepsToItsTimeAndFindsTheWinner_data()
    {
        QTest::addColumn<double>("seconds");
        QTest::addColumn<double>("power");
        QTest::addColumn<bool>("reachesTheFullSize");
        QTest::newRow("3 ms") << 0.003 << 1.0 << true;
        QTest::newRow("30 ms") << 0.03 << 1.0 << true;
        QTest::newRow("200 ms") << 0.2 << 1.0 << false;
        QTest::newRow("a product of matrices") << 2.0 << 1.5 << false;
    }

    void aHeavyKernelKeepsToItsTimeAndFindsTheWinner()
    {
        QFETCH(const double, seconds);
        QFETCH(const double, power);
        QFETCH(const bool, reachesTheFullSize);
        const auto outcome = play({.seconds = seconds, .power = power});
        QVERIFY2(outcome.seconds < 7, std::to_string(outcome.seconds).c_str());
        QCOMPARE(outcome.first(), winner);
        const auto best = outcome.field().front();
        QCOMPARE(best.point->seconds.size(), 3U);
        QCOMPARE(best.point->x == fullSize, reachesTheFullSize);
        QCOMPARE(hasNote(best.series->notes, note::budget), !reachesTheFullSize);
        QCOMPARE(outcome.field().size() + static_cast<std::size_t>(eliminatedIn(outcome.run)), count);
        VERIFY_CONTAINS(outcome.said, std::to_string(eliminatedIn(outcome.run)) + " of 200 configurations stopped");
        for (const auto& series : outcome.run.series)
            QVERIFY(!findBy(series.points, &Point::status, Status::Pending));
    }

    void noiseSeldomEliminatesTheWinner()
    {
        int kept = 0;
        for (int i = 0; i < 20; ++i)
            kept += !hasNote(play({.seconds = 0.03, .noise = 0.1}).run.series[winner].notes, note::eliminated);
        QVERIFY2(kept >= 19, std::to_string(kept).c_str());
    }

    void aCloseEliminationIsOwnedUpTo() { VERIFY_CONTAINS(play({.seconds = 0.03}).said, "might have won"); }

    void theChartAndTheSummaryShowTheFinal()
    {
        const auto outcome = play({.seconds = 0.03});
        const auto run = std::make_shared<const Run>(outcome.run);
        const auto figure = figureOf({run}, "user.k");
        QCOMPARE(figure.picture, Picture::Bars);
        QCOMPARE(figure.x, X(fullSize));
        QCOMPARE(figure.curves.size(), outcome.field().size());
        QCOMPARE(figure.curves.front().series, &run->series[winner]);
        VERIFY_CONTAINS(captionOf(figure), "of 200 configurations stopped");
        QCOMPARE(figureOf({run}, "user.k", {.x = figure.xs.front()}).curves.size(), count);
        VERIFY_CONTAINS(kernelAnswers(*run, run->devices[0]).at(0).text,
                        "Best at 16 MiB: \"driver's work-group, V=137\"");
    }

    void namedSizesAreTheOnlyOnesAndTheLargestIsReached()
    {
        const auto outcome = play({.seconds = 0.2, .sizes = {100 * KiB, fullSize}});
        QCOMPARE(mapped(outcome.run.series[winner].points, &Point::x), (std::vector<X>{100 * KiB, fullSize}));
        QCOMPARE(outcome.field().size(), 6U);
        QCOMPARE(eliminatedIn(play({.seconds = 0.2, .sizes = {fullSize}}).run), 0);
    }

    void oneThatDoesNotFitASmallProblemStillRunsAndWins()
    {
        const auto outcome = play({.seconds = 0.03, .alter = [](std::size_t place, event::Visit& visit) {
                                       if (place == winner && visit.x < fullSize)
                                           visit = {.x = visit.x, .status = Status::Skipped, .reason = "too small"};
                                   }});
        QCOMPARE(outcome.first(), winner);
    }

    void fastOnesWithAnotherOutputDoNotPushOutTheRest()
    {
        const auto outcome = play({.seconds = 0.03, .alter = [](std::size_t place, event::Visit& visit) {
                                       visit.metrics[outputGroupMetric] = place < 100 ? 0 : 100;
                                       visit.seconds.front() /= place < 100 ? 10 : 1;
                                   }});
        QVERIFY(!hasNote(outcome.run.series[winner].notes, note::eliminated));
        VERIFY_CONTAINS(outcome.said, "No winner");
    }

    void whereTheFinalistsProveWrongTheNextInLineWins()
    {
        const auto outcome = play({.seconds = 0.03, .alter = [](std::size_t place, event::Visit& visit) {
                                       if (visit.x == fullSize && (place == winner || place * 73 % count < 60))
                                           visit = {.x = visit.x,
                                                    .status = place % 2 ? Status::Failed : Status::Skipped,
                                                    .notes = {{note::unsuited, ""}}};
                                   }});
        QCOMPARE(outcome.first() * 73 % count, 60U);
        QCOMPARE(outcome.field().front().point->x, X(fullSize));
    }

    void scoutsThatAreTooSlowForASizeKeepEveryoneBelowIt()
    {
        const auto outcome = play({.alter = [](std::size_t, event::Visit& visit) {
            if (visit.x > MiB)
                visit = {.x = visit.x, .status = Status::Skipped, .reason = "too slow"};
        }});
        QCOMPARE(outcome.first(), winner);
        QCOMPARE(outcome.field().front().point->x, X(MiB));
    }

    void aFailureInAHeatStands()
    {
        const auto outcome = play({.seconds = 0.03, .alter = [](std::size_t place, event::Visit& visit) {
                                       if (place == winner)
                                           visit = {.x = visit.x, .status = Status::Failed, .reason = "past the end"};
                                   }});
        QCOMPARE(outcome.run.series[winner].reason, "past the end");
        QCOMPARE(outcome.run.series[winner].points.size(), 1U);
        VERIFY_CONTAINS(outcome.said, "1 configuration failed");
    }
};

REGISTER_TEST(HeatsTest)
#include "test_heats.moc"
