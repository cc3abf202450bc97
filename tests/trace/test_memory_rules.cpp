// The rules on transfers and buffers, on made-up traces whose answers can be worked out by hand.
#include "support.h"

#include "trace/made_up_device.h"
#include "trace/made_up_trace.h"

using namespace clscope;
using namespace clscope::trace;

class MemoryRulesTest : public QObject {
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
        VERIFY_NEAR(savingOf(profile, "buffer-churn"), 39 * 200e-6);
        VERIFY_NEAR(savingOf(profile, "paged-transfers"), 40 * (6e-3 - 335e-6 - 50e-6));
    }

    void nearlyEqualSizesShareABuffer()
    {
        MadeUpTrace run;
        run.repeat(20, [round = 0](auto& it) mutable {
            const auto scratch = it.buffer(++round % 4 ? MiB : MiB - KiB, ms);
            it.writes(scratch, us), it.release(scratch, ms);
        });
        QCOMPARE(findingIn(run.profile(curves), "buffer-churn").count, 20U);
        run.repeat(20, [](auto& it) {
            const auto scratch = it.buffer(4 * MiB, ms);
            it.writes(scratch, us), it.release(scratch, ms);
        });
        VERIFY_CONTAINS(findingIn(run.profile(curves), "buffer-churn").text, "40 buffers of 1023 KiB to 4 MiB");
    }

    void aRepeatInEachFramesNewBufferNeedsNoFlags()
    {
        MadeUpTrace run;
        run.repeat(20, [round = Word{0}](auto& it) mutable {
            const auto frame = it.buffer(MiB);
            it.at(2).transfer(Direction::Upload, it.whole(frame), ms, ++round);
            it.at(3).transfer(Direction::Upload, it.whole(frame), ms, round);
            it.at(1).reads(frame, us), it.release(frame, us);
        });
        const auto finding = findingIn(run.profile(curves), "repeated-upload");
        VERIFY_CONTAINS(finding.text,
                        "at app.cpp:43 send what the buffer already holds, from the upload at app.cpp:42.");
        QCOMPARE(finding.fix, "Upload it once, and again only when the bytes that the call sends change, they go to "
                              "another place, or another command has written there.");
    }

    void aShortLoopChurnsOnlyLargeBuffers()
    {
        for (const Bytes size : {KiB, 8 * MiB}) {
            MadeUpTrace run;
            run.repeat(6, [&](MadeUpTrace& it) {
                const auto scratch = it.buffer(size, ms);
                it.writes(scratch, 20 * us), it.finish(), it.release(scratch, ms);
            });
            QCOMPARE(contains(habitsIn(run.profile(curves)), "buffer-churn"), size > KiB);
        }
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

    void aReleasedBufferIsHeldUntilItsKernelEnds()
    {
        for (const bool waits : {true, false}) {
            MadeUpTrace run;
            run.repeat(10, [&](MadeUpTrace& it) {
                const auto scratch = it.buffer(MiB, us);
                it.writes(scratch, ms);
                if (waits)
                    it.finish();
                it.release(scratch, us);
            });
            QCOMPARE(summarise(*run.trace).peakDeviceMemory, waits ? MiB : 10 * MiB);
        }
    }

    void aLineIsBlamedForTheOneBufferThatNothingReads()
    {
        MadeUpTrace run;
        for (int field = 0; field < 3; ++field)
            run.buffer(MiB);
        run.at(2).repeat(20, [round = Word{0}](auto& it) mutable {
            for (Index field = 0; field < 3; ++field)
                it.transfer(Direction::Upload, it.whole(field), ms, ++round);
            it.reads(0, ms), it.reads(1, ms);
        });
        const auto profile = run.profile();
        VERIFY_CONTAINS(findingIn(profile, "unused-transfer").text,
                        "20 uploads of 1 MiB at app.cpp:42, of 60 there, are overwritten or released, or the program "
                        "ends, before anything can read them. They are all those to one buffer, number 3 of the 3 made "
                        "at app.cpp:41.");
        VERIFY_NEAR(savingOf(profile, "unused-transfer"), 20 * 1002e-6);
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

    void pinningIsPaidByTheLargePage()
    {
        auto priced = *curves;
        auto& pinning = priced.series.emplace_back(*findBy(curves->series, &Series::variant, "device-buffer"));
        pinning.variant = "pin";
        pinning.points = {{.x = MiB, .value = 10}, {.x = 4 * MiB, .value = 20}};
        for (auto& point : pinning.points)
            point.status = Status::Ok;
        const auto savingWith = [](const Run& prices, Word blocks, Bytes size, Time each) {
            MadeUpTrace run;
            run.repeat(400, [&, frame = Word{0}](MadeUpTrace& it) mutable {
                it.upload(size, each);
                it.trace->moves.back().host += frame++ % blocks * 8 * MiB;
            });
            return savingOf(run.profile(std::make_shared<Run>(prices)), "paged-transfers");
        };
        const auto pinningOf = [&](Word blocks, Bytes size) {
            return savingWith(*curves, blocks, size, 900 * us) - savingWith(priced, blocks, size, 900 * us);
        };
        VERIFY_NEAR(savingWith(priced, 4, MiB, 215 * us), 400 * (215e-6 - 21e-6) - 20e-3);
        VERIFY_NEAR(pinningOf(4, MiB), 20e-3);
        // Neither of these fits beside another in a large page.
        VERIFY_NEAR(pinningOf(2, MiB + 4 * KiB), 20e-3);
        VERIFY_NEAR(pinningOf(1, 2 * MiB + 4 * KiB), 20e-3);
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
        QTest::newRow("side by side on the device. Lay") << 256 << 0;
        QTest::newRow("one rectangle transfer") << 1024 << 0;
        QTest::newRow("do not all lie side by side") << 1024 << 1;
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
            run.buffer(MiB), run.buffer(MiB);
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
        const auto presetByAnotherLine = profileOf([](MadeUpTrace& it, Bytes offset) {
            if (offset == 0)
                it.at(2).transfer(Direction::Upload, {0, true, 8, 4}, 18 * us);
            it.at(1).transfer(Direction::Upload, {0, true, offset, 256}, 18 * us);
        });
        VERIFY_CONTAINS(findingIn(presetByAnotherLine, "small-transfers").fix, "lie side by side");
        const auto ofTwoBuffers = profileOf([](MadeUpTrace& it, Bytes offset) {
            it.transfer(Direction::Download, {offset % 512 ? 1U : 0U, true, 0, 256}, 18 * us);
        });
        VERIFY_CONTAINS(findingIn(ofTwoBuffers, "small-transfers").fix, "pack them into one buffer and move that");
        QCOMPARE(
            habitsIn(profileOf([](auto& it, Bytes) { it.transfer(Direction::Download, {0, true, 0, 4}, 18 * us); })),
            Strings());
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

    void kernelsAndTransfersThatTakeTurnsOnTwoQueuesAreNotInARow()
    {
        const auto profile =
            MadeUpTrace()
                .repeat(500, [](MadeUpTrace& it) { it.on(0, 0).launch(5 * us), it.on(0, 1).upload(4 * KiB, 100 * us); })
                .profile(curves);
        QCOMPARE(habitsIn(profile), Strings());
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
};

REGISTER_TEST(MemoryRulesTest)
#include "test_memory_rules.moc"
