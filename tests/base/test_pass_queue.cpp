// The order of a run's passes, and what answers and deaths do to it, with no engine.
#include "support.h"

#include "experiments/catalogue.h"
#include "model/selection.h"
#include "runs/pass_queue.h"

using namespace clscope;

class PassQueueTest : public QObject {
    Q_OBJECT

    static PassQueue queueFor(const Strings& selectors, const Strings& libraries = {"a"})
    {
        std::vector<Device> devices;
        for (const auto& library : libraries)
            devices.push_back({.id = std::to_string(devices.size()) + ":0", .address = {library}});
        return PassQueue(planRun({.selectors = selectors}, describe(builtInExperiments()), devices));
    }

    /// Outlines two points, and answers each sweep with `answer`. Returns the library of each sweep.
    static std::string play(PassQueue& queue, const std::function<void(const request::Sweep&)>& answer)
    {
        std::string order;
        while (const auto step = queue.next())
            if (const auto* sweep = std::get_if<request::Sweep>(&step->request)) {
                order += step->libraries.front();
                answer(*sweep);
            } else {
                queue.fold(event::Outlined{{1, 2}});
            }
        return order;
    }

    static void visitAll(PassQueue& queue, const request::Sweep& sweep, const char* clock = timed_by::host,
                         double seconds = 1)
    {
        for (const auto x : sweep.points)
            queue.fold(event::Visit{.x = x, .clock = clock, .seconds = {seconds}});
    }

private Q_SLOTS:
    void passesAlternateBetweenDevices()
    {
        auto queue = queueFor({"transfer.host"}, {"a", "b"});
        QCOMPARE(play(queue, [&](const auto& sweep) { visitAll(queue, sweep); }), "ababab");
        QCOMPARE(queue.run().series[1].points[1].seconds.size(), 3U);
        QCOMPARE(queue.progress().fraction, 1.0);
    }

    void aDisturbedPassIsRepeatedForItsPointAlone()
    {
        auto queue = queueFor({"transfer.host"});
        play(queue, [&](const request::Sweep& sweep) {
            for (const auto x : sweep.points)
                queue.fold(event::Visit{.x = x, .seconds = {sweep.firstPass && x == 1U ? 9.0 : 1.0}});
        });
        const auto& points = queue.run().series[0].points;
        QCOMPARE(points[0].seconds.size(), 5U);
        QCOMPARE(points[0].low, points[0].high);
        QCOMPARE(points[1].seconds.size(), 3U);
    }

    void aLooseCurveGetsWholePassesWhileThereIsTime()
    {
        for (const double spread : {0.001, 0.05}) {
            auto queue = queueFor({"transfer.host"});
            int pass = 0;
            play(queue, [&](const request::Sweep& sweep) {
                QTest::qSleep(pass < 3 ? 100 : 0);
                visitAll(queue, sweep, timed_by::host, 1 + spread * (pass++ % 3));
            });
            for (const auto& point : queue.run().series[0].points)
                QCOMPARE(point.seconds.size(), spread > 0.01 ? 9U : 3U);
        }
    }

    void passesThatTheSchedulerPlacedMayAgreeByLuck()
    {
        for (const bool isPinned : {false, true}) {
            auto queue = queueFor({"transfer.host"});
            int pass = 0;
            play(queue, [&](const request::Sweep& sweep) {
                QTest::qSleep(pass++ < 3 ? 100 : 0);
                for (const auto x : sweep.points)
                    queue.fold(event::Visit{.x = x,
                                            .seconds = {1},
                                            .metrics = isPinned ? Numbers{{pinnedWorkersMetric, 1}} : Numbers(),
                                            .passMetrics = {{handOffMetric, 3e-5}}});
            });
            QCOMPARE(queue.run().series[0].points[0].seconds.size(), isPinned ? 3U : 6U);
        }
    }

    void aLateQuickRunGoesOnOnlyForACpuWithoutABudget()
    {
        const auto spareAfter = [](const char* type, const Plan& plan) {
            Device device{.id = "0:0"};
            device.properties["CL_DEVICE_TYPE"] = Strings{type};
            return ExtraPasses::usualSecondsAfter(planRun(plan, describe(builtInExperiments()), {device}), 1000);
        };
        const double late = spareAfter("CL_DEVICE_TYPE_GPU", {});
        VERIFY_NEAR(spareAfter("CL_DEVICE_TYPE_CPU", {}), 8 * late);
        QCOMPARE(spareAfter("CL_DEVICE_TYPE_CPU", {.budgetSeconds = 20}), late);
        QCOMPARE(spareAfter("CL_DEVICE_TYPE_CPU", {.preset = Preset::Standard}), late);
    }

    void aCheapCurveIsRepeatedMoreOftenAndBetweenTheOthers()
    {
        auto queue = queueFor({"transfer.host", "copy.local", "kernel.launch/round-trip"});
        std::map<std::string, int> passes;
        std::string order;
        play(queue, [&](const request::Sweep& sweep) {
            const int pass = passes[sweep.job.variant]++;
            const bool isCheap = sweep.job.experiment == "kernel.launch";
            QTest::qSleep(!isCheap && pass == 1 ? static_cast<int>(600 * sweep.allowanceSeconds) : 0);
            order += pass < 3 ? "" : isCheap ? "c" : "-";
            visitAll(queue, sweep, timed_by::host, 1 + 0.05 * (pass % 3));
            queue.fold(event::Done{});
        });
        QCOMPARE(passes["memcpy"], 9);
        QCOMPARE(passes["round-trip"], 21);
        QVERIFY2(order.find("ccc") == std::string::npos, order.c_str());
    }

    void aDroppedPointIsNotedAndNotAskedForAgain()
    {
        auto queue = queueFor({"transfer.host"});
        std::size_t asked = 0;
        play(queue, [&](const request::Sweep& sweep) {
            asked += sweep.points.size();
            queue.fold(event::Visit{.x = 1, .seconds = {1}});
            if (sweep.firstPass)
                queue.fold(event::Dropped{2});
        });
        QCOMPARE(asked, 4U);
        QCOMPARE(queue.run().series[0].points.size(), 1U);
        QVERIFY(hasNote(queue.run().series[0].notes, note::budget));
    }

    void aClockThatIsCaughtOutVoidsWhatItTimed()
    {
        auto queue = queueFor({"transfer.host"});
        play(queue, [&](const request::Sweep& sweep) {
            visitAll(queue, sweep, sweep.firstPass ? timed_by::event : timed_by::host, sweep.firstPass ? 9 : 1);
        });
        const auto& series = queue.run().series[0];
        QCOMPARE(series.clock, timed_by::host);
        QVERIFY(series.points[0].seconds.size() >= 3);
        QVERIFY(!contains(series.points[0].seconds, Samples{9}));
    }

    void aDeathFailsThePointInFlightAndTheRestGoesOn()
    {
        auto queue = queueFor({"transfer.host"});
        play(queue, [&](const request::Sweep& sweep) {
            if (sweep.points.front() == 1U)
                queue.died({EngineDeath::Cause::Crashed, "crashed"});
            else
                visitAll(queue, sweep);
        });
        const auto& points = queue.run().series[0].points;
        QCOMPARE(points[0].reason, "the driver a crashed");
        QCOMPARE(points[1].seconds.size(), 3U);
    }

    void aFamilyThatKeepsDyingIsGivenUpOnItsDriverAlone()
    {
        auto queue = queueFor({"transfer.h2d", "copy.local/fill"}, {"a", "b"});
        int deaths = 0;
        play(queue, [&](const request::Sweep& sweep) {
            if (sweep.job.devices[0].library != "a" || familyOf(sweep.job.experiment) != "transfer")
                return visitAll(queue, sweep);
            ++deaths;
            queue.died({EngineDeath::Cause::Hung, "hung"});
        });
        QCOMPARE(deaths, 4);
        const auto& series = queue.run().series;
        VERIFY_CONTAINS(series[8].reason, "keeps dying");
        for (const std::size_t spared : {9, 10, 11})
            QCOMPARE(series[spared].status, Status::Ok);
    }
};

REGISTER_TEST(PassQueueTest)
#include "test_pass_queue.moc"
