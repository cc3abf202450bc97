// What each rule recognises and what its edit comes to, on made-up traces whose answers can be worked out by hand.
#include "support.h"

#include "trace/made_up_device.h"
#include "trace/made_up_trace.h"
#include "trace/views/difference.h"

using namespace clscope;
using namespace clscope::trace;

class RulesTest : public QObject {
    Q_OBJECT

    RunPtr curves = madeUpCurves();

private Q_SLOTS:
    void aChurnedBuffersFirstWriteBecomesAnOrdinaryOne()
    {
        const auto profile = MadeUpTrace()
                                 .repeat(40,
                                         [](MadeUpTrace& it) {
                                             const auto memory = it.buffer(16 * MiB);
                                             it.transfer(Direction::Upload, it.whole(memory),
                                                         535 * us); // 200 µs more than 50 GB/s gives
                                             it.reads(memory, 0), it.finish();
                                             it.release(memory, 100 * us);
                                         })
                                 .profile(curves);
        VERIFY_NEAR(savingOf(profile, "buffer-churn"), 39 * 305e-6);
    }

    void aPagedWriteThatIsSlowerThanItsCurveIsNoSlowerForItsNewBuffer()
    {
        const auto profile =
            MadeUpTrace()
                .repeat(40,
                        [](MadeUpTrace& it) {
                            const auto memory = it.buffer(16 * MiB);
                            it.transfer(Direction::Upload, it.whole(memory), 6 * ms, 0, true, Route::PagedDirect);
                            it.reads(memory, 0), it.finish();
                            it.release(memory, 100 * us);
                        })
                .profile(curves);
        VERIFY_NEAR(savingOf(profile, "buffer-churn"), 39 * 150e-6);
        VERIFY_NEAR(savingOf(profile, "paged-transfers"), 40 * (6e-3 - 335e-6 - 50e-6));
    }

    void aSpanPricesItsPartOfALongerHabit()
    {
        MadeUpTrace run;
        run.repeat(40, [](MadeUpTrace& it) {
            const auto memory = it.buffer(MiB, 10 * ms);
            it.writes(memory, ms), it.finish();
            it.release(memory, 0);
        });
        const auto part = run.profile(curves, Span{100 * ms, 155 * ms});
        QCOMPARE(findingIn(part, "buffer-churn").count, 5U);
        VERIFY_NEAR(savingOf(part, "buffer-churn"), 50e-3);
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

    void aFindingPointsAtATypicalInstance()
    {
        MadeUpTrace run;
        const auto table = run.buffer(MiB);
        for (const Time length : {ms, 9 * ms, us, ms, ms, ms, 5 * ms, ms, ms, ms, ms})
            run.transfer(Direction::Upload, run.whole(table), length, 7);
        QCOMPARE(run.trace->calls[findingIn(run.profile(), "repeated-upload").call].span().length(), ms + 2 * us);
    }

    void aCountThatIsNotTheTablesSaysWhy()
    {
        MadeUpTrace run;
        const auto table = run.buffer(MiB);
        run.repeat(11, [&](MadeUpTrace& it) { it.transfer(Direction::Upload, it.whole(table), ms, 7); });
        const auto finding = findingIn(run.profile(), "repeated-upload");
        QCOMPARE(finding.count, 10U);
        VERIFY_CONTAINS(finding.text,
                        "That line makes 11 calls to clEnqueueWriteBuffer in all; the other one must stay.");
        run.trace->moves.back().hashes.whole = 0;
        VERIFY_CONTAINS(findingIn(run.profile(), "repeated-upload").text, "at least the other one must stay.");
    }

    void anUploadThatAlsoWaitsLeavesItsWait()
    {
        MadeUpTrace run;
        const auto table = run.buffer(MiB);
        run.repeat(50, [&](MadeUpTrace& it) {
            it.reads(table, ms), it.readScalar(false);
            it.transfer(Direction::Upload, it.whole(table), 500 * us, 7);
            it.compute(100 * us);
        });
        const auto profile = run.profile(curves);
        VERIFY_CONTAINS(findingIn(profile, "repeated-upload").fix, "leave a clFinish in its place");
        VERIFY_NEAR(savingOf(profile, "repeated-upload"), 49 * 500e-6);
    }

    void aRoundTripSavesAtLeastItsUpload()
    {
        const auto withHostWork = [&](Time length, bool launchesBetween = false) {
            MadeUpTrace run;
            const auto state = run.buffer(MiB);
            Word version = 1;
            run.repeat(101, [&](MadeUpTrace& it) {
                it.transfer(Direction::Upload, it.whole(state), 300 * us, version);
                it.writes(state, 100 * us);
                it.transfer(Direction::Download, it.whole(state), 500 * us, ++version);
                it.compute(length);
                if (launchesBetween)
                    it.launch(0);
            });
            return run.profile(curves);
        };
        const auto read = findingIn(withHostWork(50 * us), "round-trip");
        VERIFY_NEAR(read.saving->seconds, 100 * 302e-6);
        VERIFY_NEAR(read.saving->high, 100 * 854e-6); // with the host's work beside the kernel
        VERIFY_CONTAINS(read.text, "The saving keeps those downloads");
        VERIFY_CONTAINS(findingIn(withHostWork(50 * us, true), "round-trip").text, "keeps those downloads");
        const auto profile = withHostWork(0);
        QCOMPARE(habitsIn(profile), Strings{"round-trip"});
        VERIFY_NEAR(savingOf(profile, "round-trip"), 100 * 804e-6);
        VERIFY_NEAR(findingIn(profile, "round-trip").saving->low, 100 * 302e-6);
    }

    void withoutDeviceTimesAReadIsNotBlamedForTheKernelsBeforeIt()
    {
        MadeUpTrace run;
        run.launch(100 * ms);
        run.readScalar();
        run.call(Function::clReleaseContext, us);
        for (auto& command : run.trace->commands) {
            command.start = command.end = run.trace->calls[command.call].end;
            command.timed = trace::Timed::No;
        }
        const auto summary = run.profile().summary;
        QCOMPARE(summary.breakdown[static_cast<std::size_t>(Activity::Transfers)], 0);
        QVERIFY(!summary.transfers.at(0).seconds());
    }

    void smallBlocksShareTheCostOfPinning()
    {
        auto priced = *curves;
        auto& pinning = priced.series.emplace_back(*findBy(curves->series, &Series::variant, "device-buffer"));
        pinning.variant = "pin";
        pinning.points = {{.x = MiB, .value = 10}, {.x = 4 * MiB, .value = 20}};
        for (auto& point : pinning.points)
            point.status = Status::Ok;
        MadeUpTrace run;
        run.repeat(400, [frame = Word{0}](MadeUpTrace& it) mutable {
            it.upload(MiB, 215 * us);
            it.trace->moves.back().host += frame++ % 4 * 2 * MiB;
        });
        VERIFY_NEAR(savingOf(run.profile(std::make_shared<Run>(priced)), "paged-transfers"),
                    400 * (215e-6 - 21e-6) - 20e-3);
    }

    void pagedUploadsArePricedByTheCurves()
    {
        MadeUpTrace run;
        run.repeat(300, [](auto& it) { it.upload(4 * MiB, 844 * us); });
        const auto priced = run.profile(curves);
        QCOMPARE(habitsIn(priced), Strings{"paged-transfers"});
        VERIFY_NEAR(savingOf(priced, "paged-transfers"), 300 * (844e-6 - 84e-6));
        VERIFY_CONTAINS(priced.findings[0].text, "300 uploads of 4 MiB at app.cpp:41");
        const auto noisy = *run.profile(SimulatedLinks()(1, 0.2)).findings.at(0).saving;
        QVERIFY(noisy.low < noisy.seconds && noisy.seconds < noisy.high);

        const auto unpriced = run.profile();
        QVERIFY(!unpriced.findings.at(0).saving);
        VERIFY_CONTAINS(join(verdictOf(unpriced)), "clscope summary made-up.cltrace --measure");
        QVERIFY(contains(unpriced.pricing[0].planForLacking().sizes, 4 * MiB));
        run.trace->devices[0].sharesHostMemory = true;
        QCOMPARE(habitsIn(run.profile()), Strings());
    }

    void whatTheProgramDidNotWaitForSavesNothing()
    {
        const auto profile =
            MadeUpTrace()
                .repeat(300, [](auto& it) { it.upload(4 * MiB, 844 * us, Route::PagedDirect, false), it.compute(ms); })
                .profile(curves);
        QCOMPARE(habitsIn(profile), Strings());
        VERIFY_CONTAINS(verdictOf(profile).front(), "Nothing to fix. The host bounds it");
    }

    void theAdviceForPiecesFollowsHowTheyLie_data()
    {
        QTest::addColumn<int>("step");
        QTest::addColumn<int>("growth");
        QTest::newRow("side by side on the device. Gather") << 256 << 0;
        QTest::newRow("one rectangle transfer") << 1024 << 0;
        QTest::newRow("do not lie side by side") << 1024 << 1;
        QTest::newRow("the last must win") << 128 << 0;
    }

    void theAdviceForPiecesFollowsHowTheyLie()
    {
        QFETCH(int, step);
        QFETCH(int, growth);
        MadeUpTrace run;
        const auto table = run.buffer(MiB);
        run.repeat(10, [&](MadeUpTrace& it) {
            for (Bytes piece = 0; piece < 256; ++piece)
                it.transfer(Direction::Upload, {table, true, piece * (step + growth * piece), 256}, 18 * us, 0, true,
                            Route::PagedDirect);
            it.reads(table, 100 * us), it.finish();
        });
        const auto profile = run.profile(curves);
        VERIFY_CONTAINS(findingIn(profile, "small-transfers").fix, QTest::currentDataTag());
        VERIFY_NEAR(savingOf(profile, "small-transfers"), 10 * (256 * 20e-6 - 15e-6));
    }

    void piecesAreCalledAdjacentOrScatteredOnlyIfTheTraceShowsIt()
    {
        const auto profileOf = [&](const std::function<void(MadeUpTrace&, Bytes)>& move) {
            MadeUpTrace run;
            run.buffer(MiB);
            run.repeat(10, [&](MadeUpTrace& it) {
                for (Bytes offset = 0; offset < 64 * KiB; offset += 256)
                    move(it, offset);
                it.reads(0, 100 * us), it.finish();
            });
            return run.profile(curves);
        };
        const auto rowsOfAnImage =
            profileOf([](auto& it, Bytes) { it.transfer(Direction::Upload, {0, false, 0, 256}, 18 * us); });
        VERIFY_CONTAINS(findingIn(rowsOfAnImage, "small-transfers").fix, "does not show where they lie");
        const auto patchedByAnotherLine = profileOf([](MadeUpTrace& it, Bytes offset) {
            it.at(1).transfer(Direction::Upload, {0, true, offset, 256}, 18 * us);
            if (offset == KiB)
                it.at(2).transfer(Direction::Upload, {0, true, offset + 8, 4}, 18 * us);
        });
        VERIFY_CONTAINS(findingIn(patchedByAnotherLine, "small-transfers").fix, "the last must win");
        QCOMPARE(
            habitsIn(profileOf([](auto& it, Bytes) { it.transfer(Direction::Download, {0, true, 0, 4}, 18 * us); })),
            Strings());
    }

    void aMeanSizeIsNotGivenAsEveryOnes()
    {
        MadeUpTrace run;
        run.repeat(100, [](auto& it) { it.upload(2 * MiB, ms), it.upload(6 * MiB, 2 * ms); });
        VERIFY_CONTAINS(findingIn(run.profile(curves), "paged-transfers").text, "200 uploads of about 4 MiB");
    }

    void aValueThatIsReadBackMaySaveNothing()
    {
        const auto profile =
            MadeUpTrace().repeat(400, [](auto& it) { it.launch(100 * us), it.readScalar(); }).profile();
        const auto& finding = findingIn(profile, "small-transfers");
        VERIFY_CONTAINS(finding.text, "400 blocking reads of 8 B");
        VERIFY_CONTAINS(finding.fix, "the read must stay");
        QCOMPARE(finding.saving->low, 0);
    }

    void aWaitBetweenLaunchesIsFoundButNotOneBeforeARead()
    {
        const auto waits =
            MadeUpTrace().repeat(1000, [](auto& it) { it.launch(30 * us), it.finish(); }).profile(curves);
        QCOMPARE(habitsIn(waits), Strings{"finish-per-launch"});
        VERIFY_NEAR(savingOf(waits, "finish-per-launch"), 1000 * 12e-6);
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

    void theWaitsOfALineThatMustStayAreCounted()
    {
        const auto profile = MadeUpTrace()
                                 .repeat(100,
                                         [](MadeUpTrace& it) {
                                             it.upload(8, us, Route::PinnedDirect, false);
                                             for (int step = 0; step < 10; ++step)
                                                 it.launch(30 * us), it.finish();
                                         })
                                 .profile(curves);
        VERIFY_CONTAINS(findingIn(profile, "finish-per-launch").fix, "Keep the other 100 waits");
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

    void kernelsAndTransfersThatTakeTurnsOnTwoQueuesAreNotInARow()
    {
        const auto profile =
            MadeUpTrace()
                .repeat(500, [](MadeUpTrace& it) { it.on(0, 0).launch(5 * us), it.on(0, 1).upload(4 * KiB, 100 * us); })
                .profile(curves);
        QCOMPARE(habitsIn(profile), Strings());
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

    void shortLaunchesOfSeveralLinesAreNotPutOnOne()
    {
        const auto profile =
            MadeUpTrace()
                .repeat(2000, [](auto& it) { it.at(1).launch(5 * us, 32), it.at(2).launch(5 * us, 32); })
                .profile(curves);
        VERIFY_CONTAINS(findingIn(profile, "tiny-kernels").text, "4,000 launches, such as that of blur at app.cpp:4");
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

    void snapshotsThatAreUsedAtTheEndDoNotPileUp()
    {
        for (const bool areUsed : {false, true}) {
            MadeUpTrace run;
            run.repeat(200, [](MadeUpTrace& it) {
                it.writes(it.buffer(MiB), ms);
                for (int step = 0; step < 20; ++step)
                    it.launch(ms);
            });
            for (Index memory = 0; areUsed && memory < 200; ++memory)
                run.reads(memory, ms);
            QCOMPARE(contains(habitsIn(run.profile()), "growing-memory"), !areUsed);
        }
    }

    void smallImagesCannotMoveAsOne()
    {
        MadeUpTrace run;
        const std::vector memories{run.buffer(KiB), run.buffer(KiB), run.buffer(KiB), run.buffer(KiB)};
        run.repeat(100, [&](auto& it) {
            for (const auto memory : memories)
                it.transfer(Direction::Upload, it.whole(memory), 20 * us),
                    it.trace->memories[memory].needsNoCommand = true;
            it.launch(50 * us);
        });
        QVERIFY(contains(habitsIn(run.profile(curves)), "small-transfers"));
        for (auto& work : run.trace->works)
            work.image = work.crossesTheLink();
        QVERIFY(!contains(habitsIn(run.profile(curves)), "small-transfers"));
    }

    void launchesThatAreEnqueuedFarAheadBelongToTheirLoop()
    {
        MadeUpTrace run;
        run.repeat(100, [first = true](auto& it) mutable { it.launch(std::exchange(first, false) ? 10 * ms : ms); });
        QCOMPARE(findingIn(run.profile(), "slow-kernel").phase, "loop 1");
    }

    void aFailureAfterAllKernelsIsNoFallback()
    {
        for (const auto function : {Function::clSetKernelArg, Function::clCreateKernel}) {
            MadeUpTrace run;
            run.buffer(MiB), run.launch(ms);
            run.trace->calls[run.call(function, us)].result = -5;
            QCOMPARE(findingIn(run.profile(), "failed-call").text.find("fallen back") != std::string::npos,
                     function == Function::clCreateKernel);
        }
    }

    void aSmallFindingDoesNotHideAHotKernel()
    {
        const auto profile =
            MadeUpTrace().repeat(1000, [](auto& it) { it.launch(280 * us), it.finish(); }).profile(curves);
        QCOMPARE(mapped(profile.findings, &Finding::code), (Strings{"slow-kernel", "finish-per-launch"}));
        VERIFY_NEAR(savingOf(profile, "slow-kernel"), 140e-3);
        VERIFY_NEAR(profile.withAllFixes.seconds, 280e-3); // halving it is no fix that we know of
    }

    void findingsAreRankedAndADifferenceNamesWhatWent()
    {
        const auto slow =
            MadeUpTrace().repeat(100, [](auto& it) { it.upload(16 * MiB, 3360 * us), it.launch(ms); }).profile(curves);
        QCOMPARE(habitsIn(slow), (Strings{"no-overlap", "paged-transfers"}));
        const auto fixed = MadeUpTrace().repeat(100, [](auto& it) { it.launch(2 * ms); }).profile(curves);
        const auto differences = differencesOf(slow, fixed);
        QVERIFY(differences.findings.at(0).base && !differences.findings[0].current);
        const auto text = plainText(differenceDocument(slow, fixed));
        VERIFY_CONTAINS(text, "+100 ms (0.50× the speed)");
        VERIFY_CONTAINS(text, "not a proven regression");
    }
};

REGISTER_TEST(RulesTest)
#include "test_rules.moc"
