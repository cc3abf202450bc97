// Whole programs on PoCL, slow and fixed. How much each fix saves is for the benchmarks.
#include "trace/tracing.h"

#include "trace/read/reader.h"
#include "trace/views/profile.h"

using namespace clscope;
using namespace std::string_literals;

class ExamplesTest : public QObject {
    Q_OBJECT

    Sandbox home;

private Q_SLOTS:
    void theSlowFormShowsItsHabitAndTheFixedDoesNot_data()
    {
        QTest::addColumn<int>("count");
        QTest::addColumn<bool>("needsALink");
        const auto examples = QDir(SOURCE_DIR "/examples/trace").entryList({"*.cpp"});
        const std::map<QString, int> counts{
            {"build-time", 11},      {"unused-build", 4},      {"small-transfers", 15360},   {"repeated-upload", 199},
            {"buffer-churn", 40},    {"kernel-churn", 199999}, {"finish-per-launch", 10000}, {"idle-device", 60},
            {"tiny-kernels", 40960}, {"paged-transfers", 150}, {"no-overlap", 301},          {"round-trip", 99}};
        for (auto name : examples) {
            name = name.chopped(4).replace('_', '-');
            QTest::newRow(qPrintable(name)) << counts.at(name) << (name == "paged-transfers" || name == "no-overlap");
        }
    }

    void theSlowFormShowsItsHabitAndTheFixedDoesNot()
    {
        QFETCH(int, count);
        QFETCH(bool, needsALink);
        const std::string code = QTest::currentDataTag();
        const auto program = replaced(code, "-", "_");
        auto device = needsALink ? layered("device=discrete") : Environment();
        device["EXAMPLE_SMALL"] = "1";
        const auto summary = "t.cltrace"s + (code == "tiny-kernels" ? " --measure" : "");
        const auto fixed = traced(home, program + " fixed", device); // which also fills PoCL's cache
        QCOMPARE(TraceSummary(home, summary).finding(code.c_str()), QJsonObject());
        VERIFY_CONTAINS(fixed.out, "checksum");
        QCOMPARE(traced(home, program, device).out, fixed.out);
        const TraceSummary slow(home, summary);
        // On a busy machine, a change of design may save too little to be listed.
        const auto profile = trace::profileOf("t.cltrace", trace::readTrace(home / "t.cltrace"));
        const auto* slight = findBy(profile.slight, &trace::Finding::code, code);
        const auto listed = slow.finding(code.c_str());
        QCOMPARE(listed.isEmpty() && slight ? static_cast<int>(slight->count) : listed["count"].toInt(), count);
    }

    void followingTheAdviceKeepsAGeneratedProgramsOutput()
    {
        int followed = 0;
        for (const std::string seed : {"2", "5", "11"}) {
            const auto before = words(traced(home, "generated " + seed).out);
            const TraceSummary summary(home);
            Strings fixes;
            for (const char* list : {"findings", "minor_findings"})
                for (const auto& finding : summary.json[list].toArray())
                    fixes.push_back(finding.toObject()["code"].toString().toStdString() + "@" +
                                    split(finding.toObject()["where"].toString().toStdString(), ':').back());
            const auto after = words(Shell(home, "generated " + seed + " " + join(fixes, ",")).out);
            QCOMPARE(after.at(1), before.at(1));
            followed += std::stoi(after.at(2));
        }
        QVERIFY(followed >= 5);
    }

    void aSavingIsUnknownUntilMeasuredAndThenComesFromTheHistory()
    {
        const Sandbox fresh;
        VERIFY_CONTAINS(traced(fresh, "small_transfers").errors, "clscope summary t.cltrace --measure");
        QVERIFY(TraceSummary(fresh).finding("small-transfers")["saving_seconds"].isNull());
        const auto measured = TraceSummary(fresh, "t.cltrace --measure").finding("small-transfers");
        QVERIFY(measured["saving_seconds"].toDouble() > 0);
        QVERIFY(measured["where"].toString().startsWith("small_transfers.cpp:"));
        QCOMPARE(TraceSummary(fresh).finding("small-transfers"), measured);
    }

    void reportsHoldFindingsAndATimelineAndTwoTracesCompare()
    {
        const Shell beforehand(
            home, "clscope trace -o a.cltrace -- small_transfers; clscope trace -o b.cltrace -- small_transfers fixed");
        QCOMPARE(Invocation(home, "report a.cltrace -o a.html -o a.pdf -o a.md -o a.csv").status, 0);
        VERIFY_CONTAINS(home.read("a.html"), "<img alt=\"Timeline\"");
        VERIFY_CONTAINS(home.read("a.md"), "15,360 uploads");
        VERIFY_CONTAINS(home.read("a.csv"), "\nfinding,small-transfers,15360,");
        VERIFY_CONTAINS(Shell(home, "pdftotext a.pdf -").out, "main thread");
        const Invocation compared(home, "compare a.cltrace b.cltrace");
        QCOMPARE(compared.status, 0);
        VERIFY_CONTAINS(compared.out, "gone");
        VERIFY_CONTAINS(Invocation(home, "advise a.cltrace").errors, "is a trace");
    }
};

REGISTER_TEST(ExamplesTest)
#include "test_examples.moc"
