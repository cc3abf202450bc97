// Threads that queue for a driver which admits one at a time.
#include "support.h"

#include "trace/made_up_trace.h"
#include "trace/read/turns.h"
#include "trace/replay/replay.h"

#include <random>

using namespace clscope;
using namespace clscope::trace;

class TurnsTest : public QObject {
    Q_OBJECT

    /// Goes on with a thread whose next call had to queue. Returns when it asked.
    static Time admit(MadeUpTrace& run, Index thread)
    {
        const Time admitted = run.clock;
        return std::exchange(run.on(thread, thread).clock, admitted);
    }

    /// Enough of them to show that the driver has turns. Each is 4 µs of launches, and whatever `rest` adds.
    static MadeUpTrace turns(Index count, const std::function<void(MadeUpTrace&)>& rest)
    {
        MadeUpTrace run;
        for (Index turn = 0; turn < count; ++turn) {
            const Time asked = admit(run, turn % 2);
            run.trace->calls[run.launch(us)].start = asked;
            run.launch(us);
            rest(run);
        }
        return run;
    }

    static Time ownTimeOf(const Trace& trace, Index site)
    {
        const auto call = std::ranges::find(trace.calls, site, [](const Call& one) { return Index{one.site}; });
        return trace.admittedSpanOf(*call).length();
    }

    static void settle(MadeUpTrace& run)
    {
        run.interleave();
        findTurns(*run.trace);
    }

    /// As if they had never met.
    static Graph withTurns(MadeUpTrace& run)
    {
        run.interleave();
        run.trace->processes[0].takesTurns = true;
        run.trace->turnWaits.resize(run.trace->calls.size());
        return {*run.trace, {{}}};
    }

private Q_SLOTS:
    void threadsThatRunFreelyTakeNoTurns()
    {
        MadeUpTrace run;
        std::mt19937 random(1);
        run.on(1, 1);
        for (const Index thread : {0, 1})
            run.on(thread, thread).repeat(2000, [&](MadeUpTrace& it) { it.launch(us), it.compute(random() % 3000); });
        settle(run);
        QVERIFY(run.trace->turnWaits.empty());
    }

    void threadsThatQueueForTheDriverEachSaveTheirOwnTime()
    {
        auto run = turns(200, [](MadeUpTrace& it) { it.upload(MiB, 100 * us, Route::PinnedDirect); });
        settle(run);
        const Graph graph(*run.trace, {{}});
        Edit noUploads;
        for (const auto& command : run.trace->commands)
            if (run.trace->workOf(command).blocking)
                noUploads.remove(command.call);
        VERIFY_NEAR(replay(graph, {.keepsTurns = true}), 200 * 106e-6);
        VERIFY_NEAR(replay(graph), 200 * 106e-6);
        VERIFY_NEAR(replay(graph) - replay(graph, {}, {&noUploads}), 200 * 102e-6);
    }

    void aBlockingReadKeepsTheDriverWhileItWaitsForKernels()
    {
        MadeUpTrace run;
        run.on(1, 1).on(0, 0).launch(ms), run.readScalar();
        const Time admitted = run.clock;
        run.on(1, 1).clock = admitted;
        run.trace->calls[run.launch(us)].start = 10 * us;
        run.launch(us), run.call(Function::clGetDeviceInfo, 5 * ms);
        run.trace->processes[0].takesTurns = true;
        run.trace->turnWaits = {0, 0, static_cast<float>(admitted - 10 * us), 0, 0};
        VERIFY_NEAR(replay(Graph(*run.trace, {{}})), 6024e-6);
    }

    void aStagedUploadKeepsItsTimeThoughALaunchEndsBeforeIt_data()
    {
        QTest::addColumn<int>("asksAt");
        QTest::newRow("the launch queued behind it") << 5;
        QTest::newRow("the launch came after its staging") << 482;
    }
    void aStagedUploadKeepsItsTimeThoughALaunchEndsBeforeIt()
    {
        QFETCH(int, asksAt);
        auto run = turns(40, [](MadeUpTrace&) {});
        const Time start = run.clock;
        run.at(2).upload(4 * MiB, 498 * us);
        run.on(0, 0).at(3).clock = start + 482 * us;
        run.trace->calls[run.launch(us)].start = start + asksAt * us;
        for (int i = 0; i < 3; ++i) // what such a launch usually takes
            run.compute(ms), run.launch(us);
        settle(run);
        VERIFY_NEAR(inSeconds(ownTimeOf(*run.trace, 2)), 498e-6);
        VERIFY_NEAR(inSeconds(ownTimeOf(*run.trace, 3)), 2e-6);
    }

    void twoStagedUploadsThatEndTogetherEachKeepTheirTime()
    {
        auto run = turns(40, [](MadeUpTrace& it) { it.call(Function::clFlush, us); });
        const Time start = run.clock;
        run.at(2).upload(8 * MiB, 1598 * us);
        run.on(0, 0).at(1).clock = start + us;
        run.call(Function::clFlush, 800 * us);
        const auto second = run.at(3).upload(8 * MiB, us);
        run.trace->calls[second].end = start + 1605 * us;
        for (auto& command : run.trace->commands)
            command.timed = trace::Timed::No;
        settle(run);
        QVERIFY(std::abs(ownTimeOf(*run.trace, 2) - 800 * us) < 5 * us);
        QVERIFY(std::abs(ownTimeOf(*run.trace, 3) - 800 * us) < 5 * us);
    }

    void anotherThreadsLongWaitIsNoUploadsStaging()
    {
        auto run = turns(40, [](MadeUpTrace& it) { it.call(Function::clReleaseMemObject, 10 * us); });
        const Time start = run.clock;
        run.at(2).upload(256 * KiB, 2048 * us);
        run.on(0, 0).at(1).clock = start + us;
        run.call(Function::clReleaseMemObject, 1999 * us);
        run.trace->commands.back().timed = trace::Timed::No;
        settle(run);
        QCOMPARE(ownTimeOf(*run.trace, 2), 50 * us);
    }

    void aWaitThatAnotherThreadHeldUpSaysNothingOfItsKernel()
    {
        auto run = turns(40, [](MadeUpTrace&) {});
        const Time start = run.clock;
        run.upload(4 * MiB, 498 * us);
        run.on(0, 0).at(3).clock = start + us;
        run.call(Function::clFinish, 480 * us, 0);
        settle(run);
        QCOMPARE(ownTimeOf(*run.trace, 3), 0);
    }

    void theChanceOfLosingTheDriverIsAsInTheTrace()
    {
        // Each turn has four launches while the other thread queues, and only the last lets it in.
        auto run = turns(400, [](MadeUpTrace& it) { it.launch(us), it.launch(us); });
        settle(run);
        const double chance = handoverChancesOf(*run.trace)[static_cast<std::size_t>(Function::clEnqueueNDRangeKernel)];
        QVERIFY2(std::abs(chance - 0.25) < 0.005, qPrintable(QString::number(chance)));
    }

    void anEditMakesThreadsMeetThatNeverDid()
    {
        MadeUpTrace run;
        run.on(1, 1).on(0, 0).upload(MiB, 998 * us, Route::PinnedDirect);
        run.on(1, 1).clock = 0;
        run.call(Function::clGetDeviceInfo, us), run.compute(2 * ms);
        run.readScalar(), run.call(Function::clGetDeviceInfo, 5 * ms);
        const auto graph = withTurns(run);
        Edit sooner;
        sooner.apply(trace::Change{.dropsGap = true}, 2);
        VERIFY_NEAR(replay(graph), 7023e-6);
        VERIFY_NEAR(replay(graph, {}, {&sooner}), 6022e-6);
    }

    void pinningKeepsOtherThreadsOut()
    {
        MadeUpTrace run;
        run.on(1, 1);
        for (const Index thread : {0, 1})
            run.on(thread, thread).launch(us), run.compute(ms), run.launch(us);
        const auto graph = withTurns(run);
        Edit pinning;
        for (const Index call : {2, 3})
            pinning.apply(trace::Change{.hostMore = {3e-3}, .inDriver = 3e-3}, call);
        VERIFY_NEAR(replay(graph, {}, {&pinning}) - replay(graph), 6e-3);
    }

    /// They share queues, wait for each other's events, and free memory while others' kernels run.
    void everyCommandRunsWhateverTheThreadsShare()
    {
        for (unsigned seed = 0; seed < 100; ++seed) {
            std::mt19937 random(seed);
            MadeUpTrace run;
            Index last = run.launch(us);
            double kernels = 1e-6;
            for (int step = 0; step < 300; ++step) {
                const Time now = run.clock;
                run.on(random() % 3, random() % 3).clock = now;
                const Time length = us << random() % 9;
                switch (random() % 6) {
                case 0: run.finish(); break;
                case 1: run.waitFor(last); break;
                case 2: run.readScalar(); break;
                case 3: run.call(Function::clReleaseMemObject, length); break;
                default: last = run.launch(length), kernels += inSeconds(length);
                }
            }
            const auto graph = withTurns(run);
            Edit some;
            for (const auto& call : run.trace->calls)
                if (call.info().action != Action::Launch && random() % 2)
                    some.apply(trace::Change{.removes = true, .dropsGap = true}, run.trace->indexOf(call));
            Causes causes;
            QVERIFY(replay(graph, {}, {&some}, &causes) >= 0.999 * kernels);
            for (const auto& command : run.trace->commands)
                QVERIFY(run.trace->workOf(command).kind != WorkKind::Kernel ||
                        causes.commands[run.trace->calls[command.call].link].end > 0);
        }
    }
};

REGISTER_TEST(TurnsTest)
#include "test_turns.moc"
