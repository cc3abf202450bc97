// A driver that misbehaves never gives a wrong number, and never takes the run with it.
#include "support.h"

#include <csignal>

using namespace clscope;

class FaultsTest : public QObject {
    Q_OBJECT
    Sandbox home;

    static std::string engineOf(const Invocation& run)
    {
        const auto id = std::to_string(run.process.processId());
        return "/proc/" + firstLine("/proc/" + id + "/task/" + id + "/children");
    }

private Q_SLOTS:
    void wrongDataFailsThePoint_data()
    {
        QTest::addColumn<QString>("curves");
        for (const auto* fault : {"drop", "half", "every=3 drop", "every=3 half"}) {
            QTest::addRow("size=200000 %s=write", fault)
                << "transfer.h2d/paged-direct transfer.h2d/pinned-direct transfer.duplex "
                   "stream.throughput/double-buffered kernel.end-to-end/paged";
            QTest::addRow("size=200000 %s=read", fault) << "transfer.d2h/pinned-direct stream.throughput/serial";
            QTest::addRow("%s=copy", fault)
                << "copy.local/buffer copy.peer/repeat copy.peer/ping-pong --set sub-devices=2";
            QTest::addRow("size=200000 %s=svm", fault) << "svm.h2d/memcpy-paged svm.d2h/memcpy-pinned svm.roundtrip";
            QTest::addRow("size=2 %s=kernel", fault)
                << "kernel.vector-add/fixed memory.bandwidth memory.local compute.peak/int32 --set tune=no";
        }
    }
    void wrongDataFailsThePoint()
    {
        QFETCH(QString, curves);
        const Invocation faulty(home, "run --sizes 300KiB -o r.json " + curves.toStdString(),
                                layered(QTest::currentDataTag()));
        QVERIFY(!faulty.faults().empty());
        QCOMPARE(faulty.status, 1);
        for (const auto& series : faulty.results().series) {
            QVERIFY2(series.status == Status::Failed, seriesText(series).c_str());
            QVERIFY2(series.reason.find("at offset") != std::string::npos ||
                         series.reason.find("took no longer") != std::string::npos,
                     series.reason.c_str());
            QVERIFY(!findBy(series.points, &Point::status, Status::Failed)->value);
        }
    }

    void aMigrationThatIsDroppedFails()
    {
        // The probe, at 32 MiB, sees a link of 2 GB/s. Only larger migrations are lost.
        const Invocation faulty(home, "run migrate.host/to-host --sizes 1MiB,48MiB -o r.json",
                                layered("link=migrate rate=2e9 drop=migrate size=40000000"));
        VERIFY_CONTAINS(faulty.faults(), "drop");
        const auto points = faulty.results().series.front().points;
        QCOMPARE(points[0].status, Status::Ok);
        VERIFY_CONTAINS(points[1].reason, "it cannot have happened");
    }

    void aKernelsUploadThatIsCutShortFails()
    {
        // The kernel reads only the start of its input, so its output cannot tell.
        saveFile(home / "k.cl",
                 "kernel void k(global const float* a, global float* b) { b[get_global_id(0)] = a[0] + 1; }");
        const Invocation faulty(home, "kernel k.cl user.k.timeline --local auto --sizes 1MiB -o r.json",
                                layered("half=write size=200000"));
        VERIFY_CONTAINS(faulty.faults(), "half");
        VERIFY_CONTAINS(curveIn(faulty.results(), "user.k.timeline/pinned").reason, "wrong result at offset 5242");
    }

    void fineGrainMemoryThatTheDeviceSeesStaleFails()
    {
        const Invocation faulty(home, "run svm.h2d/fine-buffer --sizes 64KiB -o r.json", layered("stale=svm"));
        VERIFY_CONTAINS(faulty.faults(), "stale");
        VERIFY_CONTAINS(faulty.results().series.front().reason, "wrong result at offset");
    }

    void oneCorruptByteIsNamed()
    {
        const auto series = Invocation(home, "run transfer.d2h/paged-direct --sizes 4KiB,3000000 -o r.json",
                                       layered("corrupt=read size=3000000"))
                                .results()
                                .series.front();
        QCOMPARE(series.points[0].status, Status::Ok);
        VERIFY_CONTAINS(series.points[1].reason, "at offset 1000000:");
    }

    void theRunGoesOn_data()
    {
        QTest::addColumn<QString>("cause");
        QTest::newRow("crash") << "crashed (Aborted)";
        QTest::newRow("exit") << "exited with status 7";
        QTest::newRow("hang") << "no progress for 3 s";
        QTest::newRow("exhaust") << "clEnqueueCopyBuffer failed with CL_MEM_OBJECT_ALLOCATION_FAILURE";
    }
    void theRunGoesOn()
    {
        QFETCH(QString, cause);
        const Invocation faulty(home, "run copy.local --sizes 4KiB,1MiB --timeout 3 -o r.json",
                                layered(QTest::currentDataTag() + std::string("=copy size=5000")));
        QCOMPARE(faulty.status, 1);
        const auto copy = curveIn(faulty.results(), "copy.local/buffer");
        QVERIFY(copy.points[0].seconds.size() >= 3);
        VERIFY_CONTAINS(copy.points[1].reason, cause.toStdString());
        QCOMPARE(curveIn(faulty.results(), "copy.local/fill").status, Status::Ok);
    }

    void aDriverThatKeepsDyingIsGivenUp()
    {
        const Invocation faulty(home, "run -o r.json", layered("crash=write"));
        QCOMPARE(std::ranges::count(faulty.faults(), '\n'), 8);
        VERIFY_CONTAINS(faulty.results().series.back().reason, "keeps dying");
    }

    void aDriverThatCannotLoadIsNamedAndKeepsItsNumber()
    {
        VERIFY_CONTAINS(Invocation(home, "list", layered("crash=discovery")).errors, "pocl.icd crashed");
        saveFile(home / "a.icd", "/nowhere/libgone.so\n");
        std::filesystem::copy_file("/etc/OpenCL/vendors/pocl.icd", home / "b.icd");
        const Invocation list(home, "list", {{"OCL_ICD_VENDORS", home.path()}});
        QCOMPARE(list.status, 0);
        VERIFY_CONTAINS(list.errors, "a.icd cannot be loaded");
        VERIFY_CONTAINS(list.out, " 1:0 ");
    }

    void aDriverThatDiesBeforeItsDevicesSparesTheOthers()
    {
        for (const std::string moment : {"@load", "@discovery"})
            for (const auto& [fault, cause] :
                 Environment{{"crash", "crashed (Aborted)"},
                             {"exit", "exited with status 0, after writing \"no licence\""},
                             {"hang", "hung"},
                             {"none", "clIcdGetPlatformIDsKHR failed with CL_OUT_OF_HOST_MEMORY"}}) {
                const Invocation run(home, "run transfer.host --sizes 4KiB --timeout 4 --driver \"" STUB_DRIVER "\"",
                                     {{"CLSCOPE_STUB", fault + moment}});
                VERIFY_CONTAINS(run.errors, "stub_driver.so " + cause);
                QCOMPARE(run.status, 0);
            }
    }

    void aBadClockIsReplacedByTheHosts()
    {
        for (const std::string fault : {"none", "stuck", "slow", "fast", "backwards"}) {
            const auto run = Invocation(home, "run kernel.vector-add/fixed check.event-clock --sizes 64KiB -o r.json",
                                        layered("clock=" + fault))
                                 .results();
            QVERIFY2(run.series[0].status == Status::Ok && run.series[0].clock == "host" &&
                         hasNote(run.series[0].notes, note::hostClock),
                     fault.c_str());
            QCOMPARE(run.series[1].status, Status::Failed);
        }
    }

    void aFailedBuildFailsOnlyItsSeries()
    {
        const auto run = Invocation(home, "run kernel.async-copy/from-source kernel.launch/round-trip -o r.json",
                                    layered("break=tiles"))
                             .results();
        VERIFY_CONTAINS(run.series[0].reason, "undeclared identifier");
        QCOMPARE(run.series[1].status, Status::Ok);
    }

    void lowLimitsAreKept()
    {
        const Invocation small(home,
                               "run transfer.h2d kernel.vector-add/fixed memory.bandwidth/copy memory.local --sizes "
                               "64KiB,256MiB -o r.json",
                               layered("device=small"));
        QVERIFY2(small.status == 0, small.out.c_str());
        VERIFY_CONTAINS(small.results().series[0].points[1].reason, "the device's largest is 64 MiB");
        QCOMPARE(curveIn(small.results(), "kernel.vector-add/fixed").points[0].metrics.at("work_group_size"), 24);
    }

    void chatterAndOddStringsDoNoHarm()
    {
        const Invocation odd(home, "run copy.local/buffer --sizes 4KiB -o r.json -o r.html -o r.csv -o r.md",
                             layered("chatter=copy device=odd"));
        VERIFY_CONTAINS(odd.faults(), "chatter");
        QVERIFY(odd.results().series[0].points[0].seconds.size() >= 3);
        QCOMPARE(odd.out.find('\x1b'), std::string::npos);
        QCOMPARE((home.read("r.html") + home.read("r.md")).find("<b>"), std::string::npos);
        VERIFY_CONTAINS(home.read("r.csv"), ",'=<b>");
        VERIFY_CONTAINS(home.read("r.md"), "query failed: CL_INVALID_VALUE");
    }

    void signalsEndAHungRunAndKeepItsResults()
    {
        for (const int signal : {SIGINT, SIGTERM, SIGKILL}) {
            const Sandbox fresh;
            Invocation hung(fresh, "run transfer.host copy.local --sizes 4KiB --timeout 3600", layered("hang=copy"),
                            false);
            QTRY_VERIFY_WITH_TIMEOUT(!hung.faults().empty(), 60000);
            const auto saved = [&] {
                for (const auto& entry : std::filesystem::directory_iterator(fresh / "clscope/history"))
                    if (entry.path().extension() == ".json")
                        return parseResults(readFile(entry.path(), GiB));
                return Run();
            };
            QTRY_COMPARE_WITH_TIMEOUT(curveIn(saved(), "transfer.host/memcpy").status, Status::Ok, 60000);
            VERIFY_CONTAINS(Invocation(fresh, "run transfer.host --sizes 4KiB", {{"XDG_DATA_HOME", fresh.path()}}).out,
                            "Another CLScope");
            const auto engine = engineOf(hung);
            QVERIFY(!firstLine(engine + "/cmdline").empty());
            ::kill(static_cast<pid_t>(hung.process.processId()), signal);
            QCOMPARE(hung.finish(), signal == SIGKILL ? SIGKILL : 130);
            QTRY_VERIFY_WITH_TIMEOUT(firstLine(engine + "/cmdline").empty(), 60000);
            VERIFY_CONTAINS(Invocation(fresh, "history").out, signal == SIGKILL ? "interrupted" : "cancelled");
        }
    }
};

REGISTER_TEST(FaultsTest)
#include "test_faults.moc"
