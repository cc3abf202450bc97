// The replay takes out what tracing cost, and fills in what it did not time.
#include "support.h"

#include "trace/made_up_device.h"
#include "trace/made_up_trace.h"
#include "trace/replay/replay.h"

using namespace clscope;
using namespace clscope::trace;

class TracingCostsTest : public QObject {
    Q_OBJECT

    static std::vector<Span> placedAfterSampling(MadeUpTrace& run, std::size_t timed)
    {
        for (auto& command : std::span(run.trace->commands).subspan(timed))
            command.timed = trace::Timed::No;
        return placeCommands(*run.trace, {{.latency = 2 * us, .wake = 10 * us, .call = 2 * us}});
    }

private Q_SLOTS:
    void theRecordersOwnTimeIsTakenOut()
    {
        MadeUpTrace run;
        run.trace->queues[0].profiling = false;
        run.repeat(1000, [](MadeUpTrace& it) {
            it.launch(30 * us);
            it.finish();
            it.trace->ownTimeCodes.resize(it.trace->calls.size());
            it.trace->ownTimeCodes.back() = 8 * 18;
            it.compute(1 << 18);
        });
        // An event adds 4 µs to each launch, and hashing 262 µs to each wait. Neither is the program's idleness.
        const auto profile = run.profile(madeUpCurves(2000, 4e-6));
        VERIFY_NEAR(profile.untracedSeconds, 1000 * 38e-6);
        VERIFY_CONTAINS(headlineOf(profile), "26.0 ms with all fixes · 38.0 ms untraced");
        QCOMPARE(habitsIn(profile), Strings{"finish-per-launch"});
        VERIFY_NEAR(savingOf(profile, "finish-per-launch"), 1000 * 12e-6);
    }

    void whatSamplingCostsASleepingThreadIsTakenOut()
    {
        const auto untracedWith = [](bool isCpu, Time waking, Time sampledWaking) {
            MadeUpTrace run;
            run.trace->devices[0].isCpu = isCpu;
            run.trace->parts = {{.waking = waking, .sampledWaking = sampledWaking}};
            return run.repeat(1000, [](auto& it) { it.launch(8 * us), it.finish(); }).profile().untracedSeconds;
        };
        VERIFY_NEAR(untracedWith(false, 3 * us, 6 * us), 1000 * 20e-6);
        VERIFY_NEAR(untracedWith(true, 0, 0), 1000 * 20e-6);
        // The wait's 10 µs hold a whole waking. The launch's 2 µs hold a third of one.
        VERIFY_NEAR(untracedWith(true, 3 * us, 6 * us), 1000 * 16e-6);
    }

    void whatADriverChargesForProfilingIsTakenOut()
    {
        MadeUpTrace run;
        run.trace->queues[0] = {.profilesUntimed = true};
        run.launch(30 * us);
        run.repeat(99, [](MadeUpTrace& it) { it.busyUntil[0] += ms, it.launch(30 * us); });
        run.finish();
        const auto profile = run.profile(madeUpCurves(2000, 0, 1e-3));
        VERIFY_NEAR(profile.untracedSeconds, 2e-6 + 100 * 30e-6 + 10e-6);
        VERIFY_CONTAINS(join(caveatsOf(profile), " "), "takes 1.00 ms longer for each command");
        run.trace->queues[0].profiling = true; // the program pays that untraced too
        VERIFY_NEAR(run.profile(madeUpCurves(2000, 0, 1e-3)).untracedSeconds, 99e-3 + 3012e-6);
    }

    void commandsThatWereNotTimedAreFittedToTheWaits()
    {
        MadeUpTrace run;
        run.repeat(
            1000, [](MadeUpTrace& it) { it.launch(it.trace->commands.size() < 20 ? 30 * us : 300 * us), it.finish(); });
        for (auto& command : std::span(run.trace->commands).subspan(20))
            command.timed = trace::Timed::ByEstimate;
        // The sample says 30 µs. The rest of each wait is the kernel's too, and dropping the wait does not save it.
        VERIFY_NEAR(savingOf(run.profile(madeUpCurves()), "finish-per-launch"), 1000 * 12e-6);
    }

    void aWaitThatEndsEarlyShortensNoKernelThatWasOverLongBefore()
    {
        MadeUpTrace run;
        for (int round = 0; round < 40; ++round) {
            run.at(1).launch(ms);
            run.compute(5 * ms);
            run.at(2).launch(round < 20 ? 100 * us : 20 * us, 64);
            run.finish();
        }
        const auto spans = placedAfterSampling(run, 40);
        QCOMPARE(spans[78].length(), ms);
        QVERIFY(spans[79].length() <= 32 * us);
    }

    void whatCopyingOutASmallReadTakesIsNotTheKernels()
    {
        MadeUpTrace run;
        for (int round = 0; round < 40; ++round) {
            run.at(1).launch(round == 30 ? 5 * ms : (round % 2 ? 98 : 102) * us);
            run.at(2).transfer(Direction::Download, {.size = 4}, 2 * us, 0, false, Route::PagedDirect);
            run.busyUntil[0] += 50 * us;
            run.finish();
        }
        const auto spans = placedAfterSampling(run, 40);
        QCOMPARE(std::lround(1e-3 * static_cast<double>(spans[78].length())), 100);
        QCOMPARE(std::lround(1e-3 * static_cast<double>(spans[79].length())), 50);
        QVERIFY(spans[60].length() > 4800 * us); // far more than waking a thread explains
    }
};

REGISTER_TEST(TracingCostsTest)
#include "test_tracing_costs.moc"
