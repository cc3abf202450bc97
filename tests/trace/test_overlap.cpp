// When the host, the transfers and the kernels are told to work at once, and what that saves, on made-up traces.
#include "support.h"

#include "model/selection.h"
#include "trace/made_up_device.h"
#include "trace/made_up_trace.h"

using namespace clscope;
using namespace clscope::trace;

class OverlapTest : public QObject {
    Q_OBJECT

    RunPtr curves = madeUpCurves();

private Q_SLOTS:
    void anIdleDeviceSavesNoMoreThanItWasWaitedFor()
    {
        const auto turns =
            MadeUpTrace()
                .repeat(50, [](auto& it) { it.launch(2 * ms), it.finish(), it.readScalar(), it.compute(5 * ms); })
                .profile();
        QCOMPARE(habitsIn(turns), Strings{"idle-device"});
        VERIFY_NEAR(savingOf(turns, "idle-device"), 49 * 2.02e-3);
    }

    void theHostCannotWorkWhileItsLaunchIsHeldUp()
    {
        // On a CPU, the driver's thread may take the caller's core until the kernel has ended.
        MadeUpTrace run;
        run.repeat(50, [round = 0](MadeUpTrace& it) mutable {
            auto& launch = it.trace->calls[it.launch(2 * ms)];
            if (++round % 10 != 0)
                launch.end = it.clock = it.busyUntil[0] + 10 * us;
            it.finish(), it.readScalar(), it.compute(2 * ms);
        });
        const auto profile = run.profile();
        QCOMPARE(habitsIn(profile), Strings());
        VERIFY_NEAR(findBy(profile.slight, &Finding::code, "idle-device")->saving->seconds, 4 * 2e-3);
    }

    void theHostCanWorkBeforeADownloadThatBlocksUnasked()
    {
        MadeUpTrace run;
        run.repeat(50, [](MadeUpTrace& it) {
            it.launch(2 * ms);
            auto& read = it.trace->calls[it.readScalar(false)];
            read.end = it.clock = it.busyUntil[0];
            it.finish(), it.compute(5 * ms);
        });
        VERIFY_NEAR(savingOf(run.profile(), "idle-device"), 49 * 2.02e-3);
    }

    void neitherASmallUploadNorABusyTwinHidesAnIdleDevice()
    {
        MadeUpTrace run;
        run.trace->devices.push_back({.name = "GPU", .computeUnits = 100, .identity = "2"});
        run.on(0, 1).trace->queues[1].device = 1;
        run.launch(100 * ms);
        const auto flag = run.on(0, 0).buffer(8);
        run.repeat(50, [&](MadeUpTrace& it) {
            it.reads(flag, 2 * ms);
            it.transfer(Direction::Upload, it.whole(flag), us, it.clock);
            it.compute(2 * ms);
        });
        const auto profile = run.profile();
        VERIFY_CONTAINS(findingIn(profile, "idle-device").text, "GPU #1 stands idle 49 times");
        VERIFY_NEAR(savingOf(profile, "idle-device"), 49 * 2e-3);
    }

    void aSmallUploadAfterEachResultMayBeWorkedOutFromIt()
    {
        for (const Bytes size : {Bytes{64}, MiB}) {
            MadeUpTrace run;
            const auto [input, output] = std::pair{run.buffer(size), run.buffer(MiB)};
            run.repeat(50, [&, round = Word{0}](MadeUpTrace& it) mutable {
                it.transfer(Direction::Upload, it.whole(input), 20 * us, round += 2);
                it.trace->moves.back().host = 1 << 20;
                it.launch(2 * ms, 1 << 20, {{it.whole(input), it.whole(output)}, {it.whole(output)}});
                it.transfer(Direction::Download, it.whole(output), 500 * us, round + 1), it.compute(2 * ms);
            });
            const auto profile = run.profile(curves);
            for (const auto* code : {"idle-device", "no-overlap"}) {
                const auto& finding = findingIn(profile, code);
                QCOMPARE(finding.changesCode, size < MiB);
                QCOMPARE(finding.saving->low == 0, size < MiB);
                QCOMPARE(finding.snippet.find("worked out from the last download") != std::string::npos, size < MiB);
            }
        }
    }

    void aHostThatOnlyAtTimesChangesTheResultStillNeedsIt()
    {
        for (const bool edits : {false, true}) {
            MadeUpTrace run;
            run.buffer(MiB);
            run.repeat(50, [&, round = Word{0}](MadeUpTrace& it) mutable {
                ++round;
                it.transfer(Direction::Upload, it.whole(0), 100 * us, edits && round % 10 == 0 ? 99 : round);
                it.writes(0, 2 * ms), it.transfer(Direction::Download, it.whole(0), 100 * us, round + 1);
                it.compute(2 * ms);
            });
            QCOMPARE(contains(habitsIn(run.profile()), "idle-device"), !edits);
        }
    }

    void framesBetweenOnesThatSendResultsBackCannotRunAhead()
    {
        for (const bool restores : {false, true}) {
            MadeUpTrace run;
            run.repeat(200, [&, round = 0](MadeUpTrace& it) mutable {
                it.upload(16 * MiB, 400 * us, Route::PinnedDirect);
                it.trace->moves.back().host <<= !restores || ++round % 2;
                it.launch(300 * us), it.transfer(Direction::Download, {.size = MiB}, 100 * us);
            });
            QCOMPARE(contains(habitsIn(run.profile(curves)), "no-overlap"), !restores);
        }
    }

    void overlapIsAdvisedOnlyWhereItWasMeasured()
    {
        MadeUpTrace run;
        run.repeat(200, [](auto& it) { it.upload(16 * MiB, 400 * us, Route::PinnedDirect), it.launch(300 * us); });
        QCOMPARE(habitsIn(run.profile(curves)), Strings{"no-overlap"});
        VERIFY_NEAR(savingOf(run.profile(curves), "no-overlap"), 197 * 302e-6);
        QCOMPARE(habitsIn(run.profile(madeUpCurves(1000))), Strings());
    }

    void overlapMustBeWorthMoreThanItsPinning()
    {
        const auto profileWith = [&](Time kernel) {
            MadeUpTrace run;
            run.repeat(200, [&](MadeUpTrace& it) {
                it.upload(16 * MiB, 3360 * us), it.launch(kernel), it.finish(), it.compute(20 * ms);
            });
            return run.profile(curves);
        };
        // Pinned, an upload takes 0.34 ms, so lanes hide that and the kernel.
        QVERIFY(!contains(habitsIn(profileWith(1200 * us)), "no-overlap"));
        const auto profile = profileWith(3 * ms);
        VERIFY_NEAR(savingOf(profile, "no-overlap"), 200 * 6.36e-3);
        VERIFY_CONTAINS(findingIn(profile, "no-overlap").text, "Pinning alone gives 60");
    }

    void turnsHaveAllTheirTransfersAndNoneIsOfTheSetUp()
    {
        MadeUpTrace run;
        const auto pinned = run.buffer(16 * MiB);
        run.launch(us);
        run.enqueue({WorkKind::Transfer, Direction::Download, Route::PinnedMapped, Function::clEnqueueMapBuffer, true,
                     false, 0, none, 16 * MiB},
                    9 * ms, {run.whole(pinned)});
        run.repeat(200, [](MadeUpTrace& it) {
            it.upload(16 * MiB, 400 * us, Route::PinnedDirect), it.upload(KiB, 50 * us, Route::PinnedDirect),
                it.launch(300 * us);
        });
        VERIFY_CONTAINS(findingIn(run.profile(curves), "no-overlap").text,
                        "take 90.0 ms and kernels 60.0 ms, in 200 turns");
    }

    void lanesPayForTheHostMemoryThatTheyLack()
    {
        auto withPinning = *curves;
        auto pinning = *findBy(withPinning.series, selectorOf, "transfer.setup/device-buffer");
        pinning.variant = "pin";
        pinning.points = {{.x = 16 * MiB, .status = Status::Ok, .value = 4}};
        std::erase_if(withPinning.series, [](const Series& one) { return one.variant == "pin"; });
        withPinning.series.push_back(pinning);
        const auto savingWith = [&](Word hostBlocks) {
            MadeUpTrace run;
            run.repeat(200, [&, frame = Word{0}](MadeUpTrace& it) mutable {
                it.upload(16 * MiB, 400 * us, Route::PinnedDirect, false);
                it.trace->moves.back().host = (++frame % hostBlocks + 1) << 30;
                it.launch(300 * us), it.finish(), it.compute(ms);
            });
            return *findingIn(run.profile(std::make_shared<Run>(withPinning)), "no-overlap").saving;
        };
        VERIFY_NEAR(savingWith(3).seconds - savingWith(1).seconds, 2 * 4e-3);
        VERIFY_NEAR(savingWith(3).seconds - savingWith(2).seconds, 4e-3);
        QCOMPARE(savingWith(1).low, 0); // if it must copy each frame, at 5 GB/s
        VERIFY_NEAR(savingWith(3).low, savingWith(3).seconds);
    }

    void stagedLanesKeepOffsetsAndShapes()
    {
        for (const bool isImage : {false, true}) {
            MadeUpTrace run;
            const auto [frame, state] = std::pair(run.buffer(MiB), run.buffer(MiB));
            run.repeat(200, [&](MadeUpTrace& it) {
                it.transfer(Direction::Upload, it.whole(frame), 100 * us), it.writes(state, 150 * us), it.finish();
            });
            for (auto& work : run.trace->works)
                work.image = isImage && work.crossesTheLink();
            const auto finding = findingIn(run.profile(curves), "no-overlap");
            VERIFY_CONTAINS(finding.fix, "for either of the next two");
            VERIFY_CONTAINS(finding.snippet, "stage_in[lane], in, 0, offset, size");
            VERIFY_CONTAINS(finding.snippet, "also with no download");
            QCOMPARE(finding.snippet.find("for an image or a rectangle") != std::string::npos, isImage);
        }
    }

    void overlappingKeepsTheWaitsForValuesWithinAFrame()
    {
        const auto savingWith = [&](bool blocking) {
            MadeUpTrace run;
            run.repeat(200, [&](MadeUpTrace& it) {
                it.upload(16 * MiB, 400 * us, Route::PinnedDirect), it.launch(300 * us);
                it.readScalar(blocking);
                if (!blocking)
                    it.finish();
                it.launch(300 * us);
            });
            return savingOf(run.profile(curves), "no-overlap");
        };
        // Only the last kernel of each frame can run during the next one's upload.
        VERIFY_NEAR(savingWith(true), 197 * 300e-6);
        VERIFY_NEAR(savingWith(false), 197 * 300e-6);
    }

    void kernelsThatMayKeepDataStayInOrder()
    {
        const auto findingWith = [&](bool keepsData) {
            MadeUpTrace run;
            const auto [frame, state] = std::pair(run.buffer(MiB), run.buffer(MiB));
            run.repeat(200, [&](MadeUpTrace& it) {
                it.transfer(Direction::Upload, it.whole(frame), 100 * us);
                it.writes(frame, 150 * us), keepsData ? it.writes(state, 150 * us) : it.reads(state, 150 * us);
                it.finish();
            });
            return findingIn(run.profile(curves), "no-overlap");
        };
        VERIFY_CONTAINS(findingWith(false).fix, "let frames take turns on three queues");
        VERIFY_CONTAINS(findingWith(true).fix, "leave them and their buffers on their queue");
        VERIFY_NEAR(findingWith(true).saving->seconds, 197 * 112e-6);
    }

    void kernelsWhoseProgramHasVariablesStayInOrder()
    {
        MadeUpTrace run;
        run.repeat(200, [](MadeUpTrace& it) {
            it.upload(16 * MiB, 400 * us, Route::PinnedDirect), it.launch(300 * us, 1, {.keepsVariables = true});
        });
        VERIFY_CONTAINS(findingIn(run.profile(curves), "no-overlap").fix,
                        "leave them and their buffers on their queue");
    }

    void bothDirectionsOverlapHoweverShortTheKernel()
    {
        MadeUpTrace run;
        run.repeat(200, [](MadeUpTrace& it) {
            it.upload(16 * MiB, 400 * us, Route::PinnedDirect), it.launch(10 * us);
            it.transfer(Direction::Download, {.size = 16 * MiB}, 400 * us);
            it.trace->moves.back().host *= 2;
        });
        auto duplex = *curves;
        auto both = *findBy(duplex.series, selectorOf, "transfer.h2d/pinned-direct");
        both.experiment = "transfer.duplex";
        duplex.series.push_back(both);
        VERIFY_NEAR(savingOf(run.profile(std::make_shared<Run>(duplex)), "no-overlap"), 197 * 414e-6);
    }

    void whatTheHostMakesOfAResultIsNotOverlapped()
    {
        const auto habitsWith = [&](Word hostBlocks) {
            MadeUpTrace run;
            const auto data = run.buffer(16 * MiB);
            run.repeat(200, [&, step = Word{0}](MadeUpTrace& it) mutable {
                const Word block = (++step % hostBlocks + 1) << 30;
                it.transfer(Direction::Upload, it.whole(data), 400 * us, 2 * step);
                it.trace->moves.back().host = block;
                it.writes(data, 900 * us);
                it.transfer(Direction::Download, it.whole(data), 400 * us, 2 * step + 1);
                it.trace->moves.back().host = block;
                it.compute(ms);
            });
            auto codes = habitsIn(run.profile(curves));
            std::ranges::sort(codes);
            return codes;
        };
        QCOMPARE(habitsWith(1), Strings());
        QCOMPARE(habitsWith(2), Strings{"idle-device"});
        QCOMPARE(habitsWith(3), (Strings{"idle-device", "no-overlap"}));
    }

    void overlappingDoesNotSaveWhatAMapBlocksFor()
    {
        MadeUpTrace run;
        run.repeat(200, [frame = 0](MadeUpTrace& it) mutable {
            if (++frame == 5)
                it.enqueue({.function = Function::clEnqueueMapBuffer, .blocking = true}, 50 * ms);
            it.upload(16 * MiB, 400 * us, Route::PinnedDirect), it.launch(300 * us), it.finish();
        });
        VERIFY_NEAR(savingOf(run.profile(curves), "no-overlap"), 197 * 312e-6);
    }
};

REGISTER_TEST(OverlapTest)
#include "test_overlap.moc"
