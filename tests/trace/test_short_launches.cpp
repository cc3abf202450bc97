// Series of short launches: which may become one, and what that saves, on made-up traces.
#include "support.h"

#include "trace/made_up_device.h"
#include "trace/made_up_trace.h"

using namespace clscope;
using namespace clscope::trace;

class ShortLaunchesTest : public QObject {
    Q_OBJECT

    RunPtr curves = madeUpCurves();

    /// 2,000 steps that each launch blur, and then every so often sum.
    static MadeUpTrace stepsWithASum(int every)
    {
        MadeUpTrace run;
        run.trace->kernels.push_back({"sum"});
        run.repeat(2000, [every, step = 0](MadeUpTrace& it) mutable {
            it.at(1).launch(5 * us, 32);
            if (++step % every == 0)
                it.at(2).launch(5 * us, 32, {}, 1);
        });
        return run;
    }

    std::optional<Finding> fusingIn(const MadeUpTrace& run) const
    {
        auto profile = run.profile(curves);
        append(profile.findings, profile.minor);
        const auto* found = findBy(profile.findings, &Finding::title, "Several short kernels run over one range");
        return found ? std::optional(*found) : std::nullopt;
    }

private Q_SLOTS:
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

    void aRoundMayBeginWithTheKernelThatEndedTheLast()
    {
        MadeUpTrace run;
        append(run.trace->kernels, {{"drift"}, {.name = "force", .cooperates = true}});
        run.repeat(2000, [](MadeUpTrace& it) {
            for (const Index kernel : {0, 1, 2, 0})
                it.at(1 + kernel).launch(5 * us, 32, {}, kernel);
        });
        QCOMPARE(fusingIn(run).value().count, 4000U);
    }

    void withoutCurvesTheCallsTellWhetherItMatters()
    {
        MadeUpTrace run;
        run.repeat(5000, [](MadeUpTrace& it) { it.launch(20, 32); });
        const auto profile = run.profile();
        QCOMPARE(habitsIn(profile), Strings{"tiny-kernels"});
        VERIFY_NEAR(findingIn(profile, "tiny-kernels").stake, 4998 * 2e-6);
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
        VERIFY_CONTAINS(
            findingIn(run.profile(curves), "tiny-kernels").text,
            "come 200 in a row, and typically run for only 1.00 µs each, where each launch costs 2.00 µs by");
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

    void kernelsAtDifferentOffsetsDoNotShareARange()
    {
        const auto run = stepsWithASum(1);
        QVERIFY(fusingIn(run));
        for (auto& command : run.trace->commands)
            command.shifts = true;
        QVERIFY(!fusingIn(run));
    }

    void aKernelThatRunsNowAndThenIsFusedOnlyThere()
    {
        for (const int every : {1, 2}) {
            const auto finding = fusingIn(stepsWithASum(every)).value();
            QCOMPARE(finding.fix.find("do not always come together") != std::string::npos, every > 1);
            QCOMPARE(finding.snippet.find("only in the rounds") != std::string::npos, every > 1);
        }
        const auto run = stepsWithASum(7);
        QVERIFY(!fusingIn(run));
        VERIFY_CONTAINS(findingIn(run.profile(curves), "tiny-kernels").text,
                        "2,000 launches of blur at app.cpp:41 come 5 to 7 in a row");
    }

    void anotherThreadsCommandOnTheirMemoryKeepsLaunchesApart()
    {
        // The first kernel writes buffer 0, and the second also reads 1. Buffer 2 is the other thread's own.
        for (const auto& [direction, used, fuses] : {std::tuple{Direction::Download, 0U, false},
                                                     {Direction::Upload, 1U, false},
                                                     {Direction::Download, 1U, true},
                                                     {Direction::Upload, 2U, true}}) {
            MadeUpTrace run;
            run.trace->kernels.push_back({"sum"});
            const std::array buffers{run.whole(run.buffer(KiB)), run.whole(run.buffer(KiB)),
                                     run.whole(run.buffer(KiB))};
            const auto handOver = [&](Index thread) { run.clocks[thread] = run.clock, run.on(thread, 0); };
            for (int step = 0; step < 500; ++step) {
                run.at(1).launch(5 * us, 32, {{buffers[0]}, {buffers[0]}});
                handOver(1), run.at(3).transfer(direction, buffers[used], 5 * us), handOver(0);
                run.at(2).launch(5 * us, 32, {{buffers[0], buffers[1]}, {buffers[0]}}, 1);
                run.at(3).readScalar();
            }
            QCOMPARE(fusingIn(run).has_value(), fuses);
        }
    }

    void piecesOfSeveralSizesAreToldToKeepToTheirOwn()
    {
        for (const int sizes : {1, 3}) {
            MadeUpTrace run;
            run.repeat(2000, [sizes, piece = 0](auto& it) mutable { it.launch(5 * us, 32 + ++piece % sizes); });
            QCOMPARE(findingIn(run.profile(curves), "tiny-kernels").snippet.find("take the largest") !=
                         std::string::npos,
                     sizes > 1);
        }
    }

    void kernelsOfTwoProgramsKeepTheirOwnOptions()
    {
        const auto run = stepsWithASum(1);
        QVERIFY(fusingIn(run).value().fix.find("different programs") == std::string::npos);
        run.trace->kernels[1].program = 7;
        VERIFY_CONTAINS(fusingIn(run).value().snippet, "its own program's macros and build options");
    }

    void launchesInOtherGroupsBeginAnotherSeries()
    {
        MadeUpTrace run;
        run.repeat(2000, [step = 0](auto& it) mutable { it.launch(5 * us, ++step % 2 ? 32 : 64), it.finish(); });
        QVERIFY(contains(habitsIn(run.profile(curves)), "tiny-kernels"));
        run.trace->works[1].local = {16};
        QCOMPARE(habitsIn(run.profile(curves)), Strings{"finish-per-launch"});
    }

    void piecesKeepTheirGroupsAndDimensions()
    {
        for (const std::uint8_t dimensions : {2, 3}) {
            MadeUpTrace run;
            run.repeat(2000, [](auto& it) { it.launch(5 * us, 32); });
            run.trace->works[0].dimensions = dimensions;
            run.trace->works[0].global = {32, 1, 1};
            const auto code = findingIn(run.profile(curves), "tiny-kernels").snippet;
            VERIFY_CONTAINS(code, "dimensions + 1, NULL, global, local /* {as before, 1} */");
            QCOMPARE(code.find("lengthen the third") != std::string::npos, dimensions == 3);
        }
    }

    void compilingAtTheFirstLaunchIsNotSaved()
    {
        const auto savingAfter = [&](Time compiling) {
            MadeUpTrace run;
            run.busyUntil[0] = compiling;
            run.repeat(2000, [](auto& it) { it.launch(us, 32), it.finish(); });
            return savingOf(run.profile(curves), "tiny-kernels");
        };
        VERIFY_NEAR(savingAfter(50 * ms), savingAfter(0));
    }
};

REGISTER_TEST(ShortLaunchesTest)
#include "test_short_launches.moc"
