// What clscope trace records, and that the program cannot tell.
#include "trace/tracing.h"

#include "trace/read/reader.h"

using namespace clscope;

class TracingTest : public QObject {
    Q_OBJECT

    Sandbox home;

    QString whereOf(const char* function) const
    {
        return TraceSummary(home).entry("calls", {{"name", function}}).value("sites")[0]["where"].toString();
    }

private Q_SLOTS:
    void propertiesCountsAndErrorsReadAsTheyWould()
    {
        const Shell plain(home, "scenes spy 0 7");
        const auto watched = traced(home, "scenes spy 0 7");
        VERIFY_CONTAINS(plain.out, "times: -7");
        QCOMPARE(watched.out, plain.out);
        QCOMPARE(watched.status, 7);
        const TraceSummary summary(home);
        QCOMPARE(summary.entry("kernels", {{"name", "count"}})["untimed"], 0);
        QCOMPARE(summary.entry("calls", {{"name", "clEnqueueNDRangeKernel"}})["errors"], 1);
        QCOMPARE(summary.calls("clRetainEvent") + summary.calls("clReleaseEvent") + summary.calls("clGetKernelInfo"),
                 0);
    }

    void argumentsStreamsAndEnvironmentPassThrough()
    {
        const Shell echo(
            home,
            R"(echo typed | env -u QT_QPA_PLATFORM clscope trace -o t.cltrace -- sh -c 'cat; printf "%s|" "$@" "$QT_QPA_PLATFORM"' - '[a,b]' '' run -- --help)");
        QCOMPARE(echo.out, "typed\n[a,b]||run|--|--help||");
        VERIFY_CONTAINS(echo.errors, "Nothing was recorded");
        QCOMPARE(Invocation(home, "summary t.cltrace").status, 1);
        const std::string signals = "grep -E 'Sig(Ign|Blk)' /proc/self/status";
        QCOMPARE(Shell(home, "trap '' USR1; clscope trace -- " + signals).out,
                 Shell(home, "trap '' USR1; " + signals).out);
    }

    void aProgramThatCannotStartLosesNoFile()
    {
        saveFile(home / "t.cltrace", "earlier");
        const Shell beforehand(home, "echo '#!/nowhere' > broken; chmod +x broken");
        QCOMPARE(traced(home, "./absent").status, 127);
        QCOMPARE(traced(home, "./broken").status, 127);
        QCOMPARE(traced(home, "./t.cltrace").status, 126);
        for (const char* arguments : {"-o t.cltrace", "-o t.cltrace --max-size 1 -- true", "-o t.png -- true",
                                      "-o no/t.cltrace -- true", "--typo -- true"})
            QCOMPARE(Invocation(home, std::string("trace ") + arguments).status, 125);
        QCOMPARE(home.read("t.cltrace"), "earlier");
    }

    void eachRouteIsToldApart()
    {
        traced(home, "scenes routes");
        const TraceSummary summary(home);
        int bytes = 0;
        for (const auto* route :
             {"upload paged-direct", "upload pinned-direct", "download paged-direct", "download paged-mapped",
              "upload paged-mapped", "copy device", "upload copy-host-ptr", "upload svm", "download pinned-direct"})
            QCOMPARE(summary.entry("transfers", {{"direction", words(route)[0].c_str()},
                                                 {"route", words(route)[1].c_str()}})["bytes"],
                     bytes += 100);
    }

    void aCallIsPlacedInTheProgramAndNotInItsWrappers()
    {
        for (const char* program : {"wrapped_plain", "wrapped_inlined", "wrapped_split", "wrapped_lto"}) {
            traced(home, program);
            QCOMPARE(whereOf("clEnqueueWriteBuffer"), "wrapped.cpp:13");
            const auto recorded = trace::readTrace(home / "t.cltrace");
            QCOMPARE(recorded->stacks.languageOf(recorded->stackOf(recorded->commands.at(0).call)),
                     trace::Language::Cpp);
        }
        traced(home, "with_rpath");
        QCOMPARE(whereOf("clEnqueueWriteBuffer"), "main in with_rpath");
    }

    void theProgramGetsTheLoaderThatItWouldHaveGot()
    {
        const Shell own(
            home, "mkdir own; cp $(ldd $(which scenes) | awk '/libOpenCL/ {print $3}') own; cp $(which with_rpath) .; "
                  "LD_DEBUG=files clscope trace -o t.cltrace -- ./with_rpath 2>&1 | grep -c 'calling init: "
                  ".*/own/libOpenCL.so.1'");
        QCOMPARE(own.out, "1\n");
        QCOMPARE(TraceSummary(home).calls("clEnqueueWriteBuffer"), 3);
    }

    void openedLoadersScriptsAndForksAreFollowed()
    {
        traced(home, "sh -c 'opener libOpenCL.so; opener libOpenCL.so.1 & scenes forks; wait'");
        const TraceSummary summary(home);
        QCOMPARE(summary.status(), "complete");
        QCOMPARE(summary.json["processes"].toArray().size(), 4);
        QCOMPARE(summary.calls("clGetDeviceIDs"), 2 + 1 + 3 + 7);
    }

    void threadsAndTheirCallbacksLoseNothing()
    {
        traced(home, "scenes threads");
        const TraceSummary summary(home);
        QCOMPARE(summary.calls("clReleaseEvent"), 2000);
        QCOMPARE(summary.entry("kernels", {{"launches", 2000}})["untimed"], 0);
    }

    void commandBuffersAndUsmAreSeenAndTheDriversOwnCallsAreNot()
    {
        QCOMPARE(traced(home, "scenes command-buffer").out, "0\n0\n0\n0\n0\n");
        QCOMPARE(TraceSummary(home).entry("kernels", {{"name", "count"}})["launches"], 6);
        VERIFY_CONTAINS(TraceSummary(home).text, "clSetContentSizeBufferPoCL, which is not traced");

        QCOMPARE(traced(home, "scenes usm", layered("usm=svm")).out, "1 0\n");
        const TraceSummary summary(home);
        QCOMPARE(summary.entry("transfers", {{"direction", "upload"}, {"route", "usm"}})["bytes"], 4096);
        QCOMPARE(summary.calls("clDeviceMemAllocINTEL"), 1);
        QCOMPARE(summary.calls("clSVMAlloc"), 0);
    }

    void aDeathNamesTheCallInProgress()
    {
        QCOMPARE(traced(home, "scenes crash").status, 137);
        QCOMPARE(TraceSummary(home).status(), "interrupted");
        QCOMPARE(traced(home, "sh -c 'scenes crash; true'").status, 0);
        const TraceSummary summary(home);
        QCOMPARE(summary.status(), "interrupted");
        QCOMPARE(summary.entry("processes", {})["in_progress"], QJsonArray{"clFinish"});
    }

    void aHangCanBeReadWhileItLastsAndAfterAnyKill()
    {
        for (const auto& [kill, status] : {std::pair{"kill $!", 143}, {"kill -9 -- -$!", 137}}) {
            const Shell hung(
                home,
                std::string("rm -f t.cltrace; set -m; clscope trace -o t.cltrace -- scenes hang & "
                            "until clscope summary t.cltrace 2>&1 | grep -q 'clFinish  *2'; do sleep 0.1; done; ") +
                    kill + "; wait $!");
            QCOMPARE(hung.status, status);
            const TraceSummary summary(home);
            QCOMPARE(summary.entry("processes", {})["in_progress"], QJsonArray{"clFinish"});
            QCOMPARE(summary.entry("kernels", {{"launches", 2}})["untimed"], 1);
        }
    }

    void aCrashInARepeatedCallNamesIt()
    {
        for (const std::string pause : {"0", "100000"})
            VERIFY_CONTAINS(traced(home, "scenes crash-in-a-repeat " + pause).errors, "died in clSetKernelArg");
    }

    void aLimitEndsTheRecordingAndNotTheProgram()
    {
        for (const std::string limited : {"clscope trace --max-size 2M", "ulimit -f 2048; clscope trace"}) {
            const Shell run(home, limited + " -o t.cltrace -- scenes calls 1000000");
            QCOMPARE(run.out, "done\n");
            VERIFY_CONTAINS(run.errors, "The recording ended early");
            QVERIFY(home.read("t.cltrace").size() <= 2 * MiB);
            const TraceSummary summary(home);
            QCOMPARE(summary.status(), "truncated");
            QCOMPARE(summary.calls("clSetKernelArg") + summary.json["dropped"].toInt(),
                     1000002); // one in setting up, and the last clFinish
        }
    }

    void aFullDiskDoesTheSame()
    {
        if (Shell(home, "unshare -rm true").status != 0)
            QSKIP("A small file system takes a mount namespace.");
        const Shell run(home, "mkdir small; unshare -rm sh -c 'mount -t tmpfs -o size=1m none small; clscope trace -o "
                              "small/t.cltrace -- scenes calls 1000000'");
        QCOMPARE(run.out, "done\n");
        VERIFY_CONTAINS(run.errors, "the disk was full");
    }

    void samplingMarksItsEstimatesAndCallsOnlyAddsNoEvents()
    {
        const auto eventsWith = [&](const std::string& option, const std::string& steps = "2000") {
            const auto log = Shell(home,
                                   "rm -f faults.log; clscope trace -o t.cltrace " + option +
                                       " -- scenes round-trips " + steps + "; grep -c clReleaseEvent faults.log",
                                   layered("tally=all"));
            return std::stoi(words(log.out).back());
        };
        QCOMPARE(eventsWith("--time-all"), 2001);
        const int sampled = eventsWith("--sample", "16000"); // of 2,000, chance may time as few as 15
        QVERIFY(sampled > 16 && sampled < 2000);
        QCOMPARE(TraceSummary(home).entry("kernels", {{"launches", 16001}})["estimated"], 16001 - sampled);
        QCOMPARE(eventsWith("--calls-only"), 0);
        QVERIFY(TraceSummary(home).entry("kernels", {{"launches", 2001}})["seconds"].isNull());
    }

    void impossibleDeviceTimesAreNotShown()
    {
        VERIFY_CONTAINS(traced(home, "scenes round-trips 100", layered("clock=fast")).errors, "impossible times");
    }

    void aDriverThatWaitsWhenProfiledIsNotTheProgramsFault()
    {
        auto slow = layered("profiled=kernel latency=0.0005");
        slow["XDG_DATA_HOME"] = home / "its-own-curves";
        QCOMPARE(traced(home, "scenes launches 300", slow).status, 0);
        VERIFY_CONTAINS(Shell(home, "clscope summary t.cltrace --measure", slow).out, "queue that is profiled");
    }

    void aStaticProgramIsNamedAsTheCause()
    {
        const Shell run(
            home,
            "echo 'int main() {}' | c++ -static -x c++ - -o alone && clscope-engine trace -o t.cltrace -- ./alone");
        VERIFY_CONTAINS(run.errors, "is linked statically");
    }

    void theProgramsTextStaysText()
    {
        const Shell run(
            home, "clscope trace -o t.cltrace -o t.html -o t.md -o t.csv -o t.trace -- scenes bad-build 0 0 '<b>\"'");
        QCOMPARE(run.errors.substr(run.errors.find("Trace of")).find('\x1b'), std::string::npos);
        VERIFY_CONTAINS(home.read("t.html"), "-DNAME=&lt;b&gt;");
        QCOMPARE((home.read("t.html") + home.read("t.md")).find("<b>|"), std::string::npos);
        VERIFY_CONTAINS(home.read("t.csv"), ",'-DNAME");
        QVERIFY(QJsonDocument::fromJson(QByteArray::fromStdString(home.read("t.trace"))).isObject());
        VERIFY_CONTAINS(TraceSummary(home).entry("builds", {{"status", "failed"}})["log"].toString().toStdString(),
                        "error");
    }

    void perfettoGetsAnArrowFromEachCallToItsCommand()
    {
        const Shell beforehand(home, "clscope trace -o t.trace -- scenes round-trips 20");
        std::map<QString, int> phases;
        for (const auto& event :
             QJsonDocument::fromJson(QByteArray::fromStdString(home.read("t.trace")))["traceEvents"].toArray())
            ++phases[event.toObject()["ph"].toString() + event.toObject()["cat"].toString()];
        for (const char* phase : {"Xcommand", "senqueue", "fenqueue"})
            QCOMPARE(phases[phase], 21);
        VERIFY_CONTAINS(Invocation(home, "history --json").out, "\"kind\": \"trace\"");
    }
};

REGISTER_TEST(TracingTest)
#include "test_tracing.moc"
