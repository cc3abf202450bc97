// A user's kernel: its defaults, its checks, and what a broken one can and cannot do.
#include "support.h"

#include <QJsonDocument>
#include <QJsonValue>

using namespace clscope;

class OwnKernelTest : public QObject {
    Q_OBJECT
    Sandbox home;

    Run profile(const std::string& source, const std::string& arguments = "--local auto")
    {
        std::filesystem::remove(home / "r.json");
        saveFile(home / "k.cl", source);
        return Invocation(home, "kernel k.cl user.k --sizes 64KiB -o r.json " + arguments).results();
    }

private Q_SLOTS:
    void aPlainKernelNeedsNoSettingsHoweverItWasSaved()
    {
        std::filesystem::create_directory(home / "my kernels");
        saveFile(home / "my kernels/sum.h", "#pragma once\r\nfloat sum(float a, float b) { return a + b; }");
        saveFile(home / "my kernels/größe.cl",
                 "\xEF\xBB\xBF#include \"sum.h\"\r\n#include \"sum.h\" // caf\xE9 ü\r\nkernel void add(global float* "
                 "a, global float* b, global float* c, int n) {\r\n int i = get_global_id(0); if (i < n) c[i] = "
                 "sum(a[i], b[i]); }");
        const Invocation plain(home, "kernel \"my kernels/größe.cl\" user --sizes 4000 -o r.json -o r.trace -o r.png");
        QVERIFY2(plain.status == 0, plain.problems().c_str());
        QCOMPARE(curveIn(plain.results(), "user.add/256").points.at(0).work, 3 * 4000);
        QCOMPARE(curveIn(plain.results(), "user.add.timeline/pinned").points.at(0).work, 3 * 4000);
        VERIFY_CONTAINS(plain.results().plan.kernels.at(0).source, "float sum(");
        VERIFY_CONTAINS(plain.out, "Best at 3.91 KiB");
        const auto trace = QJsonDocument::fromJson(home.read("r.trace").c_str())["traceEvents"];
        QCOMPARE(trace[4]["name"].toString(), "read-back");
        QVERIFY(std::abs(trace[4]["ts"].toDouble() - trace[3]["ts"].toDouble() - trace[3]["dur"].toDouble()) < 1e-6);
    }

    void aSourceWithNoKernelIsRefused()
    {
        saveFile(home / "k.cl", "float twice(float x) { return 2 * x; }");
        for (const char* command : {"kernel k.cl", "kernel k.cl --list"}) {
            const Invocation refused(home, command);
            QCOMPARE(refused.status, 2);
            VERIFY_CONTAINS(refused.errors, "k.cl has no kernel.");
        }
    }

    void inputsAreRestoredAndCountedBothWays()
    {
        const auto run = profile("kernel void k(global float* a) { a[get_global_id(0)] *= 3; }");
        QCOMPARE(run.series.at(0).status, Status::Ok);
        QCOMPARE(run.series.at(0).points.at(0).work, 2 * 65536);
    }

    void aFastWrongConfigurationNeverWinsOverTheReference()
    {
        const auto run = profile("kernel void k(global float* a) { int i = get_global_id(0); if (MODE != 2 || i != "
                                 "777) a[i] *= MODE == 1 ? 3.00001f : 3; }",
                                 "--local auto -D MODE=0,1,2 --reference MODE=0");
        QCOMPARE(mapped(run.series, &Series::status), (std::vector{Status::Ok, Status::Ok, Status::Failed}));
        VERIFY_CONTAINS(run.series[2].reason, "a[777]");
        QVERIFY(!run.series[2].points.at(0).value);
    }

    void aWriteOutOfBoundsNamesItsArgument()
    {
        VERIFY_CONTAINS(profile("kernel void k(global int* in, global int* out) { out[get_global_id(0) + 1] = in[0]; }")
                            .series.at(0)
                            .reason,
                        "past the end of out");
    }

    void everyKindOfWritePastTheEndIsCaughtInEveryConfiguration()
    {
        for (const char* write :
             {"f[n] += 1.0f", "f[n] *= 2", "f[n] = 0", "u[n] |= 1", "u[n] &= 6", "atomic_max(u + n, 1)"}) {
            const auto run = profile(std::string("kernel void k(global float* f, global uint* u, int n) { "
                                                 "f[get_global_id(0)] += 1; if (get_global_id(0) == 0) ") +
                                         write + "; }",
                                     "--local 64");
            QCOMPARE(run.series.size(), 2U);
            for (const auto& series : run.series)
                VERIFY_CONTAINS(series.reason, write[0] == 'f' ? "past the end of f" : "past the end of u");
        }
    }

    void aConfigurationThatDoesNotBuildFailsAlone()
    {
        const auto run =
            profile("#if W == 3\n#error not three\n#endif\nkernel void k(global float* a) { a[get_global_id(0)] = 2; }",
                    "--local auto -D W=3,4");
        VERIFY_CONTAINS(run.series.at(0).reason, "not three");
        QCOMPARE(run.series.at(1).status, Status::Ok);
    }

    void aSlowKernelIsNotLaunchedAtASizeThatAWatchdogWouldEnd()
    {
        saveFile(home / "k.cl", "kernel void k(global const float* a, global float* b, int n) { float s = 0; for (int "
                                "j = 0; j < n; ++j) s += a[j]; b[get_global_id(0)] = s; }");
        const auto points =
            Invocation(home, "kernel k.cl user.k --local auto --sizes 4KiB,64MiB --longest-launch 0.3 -o r.json")
                .results()
                .series.at(0)
                .points;
        QCOMPARE(mapped(points, &Point::status), (std::vector{Status::Ok, Status::Skipped}));
        VERIFY_CONTAINS(points[1].reason, "--longest-launch");
    }

    void aDriverWithoutArgumentInformationIsNamedAndStillServes()
    {
        const auto tried = [&](const std::string& parameters, const std::string& options) {
            saveFile(home / "k.cl", "kernel void k(" + parameters +
                                        ") { if (get_global_id(0) < n) b[get_global_id(0)] = a[get_global_id(0)]; }");
            const Invocation run(home, "kernel k.cl user.k --local auto --sizes 4KiB -o r.json " + options,
                                 layered("arguments=untold"));
            return run.out + run.errors;
        };
        const std::string plain = "__global const float *a, global float* restrict b, unsigned n";
        VERIFY_CONTAINS(tried(plain, ""), "no argument information, so the arguments are as the source shows them");
        QCOMPARE(parseResults(home.read("r.json")).series.at(0).points.at(0).work, 8192);
        const auto hidden = "\n#if 1\n" + plain + "\n#endif\n";
        VERIFY_CONTAINS(tried(hidden, ""),
                        "no argument information, and the source does not show it plainly. Give the 3 parameters");
        VERIFY_CONTAINS(tried(hidden, "--declare \"" + plain + "\" --arg 2=n"), "Best at 4 KiB");
    }

    void aCrashALoopOrPrintingTouchesOnlyItsOwnPoint()
    {
        const auto run = profile(
            "kernel void k(global volatile int* a) { if (MODE == 0) a[1L << 44] = 1; while (MODE == 2 && a[0] >= 0); "
            "if (MODE == 3 && get_global_id(0) == 0) printf(\"{\\\"done\\\":{}}\\n\"); a[get_global_id(0)] += 1; }",
            "--local auto -D MODE=0,1,2,3 --timeout 8");
        VERIFY_CONTAINS(run.series.at(0).reason, "crashed");
        VERIFY_CONTAINS(run.series.at(2).reason, "hung");
        QVERIFY(run.series.at(1).points.at(0).seconds.size() >= 3);
        QVERIFY(run.series.at(3).points.at(0).seconds.size() >= 3);
    }

    void whatCannotRunIsNamed()
    {
        saveFile(home / "bad.h", "\nnonsense broken;\n");
        for (const auto& [source, message] : Environment{
                 {"\n\nkernel void k(global int* a) { a[0] = b; }", "k.cl:3:"},
                 {"#include \"bad.h\"\n;", "bad.h:2:"},
                 {"kernel void k(read_only image1d_buffer_t picture, global int* a) {}", "cannot supply picture"},
                 {"kernel void a() {} kernel void b() {}", "(option --name): a, b"},
                 {std::string("\xFF\xFEk\0", 4), "UTF-16"}}) {
            saveFile(home / "k.cl", source);
            const Invocation refused(home, "kernel k.cl");
            QCOMPARE(refused.status, 2);
            VERIFY_CONTAINS(refused.errors, message);
        }
    }

    void aSavedSetUpMovesWithItsFolderAndJoinsARun()
    {
        std::filesystem::create_directory(home / "old");
        saveFile(home / "old/in.bin", std::string(16, '\1'));
        saveFile(
            home / "old/k.cl",
            "kernel void k(global const uchar* in, global int* out) { if (in[15] == 1) out[get_global_id(0)] = 1; }");
        QCOMPARE(Invocation(home, "kernel old/k.cl user.k --local 8 --arg in=file:old/in.bin[16] --arg out=zero "
                                  "--sizes 1KiB --save old/k.json -o base.json")
                     .status,
                 0);
        std::filesystem::rename(home / "old", home / "new");
        const auto run = Invocation(home, "run transfer.host --kernel new/k.json --sizes 1KiB -o r.json").results();
        QCOMPARE(curveIn(run, "user.k/8").points.at(0).work, 1024); // a byte of `in` is too little to count
        QCOMPARE(curveIn(run, "transfer.host/memcpy").status, Status::Ok);
        VERIFY_CONTAINS(Invocation(home, "compare base.json r.json").out, "user.k/8");
    }

    void theExamplesAgreeInEveryConfiguration()
    {
        for (const auto& [example, options] : Environment{{"reduction", "user.reduction --local 48"},
                                                          {"stencil", "user.stencil --local 16x2..4"},
                                                          {"saxpy", "--local 64"}}) {
            const Invocation run(home, "kernel \"" SOURCE_DIR "/examples/kernels/" + example +
                                           ".json\" --sizes 100KiB -o r.json -o " + example + ".html " + options);
            QVERIFY2(run.status == 0, run.problems().c_str());
            QCOMPARE(std::ranges::count(run.results().series, Status::Ok, &Series::status),
                     std::ssize(run.results().series));
        }
        VERIFY_CONTAINS(home.read("saxpy.html"), "With 0.167 operations per byte");
        VERIFY_CONTAINS(home.read("saxpy.html"), "the memory's measured");
    }
};

REGISTER_TEST(OwnKernelTest)
#include "test_own_kernel.moc"
