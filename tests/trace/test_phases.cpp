// Loops, ranges, stacks and the host's work, on made-up traces whose answers can be worked out by hand.
#include "support.h"

#include "model/errors.h"
#include "trace/made_up_trace.h"

using namespace clscope;
using namespace clscope::trace;

class PhasesTest : public QObject {
    Q_OBJECT

    /// The outermost first.
    static Index stackOf(Stacks& stacks, const std::vector<Frame>& frames)
    {
        Index stack = 0;
        for (const auto& frame : frames)
            stack = stacks.push(stack, stacks.addFrame(frame));
        return stack;
    }

    static std::string loopsOf(const MadeUpTrace& run)
    {
        return join(mapped(phasesOf(*run.trace), [](const Phase& one) {
            return one.iterations ? std::to_string(one.iterations) : one.span.name;
        }));
    }

    /// Computes, with a sample each millisecond.
    static void work(MadeUpTrace& run, const char* function, int milliseconds, HostState state = HostState::Computing,
                     bool idle = true, std::uint64_t line = 12)
    {
        auto& trace = *run.trace;
        trace.sampledThreads = {{0, 0, 0, 0}};
        for (int i = 0; i < milliseconds; ++i, run.compute(ms))
            trace.samples.push_back(
                {run.clock + ms / 2, ms,
                 stackOf(trace.stacks, {{"app.c", 30, "main", "/app"}, {"app.c", line, function, "/app"}}), 0, state,
                 idle});
    }

private Q_SLOTS:
    void theOuterLoopIsTheLoopAndARareStepIsNone()
    {
        MadeUpTrace nested;
        nested.repeat(20, [](auto& it) {
            it.at(1).upload(KiB, ms);
            for (int i = 0; i < 5; ++i)
                it.at(2).launch(ms);
            it.at(3).readScalar();
        });
        QCOMPARE(loopsOf(nested), "start-up, 20, end");

        MadeUpTrace rare;
        rare.repeat(300, [step = 0](auto& it) mutable {
            it.at(1).upload(KiB, ms);
            it.at(2).launch(ms);
            if (++step % 10 == 0)
                it.at(3).readScalar();
        });
        QCOMPARE(loopsOf(rare), "start-up, 300, end");

        MadeUpTrace cutShort;
        cutShort.repeat(300, [step = 0](auto& it) mutable {
            it.at(1).launch(ms);
            if (++step % 7 == 0)
                it.at(2).launch(ms), it.at(3).readScalar();
        });
        QCOMPARE(loopsOf(cutShort), "start-up, 300, end");
    }

    void aShortLoopWithinOneLineIsNotTheProgramsLoop()
    {
        MadeUpTrace run;
        auto& trace = *run.trace;
        const auto enqueue = [&](std::uint64_t line, const char* function) {
            run.launch(ms);
            trace.callStacks.resize(trace.calls.size());
            trace.callStacks.back() = stackOf(
                trace.stacks, {{"/src/app.c", line, "main", "/src/app"}, {"", 0, function, "/usr/lib/libreplicas.so"}});
        };
        run.repeat(20, [&](auto&) {
            for (int step = 0; step < 30; ++step)
                enqueue(9, "step");
            for (int replica = 0; replica < 3; ++replica)
                enqueue(11, "fetch"), enqueue(11, "exchange");
        });
        QCOMPARE(loopsOf(run), "start-up, 20, end");
    }

    void planesAreNoFramesAndAFewSolvesAreNoIterations()
    {
        MadeUpTrace planes;
        planes.repeat(30, [](auto& it) {
            for (int plane = 0; plane < 3; ++plane)
                it.at(1).launch(ms);
            for (int plane = 0; plane < 3; ++plane)
                it.at(2).readScalar();
        });
        QCOMPARE(loopsOf(planes), "start-up, 30, end");
        QCOMPARE(phasesOf(*planes.trace)[1].typical / (100 * us), 30);

        MadeUpTrace solves;
        solves.repeat(3, [](auto& it) {
            it.at(1).upload(KiB, ms);
            for (int step = 0; step < 50; ++step)
                it.at(2).launch(ms);
            it.at(3).readScalar();
        });
        QCOMPARE(loopsOf(solves), "start-up, 150, end");
    }

    void twoInnerLoopsInTurnAreCountedByTheirRounds()
    {
        MadeUpTrace run;
        run.repeat(5, [](MadeUpTrace& it) {
            it.at(1).repeat(101, [](auto& inner) { inner.launch(100 * us); });
            it.at(2).repeat(100, [](auto& inner) { inner.launch(100 * us); });
        });
        const auto loop = phasesOf(*run.trace).at(1);
        QCOMPARE(loop.iterations, 5U);
        QCOMPARE(loop.steady.from, loop.span.from);
    }

    void aFewLongUploadsAreStartUpToo()
    {
        MadeUpTrace run;
        run.repeat(4, [](auto& it) { it.at(3).upload(MiB, 5 * ms); }).compute(100 * ms);
        run.repeat(30, [](auto& it) { it.at(1).launch(ms); });
        QCOMPARE(loopsOf(run), "start-up, 30, end");
        QCOMPARE(phasesOf(*run.trace)[0].span.to / ms, 120);
    }

    void loopsInTurnAreToldApartAndSettingUpIsNone()
    {
        MadeUpTrace run;
        run.repeat(5, [](auto& it) { it.at(3).upload(KiB, 10 * us); });
        run.repeat(30, [](auto& it) { it.at(1).launch(ms); });
        run.repeat(40, [](auto& it) { it.at(2).launch(2 * ms); });
        QCOMPARE(loopsOf(run), "start-up, 30, 40, end");
        QCOMPARE(phasesOf(*run.trace)[2].typical, 2 * ms); // the device's pace, though the host enqueued them at once
        QCOMPARE(run.profile({}, phaseNamed(*run.trace, " Loop2")).summary.kernels.at(0).count, 40U);
        QVERIFY_THROWS_EXCEPTION(InputError, phaseNamed(*run.trace, "loop 3"));
    }

    void theSlowestIterationIsExplainedAndAColdFirstOneIsNot()
    {
        MadeUpTrace run;
        run.repeat(200, [frame = 0](auto& it) mutable {
            ++frame;
            it.at(1).upload(KiB, frame == 120 ? 9 * ms : ms);
            it.at(2).launch(frame == 1 ? 90 * ms : 2 * ms);
            it.at(3).readScalar();
        });
        const auto profile = run.profile();
        const auto& loop = profile.phases.at(1);
        QCOMPARE(loop.iterations, 200U);
        QCOMPARE(loop.slowestNumber, 120U);
        QCOMPARE(loop.p99, loop.typical);
        VERIFY_NEAR(inSeconds(loop.steady.from), 0.091);
        QCOMPARE(slowestIterationOf(profile, 1),
                 "upload at app.cpp:41 took 9.00 ms, where the other iterations average 1.00 ms");
        VERIFY_CONTAINS(steadyStateOf(profile), "200 iterations of 3.0");
    }

    void theMedianDoesNotSpeakForAnUnevenLoop()
    {
        MadeUpTrace run;
        run.repeat(40, [step = 0](auto& it) mutable { it.launch(++step % 8 ? 10 * us : ms), it.readScalar(); });
        VERIFY_CONTAINS(steadyStateOf(run.profile()), "40 iterations of very different lengths");
    }

    void aRangeHasTheCommandsThatItEnqueued()
    {
        MadeUpTrace run;
        run.trace->rangeNames = {"tail"};
        run.repeat(10, [](auto& it) {
            it.launch(ms);
            const Time from = it.clock;
            it.launch(3 * ms);
            it.trace->ranges.push_back({{from, it.clock}, 0, 0});
            it.finish();
        });
        const auto summary = summarise(*run.trace, phaseNamed(*run.trace, "tail"));
        QCOMPARE(summary.callCount, 10U);
        QCOMPARE(summary.span.length(), 20 * us);
        VERIFY_NEAR(*summary.kernels.at(0).seconds(), 0.03);
    }

    void hostWorkIsWorthOnlyWhatTheDeviceWaitsFor()
    {
        MadeUpTrace turns;
        turns.repeat(50, [](auto& it) {
            work(it, "decode", 6);
            work(it, "pace", 2, HostState::Sleeping);
            it.launch(ms);
            it.finish();
        });
        const auto profile = turns.profile();
        VERIFY_NEAR(savingOf(profile, "host-work"), 49 * 0.003);
        QCOMPARE(findingIn(profile, "host-work").where, "app.c:12");
        VERIFY_CONTAINS(findingIn(profile, "host-work").text, "100% in decode (app.c:12).");
        QCOMPARE(foldedText(*turns.trace, {}), "[computing];main;decode 300000\n[sleeping];main;pace 100000\n");

        MadeUpTrace hidden;
        hidden.repeat(50, [](auto& it) {
            it.launch(8 * ms);
            work(it, "decode", 6, HostState::Computing, false);
            it.finish();
        });
        QVERIFY(!contains(habitsIn(hidden.profile()), "host-work"));
    }

    void aFunctionsTimeIsNotAllPutOnItsBusiestLine()
    {
        MadeUpTrace run;
        run.repeat(50, [](auto& it) {
            work(it, "decode", 6), work(it, "decode", 4, HostState::Computing, true, 14);
            it.launch(ms), it.finish();
        });
        VERIFY_CONTAINS(findingIn(run.profile(), "host-work").text,
                        "100% in decode (app.c:12 with 60%, app.c:14 with 40%).");
    }

    void aLibraryInHeadersIsNamedBesideTheLineThatCallsIt()
    {
        const auto textWith = [](std::vector<Frame> frames) {
            MadeUpTrace run;
            frames.insert(frames.begin(), Frame{"/src/app.cpp", 41, "main", "/src/app"});
            const auto stack = stackOf(run.trace->stacks, frames);
            run.trace->sampledThreads = {{0, 0, 0, 0}};
            run.repeat(50, [&](MadeUpTrace& it) {
                it.trace->samples.push_back({it.clock + ms / 2, ms, stack, 0, HostState::Computing, true});
                it.compute(ms), it.launch(100 * us), it.finish();
            });
            return findingIn(run.profile(), "host-work").text;
        };
        const Frame standard{"/usr/include/c++/12/cmath", 9, "abs", "/src/app"};
        VERIFY_CONTAINS(textWith({{"/usr/include/algebra/ilu.hpp", 7, "solve", "/src/app"}, standard}),
                        "By the innermost function, it is 100% in solve (ilu.hpp:7).");
        VERIFY_CONTAINS(textWith({standard}), "100% in main (app.cpp:41). The saving");
    }

    void aBindingsWorkGoesWithItsCommand()
    {
        const auto profileWith = [](const Frame& callee, std::optional<Frame> via = {}) {
            MadeUpTrace run;
            auto& trace = *run.trace;
            const Frame line{"app.cpp", 41, "<module>", pythonModule};
            const auto stack =
                via ? stackOf(trace.stacks, {line, *via, callee}) : stackOf(trace.stacks, {line, callee});
            trace.sampledThreads = {{0, 0, 0, 0}};
            run.buffer(MiB);
            run.repeat(100, [&](MadeUpTrace& it) {
                trace.samples.push_back({it.clock + ms / 2, ms, stack, 0, HostState::Computing, true});
                it.compute(ms);
                it.at(1).waitFor(it.transfer(Direction::Upload, it.whole(0), 2 * ms, 7));
                it.at(2).reads(0, 10 * us), it.finish();
            });
            return run.profile();
        };
        // Each repeat spares its call and the binding's wait for it. The last has no gap after it to shorten.
        const double calls = 99 * (2.002e-3 + 10e-6);
        const Frame library{"/lib/python3/dist-packages/numpy/core.py", 9, "sum", pythonModule};
        const Frame binding{"/lib/python3/dist-packages/pyopencl/__init__.py", 9, "enqueue_copy", pythonModule};
        const auto inNumpy = profileWith(library);
        const auto inBinding = profileWith(binding);
        VERIFY_NEAR(savingOf(profileWith(binding, library), "repeated-upload"), calls); // not for this command
        VERIFY_NEAR(savingOf(inNumpy, "repeated-upload"), calls);
        VERIFY_NEAR(savingOf(inBinding, "repeated-upload"), calls + 98e-3);
        QVERIFY(contains(habitsIn(inNumpy), "host-work") && !contains(habitsIn(inBinding), "host-work"));
    }

    void workThatSeveralThreadsWaitForCountsOnce()
    {
        MadeUpTrace run;
        run.on(1, 1).launch(us), run.on(0, 0);
        run.repeat(50, [](MadeUpTrace& it) {
            work(it, "decode", 6);
            it.launch(ms), it.finish();
            const Time time = it.clock;
            it.on(1, 1).clock = time;
            it.launch(us), it.on(0, 0);
        });
        auto& trace = *run.trace;
        trace.sampledThreads.push_back({0, 1, 0, 1});
        for (const auto& working : std::exchange(trace.samples, {}))
            append(trace.samples, {working, {working.time + 1, ms, 0, 1, HostState::Waiting, true}});
        VERIFY_CONTAINS(findingIn(run.profile(), "host-work").text, "the host computes for 300 ms");
    }

    void aThreadDoesNotWaitForItsOwnWork()
    {
        MadeUpTrace run;
        run.repeat(50, [](MadeUpTrace& it) {
            work(it, "decode", 6);
            it.compute(4 * ms);
            it.trace->samples.push_back({it.clock - us, 4 * ms, 0, 0, HostState::Waiting, true});
            it.launch(ms), it.finish();
        });
        VERIFY_NEAR(savingOf(run.profile(), "host-work"), 49 * 3e-3);
    }

    void theUsersLineIsFoundAboveLibrariesAndBindings()
    {
        Stacks stacks;
        const Frame script{"/home/me/run.py", 7, "<module>", pythonModule};
        const Frame library{"/venv/lib/python3.12/site-packages/fai/csr.py", 400, "integrate", pythonModule};
        const Frame generated{"<pyopencl invoker for 'k'>", 9, "enqueue", pythonModule};
        const Frame binding{.module = "/venv/lib/python3.12/site-packages/pyopencl/_cl.so+0x3dd46"};
        const auto python = stackOf(
            stacks, {script, library, generated, {.function = "_PyEval", .module = "/venv/bin/python3.12"}, binding});
        QCOMPARE(stacks.siteOf(python).labelWithVia(), "run.py:7 (through csr.py:400)");
        QCOMPARE(stacks.languageOf(python), Language::Python);
        const Frame pybind{.module = "/venv/lib/python3.12/site-packages/scipy/_distance_pybind.so+0x2ef5c"};
        const auto destructor = stackOf(stacks, {script, library, {.module = "/venv/bin/python3.12"}, pybind, binding});
        QCOMPARE(stacks.siteOf(destructor).labelWithVia(), "run.py:7 (through csr.py:400)");

        const Frame main{"/usr/src/app/main.cpp", 30, "main", "/usr/src/app/app"};
        const auto native = stackOf(stacks, {{.function = "_start", .module = main.module},
                                             main,
                                             {.function = "Gemm", .module = "/opt/blas/libblas.so"}});
        QCOMPARE(stacks.siteOf(native).labelWithVia(), "main.cpp:30 (through Gemm in libblas.so)");
        QCOMPARE(stacks.linesOf(native), Strings({"Gemm in libblas.so", "main main.cpp:30"}));

        const auto namesake =
            stackOf(stacks, {main, {"/usr/include/algebra/opencl.hpp", 137, "algebra::read", main.module}});
        QCOMPARE(stacks.siteOf(namesake).labelWithVia(), "main.cpp:30 (through opencl.hpp:137)");
        QCOMPARE(stacks.languageOf(namesake), Language::C);
    }
};

REGISTER_TEST(PhasesTest)
#include "test_phases.moc"
