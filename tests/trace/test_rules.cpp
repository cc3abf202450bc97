// The rules on waits and launches, on made-up traces whose answers can be worked out by hand.
#include "support.h"

#include "trace/made_up_device.h"
#include "trace/made_up_trace.h"

using namespace clscope;
using namespace clscope::trace;

class RulesTest : public QObject {
    Q_OBJECT

    RunPtr curves = madeUpCurves();

private Q_SLOTS:
    void aRareStallMakesNoKernelSlow()
    {
        const auto isSlowWith = [](Time longest) {
            MadeUpTrace run;
            run.repeat(1000, [&, round = 0](MadeUpTrace& it) mutable {
                it.launch(++round == 500 ? longest : us), it.compute(20 * us);
            });
            return contains(mapped(run.profile().findings, &Finding::code), "slow-kernel");
        };
        QVERIFY(!isSlowWith(15 * ms));
        QVERIFY(isSlowWith(100 * ms));
    }

    void verySmallWorkGroupsAreFoundUnlessACpusItemsAreLong()
    {
        const auto codes = [](bool isCpu, std::uint16_t group, std::uint64_t items) {
            MadeUpTrace run;
            run.trace->devices[0] = {.isCpu = isCpu, .computeUnits = 2};
            run.repeat(10, [&](MadeUpTrace& it) { it.launch(10 * ms, items); });
            run.trace->works[0].local = {group};
            return habitsIn(run.profile());
        };
        QCOMPARE(codes(true, 1, 1 << 20), Strings{"tiny-kernels"});
        QCOMPARE(codes(false, 1, 1 << 10), Strings{"tiny-kernels"});
        QCOMPARE(codes(true, 1, 1 << 10), Strings());
        QCOMPARE(codes(false, 64, 1 << 20), Strings());
        QCOMPARE(codes(false, 0, 1 << 20), Strings());
        QCOMPARE(codes(false, 0, 1'000'003), Strings{"tiny-kernels"});
        QCOMPARE(codes(true, 0, 2 * 1'000'003), Strings{"tiny-kernels"});
        QCOMPARE(codes(false, 0, 1'000'000), Strings());
    }

    void theDriverIsOfNoHelpWhereOnlyTinyGroupsDivideTheRange()
    {
        for (const auto& [items, fix] :
             {std::pair{2 * 500'009, "Round the global size up"}, {1 << 20, "let the driver"}}) {
            MadeUpTrace run;
            run.repeat(10, [&](MadeUpTrace& it) { it.launch(10 * ms, items); });
            run.trace->works[0].local = {2};
            VERIFY_CONTAINS(findingIn(run.profile(), "tiny-kernels").fix, fix);
        }
    }

    void aPictureOfPrimeWidthForcesNarrowGroups()
    {
        for (const auto& [width, isFound] : {std::pair(4099U, true), {4096, false}, {3, false}}) {
            MadeUpTrace run;
            run.repeat(10, [&](MadeUpTrace& it) { it.launch(10 * ms); });
            run.trace->works[0].dimensions = 2;
            run.trace->works[0].global = {width, 1 << 16};
            QCOMPARE(habitsIn(run.profile()), isFound ? Strings{"tiny-kernels"} : Strings());
        }
    }

    void aBuildInANewContextIsPricedWithThatContext()
    {
        MadeUpTrace run;
        run.repeat(5, [](MadeUpTrace& it) {
            const auto context = it.call(Function::clCreateContext, 100 * ms);
            it.call(Function::clCreateCommandQueue, ms);
            const auto program = static_cast<Index>(it.trace->programs.size());
            it.trace->builds.push_back({it.call(Function::clBuildProgram, 10 * ms, program), program});
            it.trace->programs.push_back({.source = 7, .context = context, .lastLaunch = it.launch(ms)});
            it.finish();
            it.call(Function::clReleaseContext, 50 * ms);
        });
        const auto saving = findingIn(run.profile(curves), "build-time").saving.value();
        VERIFY_NEAR(saving.seconds, 4 * 161e-3);
        VERIFY_NEAR(saving.low, 4 * 10e-3);
    }

    void contextsThatAreUsedSideBySideEachNeedTheirBuilds()
    {
        MadeUpTrace run;
        for (Index context = 0; context < 3; ++context)
            for (const Word source : {7, 8, 9}) {
                const auto program = static_cast<Index>(run.trace->programs.size());
                const auto build = run.at(source == 9 ? 1 : 2).call(Function::clBuildProgram, 100 * ms, program);
                run.trace->programs.push_back({.source = source, .context = context});
                run.trace->builds.push_back({build, program});
                run.trace->programs.back().lastLaunch = run.launch(ms);
            }
        for (auto& program : run.trace->programs)
            program.lastLaunch = program.source == 7 ? run.launch(ms) : program.lastLaunch;
        run.finish();
        const auto profile = run.profile(curves);
        QCOMPARE(std::ranges::count(profile.findings, "build-time", &Finding::code), 1);
        VERIFY_CONTAINS(findingIn(profile, "build-time").text, "Building 9 programs from source, as at app.cpp:42");
        VERIFY_CONTAINS(findingIn(profile, "build-time").text, "6 builds repeat an earlier one");
    }

    void aWaitAfterABatchOfLaunchesBoundsTheQueue()
    {
        for (const int batch : {4, 64}) {
            const auto profile = MadeUpTrace()
                                     .repeat(6400,
                                             [&, step = 0](auto& it) mutable {
                                                 it.launch(20 * us);
                                                 if (++step % batch == 0)
                                                     it.finish();
                                             })
                                     .profile(curves);
            QCOMPARE(findBy(profile.findings, &Finding::code, "finish-per-launch") ||
                         findBy(profile.minor, &Finding::code, "finish-per-launch"),
                     batch == 4);
        }
    }

    void valuesThatAreReadInARowCanComeAtOnce()
    {
        for (const Bytes values : {1, 3}) {
            MadeUpTrace run;
            const auto results = run.buffer(12);
            run.repeat(200, [&](MadeUpTrace& it) {
                it.writes(results, 30 * us);
                for (Bytes value = 0; value < values; ++value)
                    it.transfer(Direction::Download, {results, true, 4 * value, 4}, 20 * us);
            });
            const auto fix = findingIn(run.profile(curves), "small-transfers").fix;
            QCOMPARE(fix.find("a single read can bring those") != std::string::npos, values > 1);
        }
    }

    void aBacklogBeforeAWaitIsNoIdleTime()
    {
        MadeUpTrace run;
        run.repeat(1000, [](auto& it) { it.launch(100 * us), it.launch(30 * us), it.finish(); });
        VERIFY_CONTAINS(findingIn(run.profile(curves), "finish-per-launch").text, "stands idle for 12.0 µs each time");
    }

    void aWaitBetweenLaunchesIsFoundButNotOneBeforeARead()
    {
        const auto waits =
            MadeUpTrace().repeat(1000, [](auto& it) { it.launch(30 * us), it.finish(); }).profile(curves);
        QCOMPARE(habitsIn(waits), Strings{"finish-per-launch"});
        VERIFY_NEAR(savingOf(waits, "finish-per-launch"), 1000 * 12e-6);
        VERIFY_CONTAINS(findingIn(waits, "finish-per-launch").text, "stands idle for 12.0 µs each time");
        const auto late = MadeUpTrace().repeat(100, [](auto& it) { it.launch(30 * us), it.compute(ms), it.finish(); });
        VERIFY_CONTAINS(findingIn(late.profile(curves), "finish-per-launch").text, "idle for 12.0 µs each time");
        const auto reads = MadeUpTrace()
                               .repeat(1000, [](auto& it) { it.launch(30 * us), it.finish(), it.readScalar(); })
                               .profile(curves);
        QCOMPARE(habitsIn(reads), Strings{"small-transfers"});
        QCOMPARE(habitsIn(MadeUpTrace().repeat(1000, [](auto& it) { it.launch(5 * ms), it.finish(); }).profile(curves)),
                 Strings());
    }

    void theWaitsOnEitherSideOfACopyAreFound()
    {
        const auto profile = MadeUpTrace()
                                 .repeat(1000,
                                         [](MadeUpTrace& it) {
                                             it.at(1).enqueue({WorkKind::Transfer, Direction::Copy, Route::Device,
                                                               Function::clEnqueueCopyBuffer},
                                                              30 * us);
                                             it.finish();
                                             it.at(2).launch(30 * us), it.finish();
                                         })
                                 .profile(curves);
        QCOMPARE(habitsIn(profile), (Strings{"finish-per-launch", "finish-per-launch"}));
        VERIFY_CONTAINS(findBy(profile.findings, &Finding::title, "Unnecessary wait before each launch")->text,
                        "1,000 waits at app.cpp:41");
        VERIFY_NEAR(profile.withAllFixes.seconds, 60e-3);
    }

    void pollingIsPricedLikeAnyOtherWait()
    {
        const std::vector<std::pair<std::string, void (*)(MadeUpTrace&, void (MadeUpTrace::*)())>> habits{
            {"finish-per-launch", [](auto& it, auto wait) { it.launch(30 * us), (it.*wait)(); }},
            {"idle-device", [](auto& it, auto wait) { it.launch(ms), (it.*wait)(), it.compute(ms), it.readScalar(); }},
            {"paged-transfers",
             [](auto& it, auto wait) { it.upload(4 * MiB, ms, Route::PagedDirect, false), (it.*wait)(); }}};
        for (const auto& [code, step] : habits) {
            const auto by = [this, step = step, code = code](auto wait) {
                return savingOf(MadeUpTrace().repeat(300, [&](auto& it) { step(it, wait); }).profile(curves), code);
            };
            VERIFY_NEAR(by(&MadeUpTrace::poll), by(&MadeUpTrace::finish));
        }
    }

    void anOutOfOrderQueueIsToldToUseABarrier()
    {
        MadeUpTrace run;
        run.trace->queues[0].outOfOrder = true;
        const auto profile = run.repeat(1000, [](auto& it) { it.launch(30 * us, 32), it.finish(); }).profile(curves);
        VERIFY_CONTAINS(findingIn(profile, "finish-per-launch").snippet, "clEnqueueBarrierWithWaitList");
        VERIFY_NEAR(savingOf(profile, "finish-per-launch"), 1000 * 12e-6);
    }

    void whatABindingSpendsOnANewKernelIsSavedToo()
    {
        const auto saving = [](Time making, int wrapsEvery) {
            int step = 0;
            return *findingIn(MadeUpTrace()
                                  .repeat(100,
                                          [&](MadeUpTrace& it) {
                                              it.call(Function::clCreateKernel, making, 0);
                                              it.compute(++step % wrapsEvery ? 0 : 200 * us);
                                              it.call(Function::clSetKernelArg, 0, 0);
                                              it.call(Function::clReleaseKernel, 0, 0);
                                              it.launch(us);
                                          })
                                  .profile(),
                              "kernel-churn")
                        .saving;
        };
        VERIFY_NEAR(saving(us, 1).seconds, 99 * 201e-6);
        VERIFY_NEAR(saving(us, 1).low, 99e-6);
        VERIFY_NEAR(saving(100 * us, 10).seconds, 99 * 100e-6);
    }

    void kernelsThatAreTooShortOrTooNarrow()
    {
        // Each fills a hundredth of the device, so one range takes a hundredth of their 25 ms.
        const auto tiny = MadeUpTrace().repeat(5000, [](auto& it) { it.launch(5 * us, 32); }).profile(curves);
        QCOMPARE(habitsIn(tiny), Strings{"tiny-kernels"});
        VERIFY_NEAR(savingOf(tiny, "tiny-kernels"), 0.99 * 25e-3);
        VERIFY_CONTAINS(
            findingIn(MadeUpTrace().repeat(10, [](auto& it) { it.launch(5 * ms, 64); }).profile(), "tiny-kernels").text,
            "100 compute units idle");
        QCOMPARE(habitsIn(MadeUpTrace().repeat(5000, [](auto& it) { it.launch(50 * us); }).profile(curves)), Strings());
    }

    void narrowLaunchesSideBySideLeaveNothingIdle()
    {
        for (const bool together : {false, true}) {
            MadeUpTrace run;
            run.repeat(10, [&](MadeUpTrace& it) {
                it.on(0, 0).launch(5 * ms, 64);
                if (together)
                    it.engines.clear(), it.on(0, 1).launch(5 * ms, 64);
                it.finish();
            });
            QCOMPARE(contains(habitsIn(run.profile()), "tiny-kernels"), !together);
        }
    }
};

REGISTER_TEST(RulesTest)
#include "test_rules.moc"
