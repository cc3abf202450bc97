// What is said of a user's kernel: the bytes that it moves, whether its output is right, and what it can be given.
#include "support.h"

#include <QImage>

using namespace clscope;

class KernelAnswersTest : public QObject {
    Q_OBJECT
    Sandbox home;
    std::string said;
    int status = 0;

    static constexpr double buffer = 64 * KiB;
    const std::string reverse = R"(
        kernel void k(global const float* in, global float* out) {
            local float tile[TILE];
            tile[get_local_id(0) % TILE] = in[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            out[get_global_id(0)] = tile[TILE - 1 - get_local_id(0) % TILE]; })";

    Run profile(const std::string& source, const std::string& arguments = "--local auto")
    {
        std::filesystem::remove(home / "r.json");
        saveFile(home / "k.cl", source);
        const Invocation run(home, "kernel k.cl user.k --name k --sizes 64KiB -o r.json " + arguments);
        said = run.out + run.errors;
        status = run.status;
        return home.read("r.json").empty() ? Run() : run.results();
    }

    /// 0 for a time with no rate.
    double bytesOf(const std::string& source, const std::string& arguments = "")
    {
        const auto series = profile(source, "--local auto " + arguments).series.at(0);
        return series.points.at(0).value.value() > 0 && series.unit == "GB/s" ? series.points[0].work : 0;
    }

    template <class Number>
    std::vector<Number> numbersIn(const std::string& name) const
    {
        const auto bytes = home.read(name);
        std::vector<Number> numbers(bytes.size() / sizeof(Number));
        std::memcpy(numbers.data(), bytes.data(), bytes.size());
        return numbers;
    }

    static std::vector<Status> statusesOf(const Run& run) { return mapped(run.series, &Series::status); }

private Q_SLOTS:
    void aRowForEachWorkItemFillsTheBuffersAndTheGuessesAreShown()
    {
        QCOMPARE(bytesOf(R"(kernel void k(global const float* in, global float* out, int rows, int cols) {
            int row = get_global_id(0); if (row >= rows) return;
            for (int c = 0; c < cols; ++c) out[row * cols + c] = 2 * in[row * cols + c]; })"),
                 2 * buffer);
        VERIFY_CONTAINS(said, "rows = h (128), cols = w (128)");
    }

    void bytesAreThoseThatTheKernelTouches_data()
    {
        QTest::addColumn<QString>("body");
        QTest::addColumn<double>("buffers");
        QTest::newRow("unused") << "c[i] = a[i];" << 2.0;
        QTest::newRow("through a pointer") << "*(c + i) = a[i] + b[i];" << 3.0;
        QTest::newRow("in place") << "c[i] += a[i];" << 3.0;
        QTest::newRow("coefficients") << "c[i] = a[i] * b[i % 9];" << 2.0;
        QTest::newRow("every other written") << "if (i % 2) c[i] = 1;" << 0.5;
        QTest::newRow("mostly unchanged") << "c[i] = fmin(c[i], i % 512 ? 1e30f : 0);" << 2.0;
        QTest::newRow("every other read") << "c[i] = a[i & ~1];" << 1.5;
        QTest::newRow("half read") << "c[i] = a[i / 2];" << 1.5;
        QTest::newRow("read for a condition") << "if (b[i] > 0) c[i] = a[i];" << 3.0;
        QTest::newRow("one element") << "c[0] = a[0];" << 0.0;
    }

    void bytesAreThoseThatTheKernelTouches()
    {
        QFETCH(QString, body);
        QFETCH(double, buffers);
        QCOMPARE(
            bytesOf("kernel void k(global float* a, global float* b, global float* c) { int i = get_global_id(0); " +
                    body.toStdString() + " }"),
            buffers * buffer);
        QCOMPARE(said.find("--traffic") != std::string::npos, buffers == 0);
    }

    void withoutAReferenceDisagreementCrownsNone()
    {
        const auto run = profile(reverse, "-D TILE=64 --local 64");
        QCOMPARE(curveIn(run, "user.k/64+tile=64").status, Status::Ok);
        QCOMPARE(status, 0);
        VERIFY_CONTAINS(said, "No winner");
        QVERIFY(said.find("Best at") == std::string::npos);
    }

    void aReferenceKernelOrConfigurationDecides()
    {
        const auto plain = "kernel void plain(global const float* x, global float* y) { y[get_global_id(0)] = "
                           "x[get_global_id(0) ^ 63]; }";
        for (const char* reference : {"plain", "64+TILE=64", "local=64"}) {
            QCOMPARE(
                statusesOf(profile(reverse + plain, std::string("-D TILE=64 --local 64,128 --reference ") + reference)),
                (std::vector{Status::Skipped, Status::Ok, Status::Failed}));
            VERIFY_CONTAINS(said, "Best at 64 KiB: \"work-group 64, TILE=64\"");
        }
        profile(reverse, "-D TILE=64 --local 64 --reference 65");
        QCOMPARE(status, 2);
    }

    void whatWasDumpedCanBeExpected()
    {
        profile(reverse, "-D TILE=64 --local TILE --dump good");
        QCOMPARE(numbersIn<float>("good/out.bin").at(0), numbersIn<float>("good/in.input.bin").at(63));
        QCOMPARE(statusesOf(profile(reverse, "-D TILE=32,64 --local TILE --expect out=good/out.bin")),
                 (std::vector{Status::Failed, Status::Ok}));
    }

    void conditionsPrune()
    {
        const auto run = profile("kernel void k(global float* a) { a[get_global_id(0)] = 2; }",
                                 "-D A=1,2,3 -D B=8,16 --local A*B --where \"A != 3 && local >= 16\"");
        QCOMPARE(mapped(run.series, &Series::variant), (Strings{"16+a=1+b=16", "16+a=2+b=8", "32+a=2+b=16"}));
    }

    void partialSumsAgreeButALostElementDoesNot()
    {
        const std::string sums = R"(kernel void k(global const float* in, global float* out, local float* part) {
            part[get_local_id(0)] = in[get_global_id(0)]; barrier(CLK_LOCAL_MEM_FENCE);
            if (get_local_id(0) == 0) { float s = 0; for (int j = SKIP; j < get_local_size(0); ++j) s += part[j]; out[get_group_id(0)] = s; } })";
        QCOMPARE(statusesOf(profile(sums, "-D SKIP=0,1 --local 32,128 --reference 32+SKIP=0")),
                 (std::vector{Status::Ok, Status::Ok, Status::Ok, Status::Skipped, Status::Failed, Status::Failed}));
    }

    void structuresAndVectorsArriveAsTyped()
    {
        profile(
            R"(typedef struct { float4 at; char tag; float speed[2]; } Body; struct Step { short times; float dt, drag; };
            kernel void k(global const Body* bodies, global float* out, struct Step step, int3 shift) {
                const int i = get_global_id(0);
                out[i] = i == 0 ? step.times * step.dt + step.drag : i == 1 ? shift.z : bodies[i].speed[1]; })",
            "--local auto --arg \"step={4, 0.25f, 10}\" --arg shift=(int3)(1,2,-3) --dump d");
        const auto out = numbersIn<float>("d/out.bin");
        QCOMPARE(out.size(), 2048U);
        QCOMPARE(out[0], 11);
        QCOMPARE(out[1], -3);
        QVERIFY(out.back() >= 0.5 && out.back() < 1);
    }

    void partialMaximaAreRightOnlyIfAllOfTheInputWentIntoThem()
    {
        const std::string greatest = R"(kernel void k(global const float* in, global float* out, local float* s) {
            const int l = get_local_id(0);
            s[l] = in[get_global_id(0)];
            barrier(CLK_LOCAL_MEM_FENCE);
            for (int i = 1; l == 0 && i < SEEN; ++i) s[0] = fmax(s[0], s[i]);
            if (l == 0) out[get_group_id(0)] = s[0]; })";
        const auto statuses = [&](const std::string& seen) {
            auto all = statusesOf(profile(replaced(greatest, "SEEN", seen), "--local 16..128 --reference 16"));
            return std::vector(all.begin() + 1, all.end());
        };
        QCOMPARE(statuses("get_local_size(0)"), std::vector(4, Status::Ok));
        VERIFY_CONTAINS(said, "out seems to hold a result for each work-group");
        QCOMPARE(statuses("16"), (std::vector{Status::Ok, Status::Failed, Status::Failed, Status::Failed}));
    }

    void asManyPartialSumsCutAnotherWayAgree()
    {
        const std::string total = R"(kernel void k(global const float* in, global float* out, int n) {
            float sum = 0;
            for (int at = get_group_id(0) * G; at < n; at += 8 * G)
                for (int i = 0; i < G; ++i) sum += in[at + INDEX];
            if (get_local_id(0) == 0) out[get_group_id(0)] = sum; })";
        const std::string options = "-D G=16,32 --local G --global 8*G --reference 16";
        QCOMPARE(statusesOf(profile(replaced(total, "INDEX", "i"), options)), std::vector(2, Status::Ok));
        QCOMPARE(statusesOf(profile(replaced(total, "INDEX", "i % 16"), options)),
                 (std::vector{Status::Ok, Status::Failed}));
    }

    void aMaximumOfPartOfTheInputIsWrongHoweverClose()
    {
        const auto run =
            profile(R"(kernel void k(global const float* in, global float* out, int n) {
            float most = 0;
            for (int i = get_global_id(0); i < n / PART; ++i) most = most > in[i] ? most : in[i];
            out[get_global_id(0)] = most; })",
                    "-D PART=1,16 --global 1 --local auto --reference PART=1 --arg in=random[64*n] --arg n=64*n");
        QCOMPARE(statusesOf(run), (std::vector{Status::Ok, Status::Failed}));
    }

    void aSizeThatCannotHoldTheLaunchIsSkipped()
    {
        profile("kernel void k(global float* a, int width, int height) { a[get_global_id(1) * width + "
                "get_global_id(0)] = 1; }",
                "--local auto --arg width=1024 --arg height=256");
        VERIFY_CONTAINS(said, "Try a size of 1MiB (option --sizes)");
        const auto run = profile("kernel void k(global float* a, int n) { for (int i = 0; i < 1024; ++i) "
                                 "a[get_global_id(0) * 1024 + i] = n; }",
                                 "--global n/1024 --local 16,32");
        QCOMPARE(statusesOf(run), (std::vector{Status::Ok, Status::Ok, Status::Skipped}));
    }

    void buffersThatAllHaveCountsMakeOneSize()
    {
        saveFile(home / "k.cl", "kernel void k(global float* a) { a[get_global_id(0)] = 1; }");
        const Invocation run(home, "kernel k.cl user.k --local auto --global 3000 --arg a=zero[3000] -o r.json");
        QCOMPARE(mapped(run.results().series.at(0).points, &Point::x), std::vector<X>{12000});
    }

    void aResultForEachRowIsCheckedOneByOne_data()
    {
        QTest::addColumn<QString>("global");
        QTest::newRow("by the size") << "n";
        QTest::newRow("as a number") << "16384";
    }

    void aResultForEachRowIsCheckedOneByOne()
    {
        QFETCH(const QString, global);
        const auto run = profile(R"(kernel void k(global const float* in, global float* out) {
            const int row = get_group_id(0);
            float sum = 0;
            for (int i = 0; i < 4; ++i) sum += in[row * 4 + i];
            out[BUG == 1 ? get_num_groups(0) - 1 - row : row] = BUG == 2 && row == 5 ? 1.002f * sum : sum; })",
                                 "-D BUG=0,1,2 -D G=4 --local G --reference BUG=0 --global " + global.toStdString());
        QCOMPARE(statusesOf(run), (std::vector{Status::Ok, Status::Failed, Status::Failed}));
    }

    void aSmallCountLeavesRoomForSeveralElementsEach()
    {
        saveFile(home / "k.cl", "kernel void k(global float* out, int count) { int i = get_global_id(0); if (i < "
                                "count) out[2 * i + 1] = 3; }");
        QCOMPARE(Invocation(home, "kernel k.cl user.k --local 64 --arg count=1000").status, 0);
    }

    void sidesThatAreGivenShapeTheProblem()
    {
        const std::string twice = R"(kernel void k(global const float* in, global float* out, int width, int height) {
            const int i = get_global_id(1) * width + get_global_id(0);
            out[i] = 2 * in[i]; })";
        QCOMPARE(bytesOf(twice, "--arg width=512"), 2 * buffer);
        VERIFY_CONTAINS(said, "w (512) × h (32)");
        const auto points =
            Invocation(home, "kernel k.cl user.k --local auto --arg width=1000 --arg height=70 -o r.json")
                .results()
                .series.at(0)
                .points;
        QCOMPARE(mapped(points, &Point::work), Samples{2 * 4 * 1000 * 70});
    }

    void aProductOfAMatrixAndAVectorGetsAWorkItemForEachRow()
    {
        profile(
            R"(kernel void k(const int kSizeM, const int kSizeN, global const float* a, global const float* x, global float* y) {
            float sum = 0;
            for (int j = 0; j < kSizeN / 2; ++j) sum += a[get_global_id(0) + j * kSizeM] * x[j];
            y[get_global_id(0)] = sum; })",
            "--local 32 --arg kSizeM=256 --arg kSizeN=64");
        QCOMPARE(status, 0);
        VERIFY_CONTAINS(said, "The global size is w (256)");
    }

    void aCountThatIsGivenLetsAnyWorkGroupRun()
    {
        const auto run =
            profile("kernel void k(global float* x, int count) { int i = get_global_id(0); if (i < count) x[i] += 1; }",
                    "--arg count=1001 --local 64");
        QCOMPARE(statusesOf(run), std::vector(2, Status::Ok));
    }

    void aClampThatChangesNothingGetsWiderNumbers()
    {
        const auto run = profile(
            "kernel void k(global float* x) { x[get_global_id(0)] = fmax(x[get_global_id(0)], 0.f); }", "--local 64");
        QCOMPARE(statusesOf(run), std::vector(2, Status::Ok));
        VERIFY_CONTAINS(said, "drawn from -512 to 512");
    }

    void vectorStoresAndSizesAsPeopleWriteThem()
    {
        QCOMPARE(bytesOf("kernel void k(global const float* a, global float* b) { vstore4(vload4(get_global_id(0), a), "
                         "get_global_id(0), b); }",
                         "--traffic 128KiB"),
                 2 * buffer);
        VERIFY_CONTAINS(said, "--global n/4");
        profile("kernel void k(global float* a) { a[get_global_id(1) * 64 + get_global_id(0)] = 1; }",
                "--global 64x32 --local 8x8");
        VERIFY_CONTAINS(said, "The global size is 64 × 32");
    }

    void whenNothingWorksTheGuessesAreShown()
    {
        profile("kernel void k(global float* a, int count) { a[T * get_group_id(0) + get_local_id(0) + count] = 1; }",
                "-D T=16 --local 32");
        QCOMPARE(status, 1);
        VERIFY_CONTAINS(said, "Guessed, for you to change (option --arg): a = random[n], count = n");
    }

    void ofManyHeavyConfigurationsTheSlowStopEarlyAndTheWrongAreStillCaught()
    {
        // Only V=7 is quick, and V=3 writes past the end.
        saveFile(home / "k.cl", R"(kernel void k(global const float* in, global float* out) {
            const size_t i = get_global_id(0);
            float y = 0;
            for (int step = 0; step < (V == 7 ? 30 : 600); ++step) y = y / 2 + in[i];
            out[i + (V == 3)] = y; })");
        const Invocation run(home, "kernel k.cl user.k -D V=1,2,3,4,5,6,7 --local 8..128 -o r.json");
        const auto results = run.results();
        for (const auto& series : results.series) {
            QCOMPARE(series.status == Status::Failed, series.variant.ends_with("v=3"));
            QVERIFY(!series.variant.ends_with("v=7") || !hasNote(series.notes, note::eliminated));
        }
        VERIFY_CONTAINS(run.out, "of 42 configurations stopped at a small size");
        const auto verdict = run.out.substr(run.out.find("Best at"));
        VERIFY_CONTAINS(verdict.substr(0, verdict.find('\n')), "V=7");
    }

    void anImageIsGeneratedOrComesFromAPicture()
    {
        const std::string mirror =
            R"(kernel void k(read_only image2d_t from, write_only image2d_t to, sampler_t edges) {
            const int2 at = (int2)(get_global_id(0), get_global_id(1));
            write_imagef(to, at, read_imagef(from, edges, (int2)(get_image_width(from) - 1 - at.x, at.y))); })";
        QCOMPARE(bytesOf(mirror), 2 * buffer);
        QImage picture(30, 20, QImage::Format_RGB32);
        picture.fill(Qt::blue);
        picture.setPixelColor(2, 3, QColor(200, 100, 7));
        QVERIFY(picture.save((home / "photo.png").c_str()));
        profile(mirror, "--local auto --arg from=file:photo.png --dump d");
        QCOMPARE(QImage((home / "d/to.png").c_str()).convertToFormat(QImage::Format_RGB32),
                 picture.mirrored(true, false));
        saveFile(home / "photo.png", home.read("photo.png").substr(0, 40));
        profile(mirror, "--local auto --arg from=file:photo.png");
        VERIFY_CONTAINS(said, "photo.png is not a whole PNG");
    }
};

REGISTER_TEST(KernelAnswersTest)
#include "test_kernel_answers.moc"
