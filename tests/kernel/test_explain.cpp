// Causes, bounds and reports of clscope explain.
#include "kernel/explained.h"

using namespace clscope;

class ExplainTest : public QObject {
    Q_OBJECT
    Sandbox home;

    Explained pair(const std::string& name, const std::string& form) const
    {
        const auto file = SOURCE_DIR "/tests/benchmarks/pairs/" + name + ".cl";
        const auto launch = split(split(readFile(file, MiB), '\n').at(form == "slow" ? 1 : 2), ':').at(1);
        return {home,
                file + " --for nvidia --arg n=n --arg w=4096 --name " + form + replaced(launch, "w,w", "4096,4096"), 0};
    }

private Q_SLOTS:
    void theCauseComesFirstAndTheFixedFormIsNotBlamed_data()
    {
        QTest::addColumn<QString>("cause");
        for (const auto& [name, cause] : {std::pair{"transpose", "uncoalesced"},
                                          {"unpadded_tile", "bank-conflicts"},
                                          {"one_busy_lane", "divergence"},
                                          {"few_counters", "atomic-contention"},
                                          {"literals", "double-precision"},
                                          {"squares", "slow-math"},
                                          {"accumulator", "repeated-loads"},
                                          {"rolled_table", "private-memory"},
                                          {"tiny_groups", "low-occupancy"}})
            QTest::newRow(name) << cause;
    }

    void theCauseComesFirstAndTheFixedFormIsNotBlamed()
    {
        QFETCH(QString, cause);
        const auto slow = pair(QTest::currentDataTag(), "slow");
        QVERIFY2(slow.json["findings"][0]["code"] == cause, (slow.run.errors + slow.list("findings")).c_str());
        QVERIFY(slow.json["findings"][0]["speedup"].toDouble() > 1.3);
        const auto fixed = pair(QTest::currentDataTag(), "fixed");
        QCOMPARE(slow.list("errors") + fixed.list("errors"), "");
        QVERIFY2(fixed.list("findings").find(cause.toStdString()) == std::string::npos, fixed.list("findings").c_str());
    }

    void aCauseThatDoesNotMoveTheBoundIsMinor()
    {
        const Explained records(home, "float sum = 0; for (int j = 0; j < 8; ++j) sum += in[8 * i + j]; out[i] = sum;",
                                "--for nvidia --sizes 256MiB --global n/8 --local 256");
        QCOMPARE(records.access("in", "load")["sectors_per_request"], 32);
        QCOMPARE(records.list("findings"), "");
        QCOMPARE(records.list("minor_findings"), "uncoalesced 2");
        QCOMPARE(records.text("bound"), "memory");
        VERIFY_CONTAINS(records.text("verdict"), "little to gain");
    }

    void resultsThatAreDoublesAreNotToldToBeFloats()
    {
        const Explained one(home, "out[i] = log(in[i]) + exp(in[i]) + sin(in[i]) + pow(in[i], 1.3);", "--for nvidia",
                            "global const double* in, global double* out");
        QCOMPARE(one.list("findings"), "");
        VERIFY_CONTAINS(one.list("minor_findings"), "double-precision 2");
    }

    void withoutRatesCausesAreRankedAndHaveNoSpeedup()
    {
        const Explained one(home, "out[32 * i] = in[i];", "--for amd --global n/32");
        QCOMPARE(one.list("findings"), "uncoalesced 2");
        QVERIFY(one.json["findings"][0]["speedup"].isNull());
        VERIFY_CONTAINS(Invocation(home, "explain k.cl --for amd --global n/32").out, "untried");
        QCOMPARE(Invocation(home, "explain k.cl --for arm").status, 2);
    }

    void olderResultsLendTheRatesThatTheyHave()
    {
        auto run = parseResults(readFile(SOURCE_DIR "/resources/example-gpu.json", GiB));
        std::erase_if(run.series, [](const Series& one) { return one.experiment == "memory.scatter"; });
        saveFile(home / "old.json", resultsText(run));
        const Explained one(home, "out[32 * i] = in[i];", "--with old.json --global n/32");
        QCOMPARE(one.list("findings"), "uncoalesced 2");
        QVERIFY(one.json["findings"][0]["speedup"].toDouble() > 2);
        VERIFY_CONTAINS(one.run.out, "The results lack memory.scatter");
    }

    void onACpuItIsTimedAndToldByVectorsAndCacheLines()
    {
        const Explained one(home, "float x = in[i];\nwhile (x < 300) x = x * 1.001f + 0.01f;\nout[i] = x;",
                            "--sizes 32KiB --local 64");
        QVERIFY2(one.json["measured"] == true, one.run.problems().c_str());
        QCOMPARE(one.json["lanes"], 1);
        QCOMPARE(one.json["resources"]["vectorised"], false);
        VERIFY_CONTAINS(one.list("findings"), "not-vectorised 3");
        QCOMPARE(one.access("in", "load")["cache_lines_per_item"], 0.06);
        QVERIFY(one.json["roofline"]["intensity"].toDouble() > 100);
    }

    void reportsCarryTheSourceAndNameIncludedFiles()
    {
        saveFile(home / "helper.h", "\nfloat fetch(global const float* in, int i) { return in[i << 5]; } // <b>\n");
        saveFile(home / "main.cl", "\xEF\xBB\xBF#include \"helper.h\"\r\nkernel void k(global const float* in, global "
                                   "float* out)\r\n{ out[get_global_id(0)] = fetch(in, get_global_id(0)); }\r\n");
        const Explained one(home, "main.cl --for nvidia --global n/32 -o r.html -o r.pdf -o r.json", 0);
        QCOMPARE(one.list("findings"), "uncoalesced 2");
        QCOMPARE(one.json["findings"][0]["file"], "helper.h");
        QCOMPARE(one.access("out", "store")["line"], 3);
        QCOMPARE(home.read("r.json"), one.run.out);
        VERIFY_CONTAINS(home.read("r.html"), "in[i &lt;&lt; 5]; } // &lt;b&gt;");
        VERIFY_CONTAINS(Shell(home, "pdftotext r.pdf -").out, "32 sectors");
    }
};

REGISTER_TEST(ExplainTest)
#include "test_explain.moc"
