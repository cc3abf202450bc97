// From a kernel to the configuration to use: guesses that are checked, macros that are swept, searches and edits.
#include "support.h"

using namespace clscope;

class TuningTest : public QObject {
    Q_OBJECT
    Sandbox home;
    std::string said;
    int status = 0;

    const std::string stepped = R"(#define STEPS 400 // of the filter
        #define UNUSED_HERE 3
        kernel void k(global const float* in, global float* out) {
            float y = 0;
            for (int i = 0; i < STEPS; ++i) y = y / 2 + in[get_global_id(0)];
            out[get_global_id(0)] = y; })";

    Run profile(const std::string& source, const std::string& arguments)
    {
        std::filesystem::remove(home / "r.json");
        saveFile(home / "k.cl", source);
        const Invocation run(home, "kernel k.cl -o r.json " + arguments);
        said = run.out + run.errors;
        status = run.status;
        return home.read("r.json").empty() ? Run() : run.results();
    }

private Q_SLOTS:
    void aMacroOfTheSourceIsSweptAndTheJobRunsTheWinner()
    {
        const auto run = profile(stepped, "user --sizes 256KiB --local 64 -D STEPS=2000,40 -D OTHER=1");
        QVERIFY(typicalSeconds(curveIn(run, "user.k/64+steps=2000+other=1").points.at(0)) >
                3 * *typicalSeconds(curveIn(run, "user.k/64+steps=40+other=1").points.at(0)));
        VERIFY_CONTAINS(run.series.back().points.at(0).notes.at(0).text, "STEPS=40 ");
        const auto advice = said.substr(said.find("Recommended for k"));
        VERIFY_CONTAINS(advice, "#define STEPS 40\n");
        VERIFY_CONTAINS(advice, "options = \"-DOTHER=1\"");
        QVERIFY(said.find("Best at") < said.find("(user.k)"));
    }

    void macrosAreOfferedAndOneThatNothingUsesIsNamed()
    {
        profile(stepped, "--list");
        VERIFY_CONTAINS(said, "-D can sweep: STEPS=400.");
        profile(stepped, "user.k --sizes 4KiB --local auto -D STEP_S=1,2");
        VERIFY_CONTAINS(said, "Nothing uses STEP_S");
    }

    void aWorkSizeIsRoundedOnlyAsTheUserSays()
    {
        const std::string guarded = "kernel void k(global float* a, int n) { for (int i = 3 * get_global_id(0); i < n "
                                    "&& i < 3 * get_global_id(0) + 3; ++i) a[i] = 2; }";
        profile(guarded, "user.k --sizes 4KiB --local auto --global n/3");
        VERIFY_CONTAINS(said, "ceil(");
        const auto run = profile(guarded, "user.k --sizes 4KiB --local auto --global ceil(n/3)");
        QCOMPARE(run.series.at(0).points.at(0).work, 4096);
    }

    void aWrongGuessIsMended_data()
    {
        QTest::addColumn<QString>("source");
        QTest::addColumn<double>("buffers");
        QTest::newRow("a border is no width")
            << R"(kernel void k(global const float* in, global float* out, int edge, int w, int h) {
            int x = get_global_id(0), y = get_global_id(1);
            if (x >= edge && y >= edge && x < w - edge && y < h - edge) out[y * w + x] = in[y * w + x - 1] + in[y * w + x + 1]; })"
            << 2.0;
        QTest::newRow("a radius is no width")
            << R"(kernel void k(global const float* in, global float* out, int reach, int across) {
            int x = get_global_id(0), y = get_global_id(1); float s = 0;
            for (int i = -reach; i <= reach; ++i) s += in[y * across + clamp(x + i, 0, across - 1)];
            out[y * across + x] = s; })"
            << 2.0;
        QTest::newRow("two elements for each work-item")
            << R"(kernel void k(global const float* in, global float* out) {
            int i = 2 * get_global_id(0); out[i] = in[i + 1]; out[i + 1] = in[i]; })"
            << 2.0;
        QTest::newRow("a loop over all in each work-group")
            << R"(kernel void k(global const float* in, global float* out, int n) {
            float s = 0; for (int i = get_local_id(0); i < n; i += get_local_size(0)) s += in[i];
            out[get_local_id(0)] = s; })"
            << 1.0;
    }

    void aWrongGuessIsMended()
    {
        QFETCH(const QString, source);
        QFETCH(const double, buffers);
        const auto run = profile(source.toStdString(), "user.k --sizes 1MiB --local 64");
        QVERIFY2(status == 0 && said.find("Do not trust") == std::string::npos, said.c_str());
        VERIFY_NEAR(run.series.at(1).points.at(0).work, buffers * MiB);
    }

    void aGuessThatCannotBeMendedIsFlaggedBesideTheFigure()
    {
        profile("kernel void k(global const float* in, global float* out, int n) { int i = get_global_id(0); if (i < n "
                "/ 5) out[i] = in[i]; }",
                "user.k --sizes 1MiB --local 64");
        const auto answer = said.substr(said.find("Best at"));
        VERIFY_CONTAINS(answer.substr(0, answer.find("\n\n")), "Do not trust");
        QVERIFY(said.find("Recommended") == std::string::npos);
    }

    void theLastSurvivorIsNoWinner()
    {
        profile("kernel void k(global float* a) { a[get_global_id(0) + V] = 1; }",
                "user.k --sizes 4KiB --local auto -D V=0,1,2,3");
        VERIFY_CONTAINS(said, "No winner: only");
        QVERIFY(said.find("Recommended") == std::string::npos);
    }

    void aSpaceOfThousandsIsSearchedWithinItsBudget()
    {
        const std::string values = "=0,1,2,3,4,5,6,7,8,9 ";
        const auto run = profile(stepped, "user --sizes 64KiB --budget 12s --local 16..128 -D STEPS=400,40 -D A" +
                                              values + "-D B" + values + "-D C" + values);
        QVERIFY2(status == 0, said.c_str());
        VERIFY_CONTAINS(said, " of 10000 configurations, and stopped because its time ran out");
        QVERIFY(run.plan.kernels.at(0).chosen.size() > 2);
        QCOMPARE(run.catalogue.at(0).variants.size(), run.plan.kernels[0].chosen.size());
        QCOMPARE(Invocation(home, "report r.json -o r.html").status, 0);
    }

    void anEditIsAnsweredFirstAndTheDeviceIsMeasuredOnce()
    {
        const auto isBorrowed = [](const Run& run) { return hasNote(run.series.back().notes, note::borrowed); };
        QVERIFY(!isBorrowed(profile(replaced(stepped, "400", "2000"), "--sizes 256KiB --local 64")));
        VERIFY_CONTAINS(said, "It takes ");
        QVERIFY(said.find("(memory.") == std::string::npos);

        QVERIFY(isBorrowed(profile(replaced(stepped, "400", "40"), "--sizes 256KiB --local 64")));
        VERIFY_CONTAINS(said.substr(0, said.find("Best at")), "× as fast.");
        VERIFY_CONTAINS(said, "the same to the last bit");
        VERIFY_CONTAINS(said, "% of the memory's measured");
        profile(replaced(stepped, "400", "2"), "--sizes 256KiB --local 64");
        VERIFY_CONTAINS(said.substr(0, said.find("Best at")), "OUTPUT HAS CHANGED");
    }
};

REGISTER_TEST(TuningTest)
#include "test_tuning.moc"
