// What widens the range of a saving, and what bounds it.
#include "support.h"

#include "trace/made_up_device.h"
#include "trace/made_up_trace.h"
#include "trace/replay/replay.h"

using namespace clscope;
using namespace clscope::trace;

class RangesTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void onlyCommandsThatStartLateWidenARange()
    {
        const auto unsteadinessWith = [](Time shift) {
            MadeUpTrace run;
            run.repeat(100, [](auto& it) { it.launch(30 * us), it.compute(20 * us), it.finish(); });
            for (std::size_t i = 0; i < 100; i += 5)
                run.trace->commands[i].start += shift;
            return overheadsOf(*run.trace, {{}}).at(0).unsteadiness;
        };
        VERIFY_NEAR(unsteadinessWith(1 - 2 * us), 1);
        VERIFY_NEAR(unsteadinessWith(6 * us), 2); // from 2 to 8 µs
    }

    void aCpusRangeReachesThePaceOfItsCurves()
    {
        const auto savingOn = [](bool isCpu, double roundTrip) {
            MadeUpTrace run;
            run.trace->devices[0] = {.name = "GPU", .isCpu = isCpu};
            run.repeat(1000, [](auto& it) { it.launch(100 * us), it.finish(); });
            auto curves = std::make_shared<Run>(*madeUpCurves());
            findBy(curves->series, &Series::variant, "round-trip")->points[0].value = roundTrip;
            return findingIn(run.profile(curves), "finish-per-launch").saving.value();
        };
        // In the trace, launching and waiting take 12 µs.
        VERIFY_NEAR(savingOn(true, 6).low, 1000 * 6e-6);
        VERIFY_NEAR(savingOn(true, 6).high, 1000 * 12e-6);
        VERIFY_NEAR(savingOn(true, 24).high, 1000 * 24e-6);
        VERIFY_NEAR(savingOn(false, 6).low, 1000 * 12e-6);
    }

    void thePaceOfWakingDoesNotScaleACopy()
    {
        MadeUpTrace run;
        run.trace->devices[0].isCpu = true;
        const auto table = run.whole(run.buffer(MiB));
        run.repeat(101, [&](auto& it) { it.transfer(Direction::Upload, table, ms, 7), it.reads(0, ms), it.finish(); });
        auto quick = std::make_shared<Run>(*madeUpCurves());
        findBy(quick->series, &Series::variant, "round-trip")->points[0].value = 1;
        const auto saving = findingIn(run.profile(quick), "repeated-upload").saving.value();
        QVERIFY(saving.low > 98e-3 && saving.low < saving.seconds);
    }

    void aCpusWorkersMayShareACoreAfterEachWait()
    {
        const auto mostOn = [&](std::uint64_t cores, Time kernel) {
            MadeUpTrace run;
            run.trace->devices[0] = {.name = "GPU", .isCpu = true, .computeUnits = cores};
            run.repeat(101, [&](auto& it) { it.launch(kernel), it.finish(); });
            const auto saving = findingIn(run.profile(madeUpCurves()), "finish-per-launch").saving.value();
            return std::round(1e3 * (saving.high - saving.seconds));
        };
        QCOMPARE(mostOn(1, ms), 0);
        QCOMPARE(mostOn(2, ms), 100);
        QCOMPARE(mostOn(2, 10 * ms), 400);
    }

    void aFasterKernelSavesAtMostItsOwnTime()
    {
        MadeUpTrace run;
        run.trace->devices[0].isCpu = true;
        run.repeat(100, [round = 0](MadeUpTrace& it) mutable {
            it.launch(300 * us), it.upload(MiB, ++round % 2 ? 100 * us : ms);
        });
        const auto saving = findingIn(run.profile(), "slow-kernel").saving.value();
        VERIFY_NEAR(saving.seconds, 100 * 150e-6);
        VERIFY_NEAR(saving.high, 100 * 300e-6);
    }

    void noiseCannotStretchARangeBeyondItsHabit()
    {
        MadeUpTrace run;
        run.compute(100 * ms);
        const auto table = run.buffer(MiB);
        run.repeat(100, [&](MadeUpTrace& it) {
            it.transfer(Direction::Upload, it.whole(table), 200 * us, 7), it.reads(table, 30 * us), it.finish();
        });
        for (std::size_t i = 1; i < 200; i += 4)
            run.trace->commands[i].start += 20 * us;
        const auto saving = *findingIn(run.profile(), "repeated-upload").saving;
        VERIFY_NEAR(saving.seconds, 99 * 202e-6);
        VERIFY_NEAR(saving.high, 99 * 244e-6); // the loop's own length
    }
};

REGISTER_TEST(RangesTest)
#include "test_ranges.moc"
