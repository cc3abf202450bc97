// Capturing a launch from a running program, and replaying it.
#include "trace/tracing.h"

using namespace clscope;

class CaptureTest : public QObject {
    Q_OBJECT
    Sandbox home;

    std::string capture(const std::string& launch, const std::string& program, std::string* printed = nullptr)
    {
        std::filesystem::remove_all(home / "c");
        std::filesystem::create_directory(home / "headers");
        saveFile(home / "headers/amount.h", "#include \"ten.h\"\n#define AMOUNT TEN\n");
        saveFile(home / "headers/ten.h", "#define TEN 10\n");
        const Invocation traced(home, "trace -o t.cltrace --capture " + launch + " --capture-to c -- " + program);
        std::filesystem::remove_all(home / "headers");
        if (printed)
            *printed = traced.out;
        return traced.errors;
    }

    int numberIn(const std::string& file, std::size_t index) const
    {
        int number = 0;
        home.read(file).copy(reinterpret_cast<char*>(&number), sizeof number, index * sizeof number);
        return number;
    }

private Q_SLOTS:
    void theNthLaunchIsSavedWholeAndReplays_data()
    {
        QTest::addColumn<QString>("scene");
        for (const char* scene : {"plain", "event", "out-of-order", "binary"})
            QTest::newRow(scene) << scene;
    }

    void theNthLaunchIsSavedWholeAndReplays()
    {
        QFETCH(QString, scene);
        std::string printed;
        VERIFY_CONTAINS(capture("add:2", BINARY_DIR "/traced/captured " + scene.toStdString(), &printed),
                        "Launch 2 of add is captured");
        QCOMPARE(printed, "223\n");
        const auto setup = parseSetup(home.read("c/add.json"));
        QCOMPARE(setup.isBinary, scene == "binary");
        const auto output = "c/" + split(setup.expected.at(0), '=').back();
        QCOMPARE(numberIn(replaced(output, ".out", ".in"), 100), 121);
        QCOMPARE(numberIn(output, 100), 162);

        const Invocation replay(home, "kernel c/add.json user.add --local 32 -o r.json");
        QVERIFY2(replay.status == 0, replay.problems().c_str());
        QCOMPARE(mapped(replay.results().series, &Series::status), (std::vector{Status::Ok, Status::Ok}));
        VERIFY_CONTAINS(Invocation(home, "kernel c/add.json user.add --local auto --arg 3=hex:03000000").out,
                        "where the program's own launch gives");
    }

    void whatCannotBeCapturedIsSaidAndNothingHangs()
    {
        VERIFY_CONTAINS(capture("add", BINARY_DIR "/traced/captured stuck"), "waiting for an event that never came");
        VERIFY_CONTAINS(capture("add:4", BINARY_DIR "/traced/captured"), "the program launched it 3 times");
        QVERIFY(std::filesystem::is_empty(home / "c"));
        QCOMPARE(Invocation(home, "trace --capture add:0 -- true").status, 125);
    }

    void aTypicalLaunchThatChangesNothingReplaysAndIsChecked()
    {
        VERIFY_CONTAINS(capture("power", BINARY_DIR "/traced/captured steady"), "is captured");
        QCOMPARE(parseSetup(home.read("c/power.json")).global, "65536");
        const Invocation replay(home, "kernel c/power.json user.power --local 64 -o r.json");
        QCOMPARE(mapped(replay.results().series, &Series::status), (std::vector{Status::Ok, Status::Ok}));
        saveFile(home / "c/power.captured.cl",
                 "kernel void power(global const float* in, global float* out) { if (in[0] < 0) out[0] = 1; }");
        const Invocation idle(home, "kernel c/power.json user.power --local 64");
        QVERIFY2(idle.out.find("Recommended") == std::string::npos, idle.out.c_str());
    }

    void pointersThatCannotBeReplayedAreRefusedWithTheCause()
    {
        VERIFY_CONTAINS(capture("power", BINARY_DIR "/traced/captured inside"), "middle of");
        VERIFY_CONTAINS(capture("power", BINARY_DIR "/traced/captured linked"), "pointer");
        QVERIFY(!std::filesystem::exists(home / "c/power.json"));
    }

    void oneCommandRunsTheProgramOnceAndExplainsItsKernel()
    {
        const Shell run(home, "clscope trace --explain -o t.cltrace -- captured steady");
        QCOMPARE(run.out, "ran\n");
        VERIFY_CONTAINS(run.errors, "Kernel power");
        VERIFY_CONTAINS(run.errors, "pow((double)in[");
        const TraceSummary summary(home);
        QCOMPARE(summary.status(), "complete");
        QCOMPARE(summary.entry("kernels", {{"name", "power"}})["launches"], 40);
        QCOMPARE(summary.json["explanations"][0]["kernel"], "power");
        QVERIFY(QFile::exists(summary.json["captures"][0]["setup"].toString()));
    }

    void aKernelOfFfmpegReplays()
    {
        const std::string ffmpeg =
            "ffmpeg -v error -init_hw_device opencl=o:0.0 -filter_hw_device o -f lavfi -i testsrc2=s=128x96 "
            "-frames:v 3 -vf format=yuv420p,hwupload,avgblur_opencl=3,hwdownload,format=yuv420p -f md5 -";
        VERIFY_CONTAINS(capture("avgblur_vert:2", ffmpeg), "is captured");
        const Invocation replay(home, "kernel c/avgblur_vert.json user --local 8x8 -o r.json");
        QVERIFY2(replay.status == 0, replay.problems().c_str());
        VERIFY_CONTAINS(curveIn(replay.results(), "user.avgblur_vert/8x8").points.at(0).notes.at(0).text,
                        "the program's own launch");
    }

    void aKernelOfOpenCvReplays()
    {
        VERIFY_CONTAINS(capture("RGB2Gray", "env OPENCV_OPENCL_DEVICE=:CPU:0 /usr/bin/python3 " SOURCE_DIR
                                            "/tests/trace/traced/filters.py"),
                        "is captured");
        const Invocation replay(home, "kernel c/RGB2Gray.json user.rgb2gray --local 32x8 -o r.json");
        QCOMPARE(mapped(replay.results().series, &Series::status), (std::vector{Status::Ok, Status::Ok}));
    }
};

REGISTER_TEST(CaptureTest)
#include "test_capture.moc"
