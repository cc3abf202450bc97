// The replay on made-up traces: answers that can be worked out by hand, and what must hold for any program.
#include "support.h"

#include "trace/made_up_device.h"
#include "trace/made_up_trace.h"
#include "trace/replay/calendar.h"
#include "trace/replay/replay.h"

using namespace clscope;
using namespace clscope::trace;

class ReplayTest : public QObject {
    Q_OBJECT

    RunPtr curves = madeUpCurves();

    /// Threads that start together, each with queues of its own and a frame of random steps.
    static MadeUpTrace randomProgram(unsigned seed, bool withIdleThread = false)
    {
        std::mt19937 random(seed);
        MadeUpTrace run;
        const Index threads = 1 + random() % 3;
        std::vector<std::vector<std::pair<unsigned, Time>>> frames(threads);
        for (Index thread = 0; thread < threads; ++thread) {
            run.on(thread, 2 * thread + 1);
            for (auto steps = 2 + random() % 6; steps > 0; --steps)
                frames[thread].emplace_back(random() % 7, (5 + random() % 20) * us << random() % 6);
        }
        std::vector<std::size_t> done(threads);
        for (int step = 0; step < 900; ++step) {
            run.clocks[run.thread] = run.clock;
            const auto thread =
                std::ranges::min_element(run.clocks, {}, [](const auto& one) { return one.second; })->first;
            const auto [kind, length] = frames[thread][done[thread]++ % frames[thread].size()];
            run.on(thread, 2 * thread + (kind == 6));
            if (kind < 2) {
                run.at(1).launch(length);
                if (kind == 1)
                    run.at(2).finish();
            } else if (kind == 2) {
                run.compute(length);
            } else if (kind == 3) {
                run.readScalar();
            } else {
                run.at(3).upload(kind == 4 ? 256 : 4 * MiB, kind == 4 ? 8 * us : 850 * us, Route::PagedDirect,
                                 length % 2000 == 0);
            }
        }
        if (withIdleThread)
            for (Time time = 0, end = run.trace->duration; time < end - us; time += end / 7) {
                run.on(threads, 0).clock = time;
                run.call(Function::clGetDeviceInfo, us);
            }
        run.interleave();
        return run;
    }

private Q_SLOTS:
    void theUneditedReplayIsTheTrace()
    {
        for (unsigned seed = 0; seed < 60; ++seed) {
            const auto profile = randomProgram(seed).profile(curves);
            VERIFY_NEAR(profile.replayedSeconds, inSeconds(profile.trace->duration));
            QCOMPARE(std::accumulate(profile.summary.breakdown.begin(), profile.summary.breakdown.end(), Time{0}),
                     profile.trace->duration);
        }
    }

    void noSavingExceedsItsSpanAndNoEditBeatsTheBusiestEngine()
    {
        std::size_t priced = 0;
        for (unsigned seed = 0; seed < 60; ++seed) {
            const auto run = randomProgram(seed);
            const Span third{run.trace->duration / 3, 2 * run.trace->duration / 3};
            for (const auto& finding : run.profile(curves, third).findings)
                if (const auto& saving = finding.saving; saving && ++priced)
                    QVERIFY(0 <= saving->low && saving->low <= saving->seconds && saving->seconds <= saving->high &&
                            saving->high <= inSeconds(third.length()));

            Edit everything; // but the kernels
            double kernels = 0;
            for (const auto& call : run.trace->calls)
                if (call.info().action == Action::Launch)
                    kernels += inSeconds(run.trace->commandOf(call).span().length());
                else
                    everything.remove(run.trace->indexOf(call));
            QVERIFY2(replay(Graph(*run.trace, {{}}), {}, {&everything}) >= 0.999 * kernels,
                     std::to_string(seed).c_str());
        }
        QVERIFY(priced > 30);
    }

    void anIdleThreadChangesNothing()
    {
        const auto savings = [&](unsigned seed, bool idle) {
            const auto profile = randomProgram(seed, idle).profile(curves);
            return std::pair(profile.withAllFixes.seconds, mapped(profile.findings, [](const Finding& one) {
                                 return one.saving.value_or(Amount()).seconds;
                             }));
        };
        for (unsigned seed = 0; seed < 30; ++seed)
            QCOMPARE(savings(seed, true), savings(seed, false));
    }

    void aReadThatWaitsForKernelsIsNotBookedAsATransfer()
    {
        const auto profile = MadeUpTrace()
                                 .repeat(10,
                                         [](MadeUpTrace& it) {
                                             for (int i = 0; i < 10; ++i)
                                                 it.launch(ms);
                                             it.readScalar();
                                         })
                                 .profile();
        QCOMPARE(profile.summary.breakdown[static_cast<std::size_t>(Activity::Kernels)], 100 * ms);
        QCOMPARE(profile.summary.breakdown[static_cast<std::size_t>(Activity::Transfers)], 200 * us);
        QCOMPARE(profile.criticalPath.at(0).name, "blur");
        QCOMPARE(profile.criticalPath[0].time, 100 * ms);
    }

    void thePathFollowsAThreadThatBeganWhileAnotherWaitedForIt()
    {
        MadeUpTrace run;
        run.call(Function::clBuildProgram, 100 * ms);
        run.on(1, 0).compute(10 * us);
        run.on(2, 1).compute(20 * us);
        run.upload(MiB, ms, Route::PinnedDirect);
        run.on(1, 0).upload(MiB, ms, Route::PinnedDirect); // its call comes first, and its command second
        run.interleave();
        const auto breakdown = run.profile().summary.breakdown;
        QCOMPARE(breakdown[static_cast<std::size_t>(Activity::Builds)], 100 * ms);
    }

    void aLoopIsBoundByItsOwnThreadThoughAnotherOutsleepsIt()
    {
        MadeUpTrace run;
        run.call(Function::clBuildProgram, ms);
        run.on(1, 0).repeat(20, [](MadeUpTrace& it) { it.launch(ms), it.finish(); });
        run.on(0, 0).compute(900 * ms);
        run.call(Function::clReleaseContext, us);
        VERIFY_CONTAINS(steadyStateOf(run.profile()), "Kernels bound it");
        QCOMPARE(run.profile().summary.breakdown[static_cast<std::size_t>(Activity::Kernels)], 0);
    }

    void theRecordersWorkIsNotTheHosts()
    {
        MadeUpTrace run;
        run.repeat(50, [](MadeUpTrace& it) {
            it.trace->ownTimeCodes.resize(it.upload(MiB, ms) + 1, ownTimeCodeOf(2 * ms));
            it.compute(2500 * us);
        });
        const auto profile = run.profile();
        QCOMPARE(profile.criticalPath.at(0).name, "recorder");
        VERIFY_CONTAINS(join(verdictOf(profile)), "Transfers bound it");
    }

    void aReleaseThatWaitsForItsKernelSavesOnlyItsOwnPart()
    {
        const auto profile = MadeUpTrace()
                                 .repeat(100,
                                         [](MadeUpTrace& it) {
                                             const auto scratch = it.buffer(MiB, 20 * us);
                                             it.writes(scratch, 600 * us);
                                             it.release(scratch, 680 * us);
                                         })
                                 .profile(curves);
        VERIFY_NEAR(savingOf(profile, "buffer-churn"), 99 * 102e-6);
        QCOMPARE(profile.findings.at(0).code, "slow-kernel");
        VERIFY_NEAR(savingOf(profile, "slow-kernel"), 100 * 300e-6);
    }

    void aKernelThatTheHostOutlastsIsNotWorthHalving()
    {
        const auto hidden =
            MadeUpTrace().repeat(100, [](MadeUpTrace& it) { it.launch(ms), it.compute(1100 * us); }).profile();
        QVERIFY(hidden.findings.empty());
        VERIFY_CONTAINS(verdictOf(hidden).front(), "The host bounds it");
    }

    void allFixesAreNotTheSumOfEach()
    {
        // Either fix alone spares the table's 850 µs, or most of it. Together they spare it once.
        MadeUpTrace run;
        const auto table = run.buffer(4 * MiB);
        run.repeat(100, [&](MadeUpTrace& it) {
            it.transfer(Direction::Upload, it.whole(table), 844 * us, 7, true, Route::PagedDirect);
            it.reads(table, 20 * us);
        });
        const auto profile = run.profile(curves);
        QCOMPARE(habitsIn(profile), (Strings{"repeated-upload", "paged-transfers"}));
        VERIFY_NEAR(profile.withAllFixes.seconds, 100 * 20e-6 + 100e-6);
        VERIFY_CONTAINS(headlineOf(profile), "86.6 ms, or about 2.1");
    }

    void threadsSaveTheirTimeOnceIfTheyRunTogetherAndTwiceIfTheyTakeTurns()
    {
        const auto saving = [&](bool together) {
            MadeUpTrace run;
            run.trace->devices.push_back({.name = "GPU", .computeUnits = 100, .identity = "2"});
            if (together)
                run.on(1, 1);
            for (const Index thread : {0, 1}) {
                run.on(thread, thread).trace->queues[thread].device = thread;
                run.repeat(1000, [](auto& it) { it.launch(30 * us), it.finish(); });
            }
            run.interleave();
            const auto profile = run.profile(curves);
            return profile.untracedSeconds - profile.withAllFixes.seconds;
        };
        VERIFY_NEAR(saving(true), 1000 * 12e-6);
        VERIFY_NEAR(saving(false), 2000 * 12e-6);
    }

    void kernelsThatSharedTheDeviceAreShorterAlone()
    {
        // Alone a kernel takes 120 µs. Two queues get one through every 100 µs, but each then lasts for 190.
        MadeUpTrace run;
        run.repeat(10, [](MadeUpTrace& it) { it.launch(120 * us); });
        const Time start = run.clock;
        Edit oneQueue;
        for (Index i = 0; i < 60; ++i) {
            run.on(0, i % 2).clock = start + i * 100 * us;
            run.engines.clear();
            if (const auto call = run.launch(190 * us); i % 2)
                oneQueue.remove(call);
            oneQueue.apply(trace::Change{.dropsGap = true}, static_cast<Index>(run.trace->calls.size() - 1));
        }
        const Graph graph(*run.trace, {{}});
        VERIFY_NEAR(replay(graph), inSeconds(run.trace->duration));
        VERIFY_NEAR(replay(graph, {}, {&oneQueue}) - inSeconds(start), 30 * 120e-6);
    }

    void aLongKernelRunsAroundShortOnes()
    {
        Calendar engine;
        for (const Index i : {0, 1, 2})
            engine.book(10'000 * i, 1000, i);
        const auto booking = engine.bookInPieces(0, 25'000, 3);
        QCOMPARE(booking.start + 25'000, 28'000);
        QCOMPARE(booking.behind, 2U);
        QCOMPARE(engine.book(0, 1000, 4).start, 28'000);
    }

    void aSlowReleaseWaitsForAllOfTheDevicesWork()
    {
        for (const Time releasing : {us, 100 * us}) {
            MadeUpTrace run;
            Edit noWaits;
            run.repeat(100, [&](MadeUpTrace& it) {
                const auto old = it.buffer(MiB);
                it.reads(old, us), it.launch(ms), it.finish();
                noWaits.remove(static_cast<Index>(it.trace->calls.size() - 1));
                it.release(old, releasing), it.compute(ms / 2);
            });
            const Graph graph(*run.trace, {{}});
            VERIFY_NEAR(replay(graph, {}, {&noWaits}), releasing == us ? 0.1 : 0.151);
        }
    }

    void aCallAllocatesWhileEarlierKernelsRun()
    {
        MadeUpTrace run;
        run.repeat(20, [](MadeUpTrace& it) { it.launch(us), it.finish(); });
        Edit noWaits;
        run.repeat(100, [&](MadeUpTrace& it) {
            it.launch(200 * us), it.finish();
            noWaits.remove(static_cast<Index>(it.trace->calls.size() - 1));
            const auto fresh = it.buffer(MiB);
            const Time called = std::exchange(it.clock, it.clock + 100 * us);
            it.trace->calls[it.writes(fresh, 10 * us)].start = called;
            it.finish();
        });
        const Graph graph(*run.trace, {{}});
        VERIFY_NEAR(replay(graph) - replay(graph, {}, {&noWaits}), 100 * 112e-6);
    }

    void aTransferThatLeavesItsQueueTakesATransfersCall()
    {
        MadeUpTrace run;
        Edit overlapping;
        run.repeat(100, [&](MadeUpTrace& it) {
            overlapping.apply(trace::Change{.lane = 1, .commandTakes = Amount()},
                              it.upload(8, 20 * us, Route::PinnedDirect));
        });
        const auto with = [&](double share) {
            return replay(Graph(*run.trace, {{.backToBack = 10e-6, .transferCallShare = share}}), {}, {&overlapping});
        };
        VERIFY_NEAR(with(1) - with(0.4), 100 * 6e-6);
    }

    void aKernelThatFollowsAnotherIsSparedTheColdStart()
    {
        MadeUpTrace run;
        run.repeat(1000, [](MadeUpTrace& it) { it.launch(30 * us), it.finish(); });
        Edit noWaits;
        for (Index launch = 0; launch < 999; ++launch)
            noWaits.remove(run.trace->commands[launch].call + 1);
        // An empty kernel takes 5 µs alone, and 3 behind another.
        const Graph graph(*run.trace, {{.event = 5e-6, .gap = 0, .eventCost = 0, .cadence = 3e-6}});
        VERIFY_NEAR(replay(graph), 1000 * 42e-6);
        VERIFY_NEAR(replay(graph, {}, {&noWaits}), 1000 * 28e-6);
    }

    void halvingAKernelLeavesWhatItsWaitsDoNotExplain()
    {
        MadeUpTrace run;
        run.repeat(20, [](MadeUpTrace& it) { it.launch(100 * us), it.finish(); });
        run.repeat(980, [](MadeUpTrace& it) {
            it.launch(300 * us), it.finish();
            auto& untimed = it.trace->commands.back();
            untimed.timed = trace::Timed::ByEstimate;
            untimed.end = untimed.start + 100 * us;
        });
        VERIFY_NEAR(savingOf(run.profile(), "slow-kernel"), 1000 * 50e-6);
    }

    void workThatAnEditAddsCountsAtTheStartOfAThreadToo()
    {
        MadeUpTrace run;
        run.launch(10 * ms), run.finish();
        const auto first = run.on(1, 1).launch(ms);
        run.finish();
        Edit pinning;
        pinning.apply(trace::Change{.hostMore = {5e-3}}, first);
        VERIFY_NEAR(replay(Graph(*run.trace, {{}}), {}, {&pinning}), 16e-3);
        const auto overlapping = pinning; // which pins the same memory
        VERIFY_NEAR(replay(Graph(*run.trace, {{}}), {}, {&pinning, &overlapping}), 16e-3);
    }

    void threadsThatHandOverEachFrameAreNotIndependent()
    {
        MadeUpTrace run;
        for (Index turn = 0; turn < 40; ++turn) {
            const Time handedOver = run.clock + 30 * us;
            run.on(turn % 2, turn % 2).clock = handedOver;
            run.repeat(50, [](auto& it) { it.launch(30 * us), it.finish(); });
            run.readScalar();
        }
        const auto saving = *findingIn(run.profile(curves), "finish-per-launch").saving;
        VERIFY_NEAR(saving.seconds, 40 * (50 * 12e-6 + 10e-6));
        QVERIFY(saving.low < 0.6 * saving.seconds); // if the gaps were the threads' own work after all
    }

    void aCommandWaitsForItsEventOnAnotherQueue()
    {
        MadeUpTrace run;
        const auto uploaded = run.upload(16 * MiB, 10 * ms, Route::PinnedDirect, false);
        run.on(0, 1).busyUntil[1] = run.busyUntil[0];
        run.trace->awaited.emplace_back(run.launch(ms), uploaded);
        run.finish();
        Edit quicker;
        quicker.apply(trace::Change{.commandTakes = Amount{2e-3}}, uploaded);
        VERIFY_NEAR(replay(Graph(*run.trace, {{}}), {}, {&quicker}), 3e-3);
    }

    void pinningIsNotTakenForTheUntimedLaunchesBeforeIt()
    {
        MadeUpTrace run;
        run.repeat(20, [](MadeUpTrace& it) { it.launch((1 + it.clock / us % 3) * us, 64), it.finish(); });
        Edit noLaunches;
        for (int i = 0; i < 100; ++i) {
            noLaunches.remove(run.launch(us, 64));
            run.trace->commands.back().timed = trace::Timed::No;
        }
        const auto pinned = run.whole(run.buffer(8 * MiB));
        run.enqueue({.function = Function::clEnqueueMapBuffer, .blocking = true}, 3 * ms, {pinned});
        run.trace->commands.back().timed = trace::Timed::No;
        const Graph graph(*run.trace, {{}});
        const double saving = replay(graph) - replay(graph, {}, {&noLaunches});
        QVERIFY2(saving > 190e-6 && saving < 300e-6, qPrintable(QString::number(saving)));
    }
};

REGISTER_TEST(ReplayTest)
#include "test_replay.moc"
