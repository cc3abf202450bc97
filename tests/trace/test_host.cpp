// Stacks, Python, samples, ranges, windows and ranks, with real programs under the real tracer.
#include "trace/tracing.h"

#include "trace/read/reader.h"
#include "trace/symbols/source_lines.h"

using namespace clscope;

class HostTest : public QObject {
    Q_OBJECT

    Sandbox home;

    static std::string textOf(const QJsonObject& finding) { return finding["text"].toString().toStdString(); }
    bool isSampled() const { return !TraceSummary(home).json.value("host_time")["computing"].isNull(); }

private Q_SLOTS:
    void aFindingInAHelperNamesTheLoop()
    {
        traced(home, "hosts stalls");
        const TraceSummary summary(home);
        const auto finding = summary.finding("repeated-upload");
        QCOMPARE(finding["where"], lineMarked("hosts.cpp", "UPLOAD"));
        QCOMPARE(finding["stack"], QJsonArray({"Scene::upload " + lineMarked("hosts.cpp", "UPLOAD"),
                                               "main " + lineMarked("hosts.cpp", "LOOP")}));
        VERIFY_CONTAINS(textOf(finding),
                        "The loop is in main, and gets there from " + lineMarked("hosts.cpp", "LOOP").toStdString());

        const auto loop = summary.entry("phases", {{"kind", "loop"}});
        QCOMPARE(loop["iterations"], 100);
        QCOMPARE(loop["slowest"]["iteration"], 61);
        VERIFY_CONTAINS(loop["slowest"]["difference"].toString().toStdString(), "the host's work before hosts.cpp:");
    }

    void aFunctionIsNamedWithoutItsTypes()
    {
        QCOMPARE(trace::functionName("_ZN5Scene6uploadEi"), "Scene::upload");
        QCOMPARE(trace::functionName("_ZN5SceneclEi"), "Scene::operator()");
        QCOMPARE(trace::functionName("_ZN5ScenelsEi"), "Scene::operator<<");
        QCOMPARE(trace::functionName("operator()"), "operator()");
        QCOMPARE(trace::functionName("operator_of"), "operator_of");
    }

    void markedRangesFilterFindingsAndTables()
    {
        QCOMPARE(TraceSummary(home).entry("phases", {{"kind", "range"}, {"name", "step <1>"}})["iterations"], 100);
        const TraceSummary load(home, "t.cltrace --phase load");
        const TraceSummary step(home, "t.cltrace --phase 'step <1>'");
        QCOMPARE(load.json["calls"].toArray().size(), 1);
        QCOMPARE(load.finding("repeated-upload")["count"], 99);
        QCOMPARE(step.entry("kernels", {})["launches"], 100);
        QVERIFY(step.finding("repeated-upload").isEmpty());
        VERIFY_CONTAINS(Invocation(home, "summary t.cltrace --phase other").errors, "It has start-up, loop 1, end");
    }

    void computingSleepingAndReadingAreToldApart()
    {
        if (!isSampled())
            QSKIP("The system allows no sampling.");
        const TraceSummary sleeps(home);
        QVERIFY(sleeps.finding("host-work").isEmpty());
        VERIFY_CONTAINS(sleeps.text, "sleeping in pace (hosts.cpp:");

        for (const std::string scene : {"computes", "worker"}) {
            const Shell run(home, "clscope trace -o t.cltrace -o t.folded -o t.trace -- hosts " + scene);
            const TraceSummary summary(home);
            QCOMPARE(summary.entry("host_functions", {})["function"], "decode");
            VERIFY_CONTAINS(textOf(summary.finding("host-work")), "% in decode (hosts.cpp:");
            QVERIFY(scene == "worker" || summary.json["host_time"]["driver_threads"].toDouble() > 0);
            VERIFY_CONTAINS(home.read("t.folded"), ";decode ");
            VERIFY_CONTAINS(home.read("t.trace"), R"("decode")");
        }
        traced(home, "hosts reads");
        VERIFY_CONTAINS(textOf(TraceSummary(home).finding("host-work")), "held up by input or output");
    }

    void aSampledTraceAndItsAnonymousCopyKnowWhatWakingTakes()
    {
        traced(home, "hosts computes");
        if (!isSampled())
            QSKIP("This system does not allow sampling.");
        QCOMPARE(Shell(home, "clscope report t.cltrace --anonymous -o a.cltrace").status, 0);
        const auto part = trace::readTrace(home / "t.cltrace")->parts.at(0);
        QVERIFY(part.waking > 0 && part.sampledWaking > 0);
        QCOMPARE(trace::readTrace(home / "a.cltrace")->parts.at(0).sampledWaking, part.sampledWaking);
    }

    void aTraceAndItsAnonymousCopyKnowThatOtherProgramsWereBusy()
    {
        QCOMPARE(Shell(home, "for i in $(seq $(nproc)); do timeout 60 sh -c 'while :; do :; done' & done; "
                             "clscope trace -o t.cltrace -- sh -c 'clinfo -l; sleep 1'; kill $(jobs -p); "
                             "clscope report t.cltrace --anonymous -o a.cltrace")
                     .status,
                 0);
        QVERIFY(trace::readTrace(home / "a.cltrace")->parts.at(0).otherWork > 0);
    }

    void withoutSamplesNothingElseIsLost()
    {
        const Shell unasked(home, "clscope trace --no-host-samples -o t.cltrace -- hosts computes");
        QVERIFY(!isSampled());
        const Shell forbidden(home, "watchful without-samples clscope trace -o t.cltrace -- hosts computes");
        VERIFY_CONTAINS(forbidden.errors, "perf_event_paranoid");
        QVERIFY(!isSampled());
        QCOMPARE(TraceSummary(home).entry("phases", {{"kind", "loop"}})["iterations"], 100);
    }

    void aScriptGetsItsOwnLines_data()
    {
        QTest::addColumn<QString>("python");
        QTest::newRow("the system's") << "/usr/bin/python3";
        for (const auto& folder : extras("python-*"))
            QTest::newRow(split(folder, '/').back().c_str()) << (folder + "/bin/python3").c_str();
    }

    void aScriptGetsItsOwnLines()
    {
        QFETCH(QString, python);
        QCOMPARE(traced(home, python.toStdString() + " " SOURCE_DIR "/tests/trace/traced/script.py").out, "3\n");
        const TraceSummary summary(home);
        QCOMPARE(summary.entry("calls", {{"name", "clGetPlatformIDs"}}).value("sites")[0]["where"],
                 lineMarked("script.py", "ASK"));
        QCOMPARE(summary.entry("calls", {{"name", "clUnloadCompiler"}}).value("sites")[0]["where"],
                 lineMarked("script.py", "HELD"));
        if (isSampled())
            QCOMPARE(summary.entry("host_functions", {{"function", "spin"}})["where"], lineMarked("script.py", "SPIN"));
    }

    void aFixIsInTheScriptsLanguage()
    {
        traced(home, "/usr/bin/python3 " SOURCE_DIR "/tests/trace/traced/gradients.py");
        const TraceSummary summary(home);
        const auto finding = summary.finding("buffer-churn");
        QVERIFY(finding["where"].toString().startsWith("gradients.py:"));
        VERIFY_CONTAINS(finding["snippet"].toString().toStdString(), "cl.tools.MemoryPool(");
    }

    void aWindowIsSummarisedWhileTheProgramRunsOn()
    {
        const Shell run(
            home,
            "clscope trace --delay 3s --duration 1s -o t.cltrace -- hosts service 2>log & "
            "until grep -q 'The program runs on' log; do sleep 0.1; done; "
            "clscope summary --json t.cltrace >early; echo summarised; touch stop; wait $!; s=$?; rm stop; exit $s");
        QCOMPARE(run.out, "summarised\ndone\n");
        QCOMPARE(run.status, 0);
        const TraceSummary summary(home);
        QCOMPARE(summary.status(), "complete");
        const auto notes = summary.json["notes"].toVariant().toStringList();
        QCOMPARE(notes.size() - notes.filter("Recording took").size(), isSampled() ? 0 : 1);
        QVERIFY(summary.json["from_seconds"].toDouble() >= 3 && summary.json["seconds"].toDouble() >= 1);
        QCOMPARE(summary.entry("kernels", {})["name"], "stir");
        QCOMPARE(summary.json["peak_device_bytes"], 2 << 18);
        // This needs the kernel's arguments, which were set long before.
        QVERIFY(summary.finding("repeated-upload")["count"].toInt() > 3);
        QCOMPARE(QJsonDocument::fromJson(home.read("early").c_str())["kernels"], summary.json["kernels"]);

        VERIFY_CONTAINS(Shell(home, "clscope trace --delay 1min -o t.cltrace -- scenes routes").errors,
                        "ended before the recording was to begin");
    }

    void aLaunchThatIsAwaitedAfterTheWindowHasItsTime()
    {
        const Shell run(home, "rm log; clscope trace --delay 3s --duration 500ms -o t.cltrace -- hosts lingers 2>log & "
                              "until grep -qs 'The program runs on' log; do sleep 0.1; done; "
                              "clscope summary --json t.cltrace >early; touch stop; wait; rm stop");
        const TraceSummary summary(home);
        QCOMPARE(summary.entry("kernels", {})["untimed"], 0);
        QCOMPARE(QJsonDocument::fromJson(home.read("early").c_str())["kernels"], summary.json["kernels"]);
    }

    void placesResolveWhileTheTraceGrows()
    {
        const Shell run(home, "rm t.cltrace; clscope trace -o t.cltrace -- hosts service 2>log & "
                              "until clscope summary t.cltrace >early 2>&1 && grep -q '^  stir' early; do sleep 0.1; "
                              "done; touch stop; wait; rm stop");
        VERIFY_CONTAINS(home.read("early"), "still running");
        VERIFY_CONTAINS(home.read("early"), "hosts.cpp:");
    }

    void ranksAreOneProgram_data()
    {
        QTest::addColumn<QString>("launcher");
        QTest::newRow("Open MPI") << "mpirun.openmpi --allow-run-as-root --oversubscribe -n 3";
        QTest::newRow("MPICH") << "mpirun.mpich -n 3";
    }

    void ranksAreOneProgram()
    {
        QFETCH(QString, launcher);
        const Shell run(home, "rm -f app.*; " + launcher.toStdString() +
                                  " clscope trace -o 'app.{rank}.cltrace' -- hosts paces");
        QVERIFY2(run.status == 0, run.errors.c_str());
        const TraceSummary summary(home, "app.2.cltrace app.0.cltrace app.1.cltrace");
        QCOMPARE(summary.entry("ranks", {{"slowest", true}})["rank"], 1);
        QCOMPARE(summary.entry("kernels", {})["launches"], 600);
        QCOMPARE(summary.finding("repeated-upload")["count"], 597);
        VERIFY_CONTAINS(textOf(summary.finding("repeated-upload")), "This is in every rank.");
        VERIFY_CONTAINS(summary.text, "on one host's clock");
    }

    void tracersThatShareANameLoseNothing()
    {
        const Shell run(home,
                        "for r in 0 1; do SLURM_PROCID=$r clscope trace -o a.cltrace -o a.json -- scenes routes; done; "
                        "for i in 1 2 3; do clscope-engine trace -o b.cltrace -- sh -c 'touch up.$$; until [ $(ls up.* "
                        "| wc -l) = 3 ]; do sleep 0.1; done' & done; wait; "
                        "clscope trace -o 'c.{host}.{pid}.cltrace' -- true; ls a.* b.* | LC_ALL=C sort; ls c.$(uname "
                        "-n).[0-9]*.cltrace | wc -l");
        QCOMPARE(join(words(run.out), " "),
                 "a.1.cltrace a.1.json a.cltrace a.json b.2.cltrace b.3.cltrace b.cltrace 1");
        VERIFY_CONTAINS(Invocation(home, "summary a.cltrace ./a.cltrace").errors, "are the same trace");
    }
};

REGISTER_TEST(HostTest)
#include "test_host.moc"
