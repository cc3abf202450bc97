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

    void launchesWithOtherArgumentsMayBeStepsThatGainNothing()
    {
        for (const bool setsArguments : {false, true}) {
            MadeUpTrace run;
            run.trace->devices[0].isCpu = true;
            run.repeat(1000, [&](MadeUpTrace& it) {
                if (setsArguments)
                    it.call(Function::clSetKernelArg, 0, 0);
                it.launch(us, 1024);
            });
            QCOMPARE(findingIn(run.profile(curves), "tiny-kernels").saving->low == 0, setsArguments);
        }
    }

    void stepsAreNeverShownAsOneRange()
    {
        const auto profileOf = [&](bool repeatsValues, bool setsArguments, const TracedKernel& kernel, Index uses = 1) {
            MadeUpTrace run;
            run.trace->kernels = {kernel};
            const auto data = run.whole(run.buffer(KiB));
            run.repeat(5000, [&](MadeUpTrace& it) {
                if (setsArguments)
                    it.call(Function::clSetKernelArg, 0, 0);
                it.launch(5 * us, 32, {std::vector(uses, data), {data}});
                it.trace->commands.back().repeatsValues = repeatsValues;
                it.finish();
            });
            return run.profile(curves);
        };
        const auto pieces = findingIn(profileOf(false, false, {"add"}), "tiny-kernels");
        VERIFY_CONTAINS(pieces.snippet, "{items, pieces}");

        // Each round takes 17 µs. In a loop, the 5 µs of each step remain.
        const auto steps = findingIn(profileOf(true, true, {"add"}), "tiny-kernels");
        VERIFY_CONTAINS(steps.text, "They are steps");
        VERIFY_CONTAINS(steps.snippet, "++step");
        VERIFY_NEAR(steps.saving->seconds, 5000 * 12e-6);
        QVERIFY(steps.changesCode && !pieces.changesCode);

        for (const bool cooperates : {false, true}) {
            const auto either = findingIn(profileOf(false, true, {"add", 0, cooperates}), "tiny-kernels");
            VERIFY_CONTAINS(either.snippet, "++launch");
            QCOMPARE(either.changesCode, cooperates);
        }
        for (const bool repeatsValues : {false, true}) {
            const Strings onlyWaits{"finish-per-launch"};
            QCOMPARE(habitsIn(profileOf(repeatsValues, true, {"sort", 0, true, true})), onlyWaits);
            QCOMPARE(habitsIn(profileOf(repeatsValues, true, {"blur", 0, true}, 2)), onlyWaits);
        }
    }

    void launchesThatDifferOnlyByOffsetArePieces()
    {
        MadeUpTrace run;
        const auto data = run.whole(run.buffer(KiB));
        run.repeat(5000, [&](MadeUpTrace& it) {
            it.call(Function::clSetKernelArg, 0, 0); // as a binding does, with the same value
            it.launch(5 * us, 32, {{data}, {data}});
            it.trace->commands.back().onlyShifts = true;
            it.finish();
        });
        VERIFY_CONTAINS(findingIn(run.profile(curves), "tiny-kernels").snippet, "{items, pieces}");
    }

    void onACpuEachShortLaunchMayHaveToWakeAWorker()
    {
        MadeUpTrace run;
        run.trace->devices[0].isCpu = true;
        run.repeat(
            10, [](MadeUpTrace& it) { it.repeat(100, [](auto& inner) { inner.launch(us, 1024); }), it.readScalar(); });
        const auto saving = *findingIn(run.profile(curves), "tiny-kernels").saving;
        QVERIFY(saving.high >= 990 * 2e-6);
    }

    void aWaitAfterABatchEndsItsSeries()
    {
        MadeUpTrace run;
        run.repeat(20, [](MadeUpTrace& it) { it.repeat(200, [](auto& inner) { inner.launch(us, 32); }); });
        VERIFY_CONTAINS(findingIn(run.profile(curves), "tiny-kernels").text,
                        "come 200 in a row, and run for only 1.00 µs each, where each launch costs 2.00 µs.");
    }

    void kernelsThatShareDataAreNotToBeFused()
    {
        MadeUpTrace stages;
        stages.trace->kernels.push_back({"sum"});
        stages.repeat(2000, [](auto& it) { it.launch(5 * us, 32), it.launch(5 * us, 32, {}, 1); });
        VERIFY_CONTAINS(findingIn(stages.profile(curves), "tiny-kernels").text, "The kernels are blur and sum.");
        const auto offersFusing = [&](const MadeUpTrace& run) {
            auto profile = run.profile(curves);
            append(profile.findings, profile.minor);
            return std::ranges::any_of(
                profile.findings, [](const Finding& one) { return one.text.find("in a row") != std::string::npos; });
        };
        QVERIFY(offersFusing(stages));
        stages.trace->kernels[1].cooperates = true;
        QVERIFY(!offersFusing(stages));

        // Through sub-buffers, kernels that each keep to one index can still read their neighbours' elements.
        for (const Bytes shift : {0, 128})
            for (const bool writesFirst : {false, true}) {
                MadeUpTrace slices;
                slices.trace->kernels.push_back({"sum"});
                const Range own{slices.buffer(2 * KiB), true, 0, KiB}, shifted{own.memory, true, shift, KiB};
                const Binding writer{{own}, {own}}, reader{{shifted}};
                slices.repeat(2000, [&](auto& it) {
                    it.launch(5 * us, 32, writesFirst ? writer : reader);
                    it.launch(5 * us, 32, writesFirst ? reader : writer, 1);
                });
                QCOMPARE(offersFusing(slices), shift == 0);
            }

        for (const bool swaps : {false, true}) {
            MadeUpTrace steps;
            auto from = steps.whole(steps.buffer(KiB));
            auto to = steps.whole(steps.buffer(KiB));
            steps.repeat(4000, [&](auto& it) {
                it.launch(5 * us, 32, {{from, to}, {to}});
                if (swaps)
                    std::swap(from, to);
            });
            QCOMPARE(offersFusing(steps), !swaps);
        }
    }

    void launchesThatTakeEarlierOutputsOrNewUploadsAreNoPieces()
    {
        const auto arePieces = [&](const std::function<void(MadeUpTrace&, Index)>& step) {
            MadeUpTrace run;
            for (int i = 0; i < 4; ++i)
                run.buffer(KiB);
            run.repeat(4000, [&, round = Index{0}](auto& it) mutable { step(it, round++); });
            return contains(habitsIn(run.profile(curves)), "tiny-kernels");
        };
        const auto map = [](MadeUpTrace& it, Index from, Index to) {
            it.launch(5 * us, 32, {{it.whole(from), it.whole(to)}, {it.whole(to)}});
        };
        QVERIFY(arePieces([&](MadeUpTrace& it, Index round) { map(it, round % 2, 2 + round % 2); }));
        QVERIFY(!arePieces([&](MadeUpTrace& it, Index round) { map(it, round % 4, (round + 2) % 4); }));
        QVERIFY(!arePieces([&](MadeUpTrace& it, Index round) { map(it, 3 + round, it.buffer(KiB)); }));
        QVERIFY(!arePieces([&](MadeUpTrace& it, Index round) { map(it, (round + 1) % 4, round % 4); }));
        const auto tilesFrom = [](Index from) {
            return [=](MadeUpTrace& it, Index round) {
                const Range tile{0, true, Bytes{round % 8} * 64, 64};
                it.launch(5 * us, 32, {{{from, true, tile.offset + 64, 80}, tile}, {tile}});
            };
        };
        QVERIFY(arePieces(tilesFrom(1)));
        QVERIFY(!arePieces(tilesFrom(0)));
        QVERIFY(!arePieces([&](MadeUpTrace& it, Index) {
            const auto input = it.buffer(KiB);
            it.trace->memories[input].copiesHost = true;
            map(it, input, 0);
        }));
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
