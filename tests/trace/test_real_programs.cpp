// Programs that others wrote give the same output when traced, and the counts are those of a layer below the loader.
#include "trace/tracing.h"

using namespace clscope;

class RealProgramsTest : public QObject {
    Q_OBJECT

    Sandbox home;

private Q_SLOTS:
    void outputAndCountsAreTheSame_data()
    {
        QTest::addColumn<QString>("command");
        QTest::newRow("ffmpeg")
            << "ffmpeg -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi -i testsrc2=s=160x120 "
               "-frames:v 20 "
               "-vf format=yuv420p,hwupload,avgblur_opencl=3,unsharp_opencl,sobel_opencl,hwdownload,format=yuv420p -f "
               "md5 -";
        QTest::newRow("PyOpenCL") << "/usr/bin/python3 '" SOURCE_DIR "/tests/trace/traced/gradients.py'";
        QTest::newRow("clpeak") << "sh -c 'clpeak --kernel-latency | grep -v latency'";
        QTest::newRow("OpenCV") << "env OPENCV_OPENCL_DEVICE=:CPU:0 /usr/bin/python3 '" SOURCE_DIR
                                   "/tests/trace/traced/filters.py'";
    }

    void outputAndCountsAreTheSame()
    {
        QFETCH(QString, command);
        QCOMPARE(Shell(home, command.toStdString()).status, 0); // fills the program's own cache of binaries
        std::filesystem::remove(home / "faults.log");
        const Shell plain(home, command.toStdString(), layered("tally=all"));
        std::map<std::string, int> counts;
        for (const auto& name : words(home.read("faults.log")))
            ++counts[name];
        QVERIFY(counts["clEnqueueNDRangeKernel"] > 100);

        const auto watched = traced(home, command.toStdString());
        QCOMPARE(watched.status, 0);
        QCOMPARE(watched.out, plain.out);
        const TraceSummary summary(home);
        QCOMPARE(summary.status(), "complete");
        for (const auto& [name, count] : counts)
            QVERIFY2(summary.calls(name.c_str()) == count, (name + " " + std::to_string(count)).c_str());
        int launches = 0;
        for (const auto& kernel : summary.json["kernels"].toArray())
            launches += kernel.toObject()["launches"].toInt() - kernel.toObject()["untimed"].toInt();
        QCOMPARE(launches, counts["clEnqueueNDRangeKernel"]);
    }

    void aBinaryFromPyOpenClsCacheIsKnownByItsSource()
    {
        const std::string script = "/usr/bin/python3 '" SOURCE_DIR "/tests/trace/traced/cooling.py'";
        const Shell run(home, script + " && clscope trace --capture cool --capture-to c -o t.cltrace -- " + script);
        const TraceSummary summary(home);
        QCOMPARE(summary.calls("clCreateProgramWithSource"), 0);
        QCOMPARE(summary.finding("repeated-upload")["where"], lineMarked("cooling.py", "TABLE"));
        QCOMPARE(summary.finding("round-trip")["where"], lineMarked("cooling.py", "GRID"));
        VERIFY_CONTAINS(home.read("c/cool.captured.cl"), "pow((double)rates");
        QCOMPARE(
            summary.entry("critical_path", {{"kind", "host"}, {"where", lineMarked("cooling.py", "START")}})["name"],
            "host");
    }
};

REGISTER_TEST(RealProgramsTest)
#include "test_real_programs.moc"
