// A program behaves the same with and without the tracer, and its trace survives what the program does.
#include "trace/tracing.h"

#include "model/formatted.h"
#include "trace/read/reader.h"

#include <unistd.h>

using namespace clscope;

class UnnoticedTest : public QObject {
    Q_OBJECT

    Sandbox home;
    const std::string tracer = "clscope trace -o t.cltrace -- ";

private Q_SLOTS:
    void destructorsAndCancellingWork()
    {
        for (const std::string scene : {"context", "buffer", "cancel"})
            for (const auto& prefix : {std::string(), tracer})
                QCOMPARE(Shell(home, prefix + "timeout 60 watchful " + scene).out, "done\n");
    }

    void aSignalArrivesOnce()
    {
        for (const auto& prefix : {std::string(), tracer})
            for (const std::string target : {"-$!", "$!"})
                QCOMPARE(Shell(home, "rm -f ready; set -m; " + prefix +
                                         "watchful signals & until [ -e ready ]; do sleep 0.05; done; kill -- " +
                                         target + "; wait")
                             .out,
                         "1\ndone\n");
    }

    void anInterruptStopsAShellsLoop()
    {
        for (const auto& prefix : {std::string(), tracer})
            QCOMPARE(Shell(home, "set -m; bash -c 'for i in 1 2; do " + prefix +
                                     "sh -c \"kill -INT 0; sleep 5\"; echo on; done' & wait $!; echo $?")
                         .out,
                     "130\n");
    }

    void aLaterOpenClStartsOrIsNamed()
    {
        saveFile(home / "later.c", "int clOfALaterYear() { return 7; } int clGetPlatformIDs() { return 0; }");
        saveFile(home / "app.c", "int clOfALaterYear(), clGetPlatformIDs(); int main() { return clGetPlatformIDs(0, 0, "
                                 "0) + clOfALaterYear(); }");
        for (const auto& [version, said] :
             {std::pair{"3.1", "clOfALaterYear, which is not traced"}, {"9.0", "needs OPENCL_9.0"}}) {
            saveFile(home / "map",
                     formatted("OPENCL_1.0 {{ clGetPlatformIDs; }}; OPENCL_{} {{ clOfALaterYear; }};", version));
            const Shell run(home, "mkdir -p lib; cc -shared -fPIC later.c "
                                  "-Wl,-soname,libOpenCL.so.1,--version-script,map -o lib/libOpenCL.so.1; "
                                  "cc app.c lib/libOpenCL.so.1 -Wl,-rpath,$PWD/lib -o app; clscope-engine trace "
                                  "-o t.cltrace -- ./app");
            QCOMPARE(run.status, 7);
            VERIFY_CONTAINS(run.errors, said);
        }
    }

    void aLoaderThatHandsOutItsOwnFunctionsHasThemCountedOnce()
    {
        saveFile(home / "loader.c", "int clGetPlatformIDs() { return 0; } int clGetGLObjectInfo() { return 5; }\n"
                                    "void* clGetExtensionFunctionAddress() { return clGetGLObjectInfo; }");
        saveFile(home / "app.c", "int (*clGetExtensionFunctionAddress())(); int main() { return "
                                 "clGetExtensionFunctionAddress(\"clGetGLObjectInfo\")(0, 0, 0); }");
        QCOMPARE(Shell(home, "mkdir -p lib; cc -shared -fPIC loader.c -Wl,-soname,libOpenCL.so.1 -o "
                             "lib/libOpenCL.so.1; cc app.c lib/libOpenCL.so.1 -Wl,-rpath,$PWD/lib -o app; "
                             "clscope-engine trace -o t.cltrace -- ./app")
                     .status,
                 5);
        QCOMPARE(TraceSummary(home).calls("clGetGLObjectInfo"), 1);
    }

    void addressSanitizerFindsNothingOfOurs()
    {
        const Shell run(home, "c++ -std=c++20 -fsanitize=address " SOURCE_DIR
                              "/tests/trace/traced/watchful.cpp -lOpenCL -o checked && " +
                                  tracer + "sh -c 'ASAN_OPTIONS=malloc_context_size=2 ./checked secrets 2>leaks'");
        QCOMPARE(TraceSummary(home).calls("clEnqueueTask"), 3);
        QVERIFY2(home.read("leaks").find("clscope-recorder-") == std::string::npos, home.read("leaks").c_str());
    }

    void randomCallsSeeTheSame_data()
    {
        QTest::addColumn<QString>("driver");
        QTest::newRow("the system's PoCL") << "";
        for (const auto& folder : extras("driver-*"))
            QTest::newRow(split(folder, '/').back().c_str()) << folder.c_str();
    }

    void randomCallsSeeTheSame()
    {
        QFETCH(QString, driver);
        for (int seed = 1; seed <= 3; ++seed) {
            const Shell run(home,
                            formatted("random_calls {0} >plain && clscope trace {1} -o t.cltrace -- random_calls {0} "
                                      ">traced 2>log; diff plain traced; grep -c sum plain",
                                      seed, seed == 3 ? "--sample" : ""),
                            driverIn(driver.toStdString()));
            QVERIFY2(words(run.out).size() == 1 && std::stoi(run.out) > 50, run.out.c_str());
            QCOMPARE(TraceSummary(home).status(), "complete");
        }
    }

    void aCommandBufferHasATrueTimeOrNone()
    {
        for (const auto& folder : extras("driver-*")) {
            traced(home, "scenes long-command-buffer", driverIn(folder));
            const auto recorded = trace::readTrace(home / "t.cltrace");
            int replays = 0;
            for (const auto& command : recorded->commands)
                if (recorded->workOf(command).kind == trace::WorkKind::Replay) {
                    ++replays;
                    QVERIFY(command.timed == trace::Timed::No || command.span().length() > 500'000);
                }
            QVERIFY2(replays > 0, folder.c_str());
        }
        if (extras("driver-*").empty())
            QSKIP("./dev extras installs the further drivers and Pythons, and Perfetto's trace processor.");
    }

    void aClosedPipeLosesNeitherFilesNorTheStatus()
    {
        const Shell run(home, "clscope trace -o t.cltrace -o t.html -- sh -c 'echo one; sleep 0.2; scenes routes "
                              ">/dev/null; exit 7' 2>&1 | head -1; exit ${PIPESTATUS[0]}");
        QCOMPARE(run.status, 7);
        VERIFY_CONTAINS(home.read("t.html"), "clEnqueueWriteBuffer");
    }

    void theRecordingOutlastsAShortageOfDescriptorsOrPrivileges()
    {
        for (const std::string scene : {"descriptors", "privileges"}) {
            if (scene == "privileges" && ::geteuid() != 0)
                QSKIP("Only root has privileges to drop.");
            QCOMPARE(traced(home, "watchful " + scene).out, "done\n");
            const TraceSummary summary(home);
            QCOMPARE(summary.status(), "complete");
            QCOMPARE(summary.calls("clGetPlatformIDs"), 100001);
        }
    }

    void anyWipedPageIsNoticed()
    {
        traced(home, "scenes calls 2000");
        const auto whole = home.read("t.cltrace");
        for (auto at = trace::page; at < whole.size(); at += trace::page)
            if (const auto wiped = std::string(whole).replace(at, trace::page, trace::page, '\0'); wiped != whole) {
                saveFile(home / "t.cltrace", wiped);
                QCOMPARE(trace::readTrace(home / "t.cltrace")->status, trace::TraceStatus::Truncated);
            }
    }

    void leavingAtOnceIsNoDeath()
    {
        traced(home, "sh -c 'watchful quits; true'");
        QCOMPARE(TraceSummary(home).status(), "complete");
    }

    void aHomeThatCannotBeWrittenIsNamed()
    {
        const Shell run(home, "clscope trace -- true", {{"XDG_DATA_HOME", "/dev/null/share"}});
        QCOMPARE(run.status, 125);
        VERIFY_CONTAINS(run.errors, "Cannot make the history's folder, /dev/null/share/clscope: Not a directory");
    }
};

REGISTER_TEST(UnnoticedTest)
#include "test_unnoticed.moc"
