// Where a made-up trace's time went, and what is said to bound it.
#include "support.h"

#include "device/simulated_links.h"
#include "trace/made_up_trace.h"

using namespace clscope;
using namespace clscope::trace;

class VerdictTest : public QObject {
    Q_OBJECT

    RunPtr link = SimulatedLinks()();

private Q_SLOTS:
    void theBreakdownCountsEachInstantOnce()
    {
        MadeUpTrace run;
        run.call(Function::clBuildProgram, 4 * ms);
        run.launch(3 * ms);
        run.compute(ms); // hidden behind the kernel
        run.upload(MiB, 2 * ms);
        run.compute(5 * ms);
        run.finish();
        QCOMPARE(run.profile().summary.breakdown, (Breakdown{4 * ms, 3 * ms, 2 * ms, 10 * us, 2 * us, 5 * ms}));
        const auto part = run.profile({}, Span{6 * ms, 8 * ms}).summary;
        QCOMPARE(part.breakdown, (Breakdown{0, ms + 2 * us, ms - 2 * us}));
        QVERIFY(part.kernels.empty() && part.transfers.size() == 1);
        VERIFY_NEAR(*run.profile().summary.transfers.front().seconds(), 2e-3); // not the kernel that it waited behind
    }

    void aSpanCountsWhatRanInIt()
    {
        const auto late = MadeUpTrace().repeat(10, [](auto& it) { it.launch(ms); }).profile({}, Span{5 * ms, 8 * ms});
        QCOMPARE(late.summary.callCount, 0U);
        QCOMPARE(late.summary.kernels.at(0).count, 3U);
    }

    void aLongStartUpIsNamed()
    {
        MadeUpTrace run;
        run.compute(600 * ms);
        run.repeat(10, [](auto& it) { it.launch(10 * ms); });
        VERIFY_CONTAINS(verdictOf(run.profile()).front(), "Kernels bound it, with 100% of the time");
        VERIFY_CONTAINS(verdictOf(run.profile()).back(), "Start-up takes 600 ms, or 86% of the run");
        QCOMPARE(verdictOf(run.profile({}, Span{600 * ms, 700 * ms})).front(),
                 "Nothing to fix in the host's calls. Kernels bound it, with 100% of the time; the longest is blur.");
    }

    void savingsOnABusyCpuComeWithAWarning()
    {
        for (const Word share : {5, 60}) {
            MadeUpTrace run;
            run.trace->devices[0].isCpu = true;
            run.trace->parts = {{.otherWork = share}};
            run.repeat(10, [](auto& it) { it.launch(10 * ms); });
            QCOMPARE(join(verdictOf(run.profile())).find("Other programs took") != std::string::npos, share == 60);
        }
    }

    void aProgramThatFindsNoDeviceIsToldSo()
    {
        MadeUpTrace run;
        run.trace->devices.clear(), run.trace->queues.clear();
        run.trace->calls[run.call(Function::clGetDeviceIDs, 3 * ms)].result = -1;
        run.trace->duration += 7 * ms;
        QCOMPARE(run.profile().summary.breakdown, (Breakdown{0, 0, 0, 0, 3 * ms, 7 * ms}));
        VERIFY_CONTAINS(verdictOf(run.profile()).front(), "asked for a device, got none");
    }

    void buildsInAnEarlyIterationAreNoSteadyState()
    {
        MadeUpTrace run;
        run.repeat(10, [frame = 0](auto& it) mutable {
            if (++frame == 2)
                it.trace->builds.push_back({it.call(Function::clBuildProgram, 200 * ms, 0), 0}),
                    it.trace->programs.resize(1);
            it.launch(10 * ms), it.finish();
        });
        VERIFY_CONTAINS(steadyStateOf(run.profile()), "Kernels bound it, with 100%");
    }

    void copiesAreQuestionedOnlyWhereMemoryIsShared()
    {
        for (const bool shared : {false, true}) {
            MadeUpTrace run;
            run.trace->devices[0].sharesHostMemory = shared;
            run.repeat(10, [](auto& it) { it.upload(16 * MiB, 3 * ms, Route::PinnedDirect); });
            const auto verdict = verdictOf(run.profile(link)).front();
            VERIFY_CONTAINS(verdict, "Transfers bound it");
            QCOMPARE(verdict.find("mapped buffer") != std::string::npos, shared);
            run.repeat(9000, [](auto& it) { it.upload(4, 20 * us, Route::PinnedDirect); });
            QCOMPARE(join(verdictOf(run.profile(link))).find("mapped buffer"), std::string::npos);
        }
    }
};

REGISTER_TEST(VerdictTest)
#include "test_verdict.moc"
