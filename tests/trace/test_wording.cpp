// Where a finding points, what it counts and how it ranks, on made-up traces.
#include "support.h"

#include "trace/made_up_device.h"
#include "trace/made_up_trace.h"
#include "trace/views/difference.h"

using namespace clscope;
using namespace clscope::trace;

class WordingTest : public QObject {
    Q_OBJECT

    RunPtr curves = madeUpCurves();

private Q_SLOTS:
    void aLookAtTheHostsOwnDataBringsNoValueBack()
    {
        for (const bool isResult : {false, true}) {
            MadeUpTrace run;
            const auto small = run.buffer(8);
            run.repeat(200, [&](MadeUpTrace& it) {
                isResult ? it.writes(small, 20 * us) : it.reads(small, 20 * us);
                it.transfer(Direction::Download, it.whole(small), 20 * us);
            });
            QCOMPARE(contains(habitsIn(run.profile(madeUpCurves())), "small-transfers"), isResult);
        }
    }

    void waitsAreSaidToFollowALaunchOnlyIfAllDo()
    {
        for (const bool fills : {false, true}) {
            MadeUpTrace run;
            run.repeat(100, [&](MadeUpTrace& it) {
                it.launch(30 * us), it.finish();
                if (fills)
                    it.enqueue({.kind = WorkKind::Fill, .function = Function::clEnqueueFillBuffer}, 30 * us),
                        it.finish();
            });
            VERIFY_CONTAINS(findingIn(run.profile(madeUpCurves()), "finish-per-launch").text,
                            fills ? "follow a launch or another command," : "follow a launch,");
        }
    }

    void aKernelOfSeveralLinesIsPutAtItsBusiest()
    {
        const auto profile =
            MadeUpTrace()
                .repeat(10,
                        [](auto& it) { it.at(1).launch(ms), it.at(2).launch(ms), it.launch(ms), it.at(3).launch(ms); })
                .profile();
        VERIFY_CONTAINS(findingIn(profile, "slow-kernel").text,
                        "40 launches of blur from several places, above all app.cpp:42, take 40.0 ms");
    }

    void launchesSideBySideCountOnceInTheRun()
    {
        MadeUpTrace run;
        run.repeat(10, [](MadeUpTrace& it) {
            it.on(0, 0).launch(10 * ms), it.engines.clear(), it.on(0, 1).launch(10 * ms);
            it.finish(), it.compute(10 * ms);
        });
        VERIFY_CONTAINS(findingIn(run.profile(), "slow-kernel").text,
                        "take 200 ms, partly side by side, and so 50% of the run");
    }

    void aRoundTripBelongsToItsLoop()
    {
        MadeUpTrace run;
        const auto data = run.whole(run.buffer(MiB));
        run.repeat(50, [&, round = Word{0}](auto& it) mutable {
            ++round;
            it.at(1).transfer(Direction::Download, data, round == 1 ? 50 * ms : ms, round);
            it.at(2).transfer(Direction::Upload, data, ms, it.trace->moves.back().hashes.whole);
            it.at(3).writes(0, ms);
        });
        QCOMPARE(findingIn(run.profile(), "round-trip").phase, "loop 1");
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

    void aLineThatServesTwoDevicesNamesEach()
    {
        MadeUpTrace run;
        run.trace->devices.push_back({.name = "GPU", .computeUnits = 100, .identity = "2"});
        run.on(0, 1).trace->queues[1].device = 1;
        run.repeat(200, [](MadeUpTrace& it) {
            for (const Index queue : {0, 1})
                it.on(0, queue).at(1).launch(20 * us), it.at(2).finish();
            it.at(3);
        });
        Strings texts;
        for (const auto& finding : run.profile(madeUpCurves()).findings)
            if (finding.code == "finish-per-launch")
                texts.push_back(finding.text);
        for (const char* words : {"400 calls to clFinish in all; these are for GPU #1.", "these are for GPU #2."})
            VERIFY_CONTAINS(join(texts), words);
    }

    void aMeanSizeIsNotGivenAsEveryOnes()
    {
        MadeUpTrace run;
        run.repeat(100, [](auto& it) { it.upload(3840 * KiB, ms), it.upload(4352 * KiB, 2 * ms); });
        VERIFY_CONTAINS(findingIn(run.profile(curves), "paged-transfers").text, "200 uploads of about 4 MiB");
        run.upload(6 * MiB, 2 * ms);
        VERIFY_CONTAINS(findingIn(run.profile(curves), "paged-transfers").text, "201 uploads of 3.75 MiB to 6 MiB");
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
        VERIFY_CONTAINS(findingIn(profile, "finish-per-launch").fix, "In this run, 100 waits did");
    }

    void shortLaunchesOfSeveralLinesAreNotPutOnOne()
    {
        const auto profile =
            MadeUpTrace()
                .repeat(2000, [](auto& it) { it.at(1).launch(5 * us, 32), it.at(2).launch(5 * us, 32); })
                .profile(curves);
        VERIFY_CONTAINS(findingIn(profile, "tiny-kernels").text, "4,000 launches, such as that of blur at app.cpp:4");
    }

    void launchesThatAreEnqueuedFarAheadBelongToTheirLoop()
    {
        MadeUpTrace run;
        run.repeat(100, [first = true](auto& it) mutable { it.launch(std::exchange(first, false) ? 10 * ms : ms); });
        QCOMPARE(findingIn(run.profile(), "slow-kernel").phase, "loop 1");
    }

    void aByteThatForcesAnAllocationIsNoUnusedUpload()
    {
        for (const Bytes size : {Bytes{1}, KiB}) {
            MadeUpTrace run;
            run.repeat(20, [&](MadeUpTrace& it) {
                const auto buffer = it.buffer(MiB);
                it.at(1).transfer(Direction::Upload, {buffer, true, 0, size}, ms);
                it.at(2).transfer(Direction::Upload, it.whole(buffer), ms), it.reads(buffer, ms);
            });
            QCOMPARE(contains(habitsIn(run.profile()), "unused-transfer"), size > 1);
        }
    }

    void aBufferThatIsMadeEmptyIsNoUpload()
    {
        MadeUpTrace run;
        run.repeat(10, [round = 0](auto& it) mutable {
            const auto made = it.buffer(MiB, ms);
            it.trace->memories[made].copiesHost = ++round > 1;
            round <= 3 ? it.reads(made, ms) : it.launch(ms);
            it.release(made, us);
        });
        VERIFY_CONTAINS(findingIn(run.profile(), "unused-transfer").text,
                        "7 uploads of 1 MiB at app.cpp:41, of 9 there");
    }

    void everyEventThatALineLeaksIsCounted()
    {
        MadeUpTrace run;
        run.repeat(200, [](MadeUpTrace& it) {
            it.at(1).launch(us);
            it.trace->unreleasedEvents.push_back(it.at(2).readScalar());
        });
        QCOMPARE(findingIn(run.profile(), "growing-memory").text,
                 "200 events from app.cpp:42 are never released, and pile up all through the run.");
    }

    void aFailureAfterAllKernelsIsNoFallback()
    {
        for (const auto function : {Function::clSetKernelArg, Function::clCreateKernel}) {
            MadeUpTrace run;
            run.buffer(MiB), run.launch(ms);
            run.trace->calls[run.call(function, us)].result = -5;
            QCOMPARE(findingIn(run.profile(), "failed-call").text.find("fallen back") != std::string::npos,
                     function == Function::clCreateKernel);
            run.call(function, us);
            VERIFY_CONTAINS(findingIn(run.profile(), "failed-call").text, "in all; the rest do not fail so.");
            // It may be a test for a feature, which the program must survive.
            QCOMPARE(findingIn(run.profile(), "failed-call").snippet.find("exit"), std::string::npos);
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

REGISTER_TEST(WordingTest)
#include "test_wording.moc"
