// Findings on real programs on PoCL. How much each saves is for the benchmark.
#include "trace/tracing.h"

#include <set>

using namespace clscope;

class FindingsTest : public QObject {
    Q_OBJECT

    Sandbox home;

    /// Whether it is worth acting on depends on the machine's speed, so minor ones count too.
    static QJsonObject habit(const TraceSummary& summary, const QString& code)
    {
        const auto finding = summary.entry("findings", {{"code", code}});
        return finding.isEmpty() ? summary.entry("minor_findings", {{"code", code}}) : finding;
    }

private Q_SLOTS:
    void theSlowFormShowsItsHabitAndTheFixedDoesNot_data()
    {
        QTest::addColumn<int>("count");
        QTest::newRow("build-time") << 11;
        QTest::newRow("unused-build") << 4;
        QTest::newRow("small-transfers") << 15360;
        QTest::newRow("repeated-upload") << 199;
        QTest::newRow("buffer-churn") << 40;
        QTest::newRow("kernel-churn") << 199999;
    }

    void theSlowFormShowsItsHabitAndTheFixedDoesNot()
    {
        QFETCH(int, count);
        const std::string code = QTest::currentDataTag();
        const auto program = replaced(code, "-", "_");
        const Shell beforehand(home, program); // fills PoCL's cache
        const auto fixed = traced(home, program + " fixed");
        QCOMPARE(habit(TraceSummary(home), code.c_str()), QJsonObject());
        QCOMPARE(traced(home, program).out, fixed.out);
        const TraceSummary summary(home);
        QVERIFY2(!summary.entry("findings", {{"code", code.c_str()}, {"count", count}}).isEmpty(),
                 summary.text.c_str());
    }

    void aSavingIsUnknownUntilMeasuredAndThenComesFromTheHistory()
    {
        const Sandbox fresh;
        VERIFY_CONTAINS(traced(fresh, "small_transfers").errors, "clscope summary t.cltrace --measure");
        QVERIFY(habit(TraceSummary(fresh), "small-transfers")["saving_seconds"].isNull());
        const auto measured = habit(TraceSummary(fresh, "t.cltrace --measure"), "small-transfers");
        QVERIFY(measured["saving_seconds"].toDouble() > 0);
        QVERIFY(measured["where"].toString().startsWith("small_transfers.cpp:"));
        QCOMPARE(habit(TraceSummary(fresh), "small-transfers"), measured);
    }

    void uploadsThatOnlyLookAlikeAreNoFinding()
    {
        traced(home, "scenes look-alikes");
        QCOMPARE(TraceSummary(home).calls("clEnqueueWriteBuffer"), 40);
        QCOMPARE(habit(TraceSummary(home), "repeated-upload"), QJsonObject());
    }

    void repeatsAreFoundInPartsAndImagesAndOnlyWhileTheDataStandsStill()
    {
        traced(home, "scenes repeats");
        const TraceSummary summary(home);
        std::multiset<int> counts;
        for (const char* list : {"findings", "minor_findings"})
            for (const auto& finding : summary.json[list].toArray())
                if (finding.toObject()["code"] == "repeated-upload")
                    counts.insert(finding.toObject()["count"].toInt());
        QCOMPARE(counts, (std::multiset{16, 49, 98}));
    }

    void pollingUntilTheEndIsAWait()
    {
        const auto isSeen = [&](const char* scene) {
            traced(home, scene);
            const TraceSummary summary(home);
            const QJsonObject waits{{"code", "finish-per-launch"}};
            return !summary.entry("findings", waits).isEmpty() || !summary.entry("minor_findings", waits).isEmpty();
        };
        QVERIFY(isSeen("scenes polls"));
        QVERIFY(!isSeen("scenes polls 2"));
    }

    void probingIsNoFailure()
    {
        traced(home, "scenes probes");
        const TraceSummary summary(home);
        QCOMPARE(summary.calls("clEnqueueNDRangeKernel"), 4);
        QVERIFY2(!contains(summary.codes(), "failed-call"), summary.text.c_str());
        VERIFY_CONTAINS(traced(home, "scenes fails-in-a-loop").errors, "CL_INVALID_WORK_GROUP_SIZE");
    }

    void aLeakedSubBufferKeepsItsParent()
    {
        const auto errors = traced(home, "scenes leaked-parts").errors;
        VERIFY_CONTAINS(errors, "pile up all through the run, to 63 MiB");
        VERIFY_CONTAINS(errors, "64 MiB of device memory");
    }

    void aHelperIsToldByItsCallers()
    {
        VERIFY_CONTAINS(traced(home, "scenes leaks").errors, "is reached from scenes.cpp:");
    }

    void whatPilesUpIsNamed()
    {
        const auto errors = traced(home, "scenes leaks").errors;
        VERIFY_CONTAINS(errors, "200 events from scenes.cpp");
        VERIFY_CONTAINS(errors, "199 buffers made at scenes.cpp");
    }

    void aFailedBuildWithNoKernelAfterItIsAFallback()
    {
        VERIFY_CONTAINS(traced(home, "scenes bad-build").errors, "may have fallen back to the CPU");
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

REGISTER_TEST(FindingsTest)
#include "test_findings.moc"
