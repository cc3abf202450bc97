// Waits and transfers that are needless, and ones that only look so, in real programs on PoCL.
#include "trace/tracing.h"

#include "trace/flow/data_flow.h"
#include "trace/read/reader.h"

#include <set>

using namespace clscope;
using namespace std::string_literals;

class TracedLoopsTest : public QObject {
    Q_OBJECT

    Sandbox home;

private Q_SLOTS:
    void onlyATrueHabitIsFound_data()
    {
        QTest::addColumn<QString>("expected");
        for (const char* scene : {"awaited-read",
                                  "clone",
                                  "relay",
                                  "relay-into-a-map",
                                  "relay-by-an-event",
                                  "image-of-a-buffer",
                                  "part-of-a-buffer",
                                  "system-svm",
                                  "four-back",
                                  "two-queues",
                                  "turns-with-a-variable",
                                  "turns-with-an-array",
                                  "turns-with-a-static",
                                  "poked",
                                  "const-cast-away",
                                  "const-cast-from-an-alias",
                                  "const-cast-in-a-function",
                                  "const-cast-through-a-number",
                                  "const-lost-in-a-union",
                                  "restored-without-waits",
                                  "const-discarded",
                                  "two-contexts",
                                  "printing",
                                  "printing-through-a-macro",
                                  "printing-in-a-made-kernel",
                                  "table-that-is-given-up",
                                  "table-that-is-given-up-second",
                                  "table-behind-an-event",
                                  "image-with-new-rows",
                                  "flag-in-a-rectangle",
                                  "table-that-an-option-writes",
                                  "padded-image-that-changes",
                                  "rectangle-that-changes",
                                  "rectangle-that-moves",
                                  "status-checked"})
            QTest::newRow(scene) << "";
        QTest::newRow("round-trip") << "round-trip 39";
        QTest::newRow("round-trip-with-waits") << "round-trip 39";
        QTest::newRow("round-trip-without-waits") << "round-trip 39";
        QTest::newRow("round-trip-to-the-other-half") << "round-trip 40";
        QTest::newRow("const-beside-a-cast") << "repeated-upload 39";
        QTest::newRow("const-table") << "repeated-upload 39";
        QTest::newRow("table-after-an-event") << "repeated-upload 39";
        QTest::newRow("mapped-table") << "repeated-upload 39";
        QTest::newRow("copied-table") << "repeated-upload 39";
        QTest::newRow("copied-image") << "repeated-upload 39";
        QTest::newRow("image-in-other-shapes") << "repeated-upload 36";
        for (const char* scene :
             {"table-that-is-only-read", "table-that-is-migrated", "table-beside-one-that-is-given-up",
              "table-in-buffers-of-a-pool", "table-that-is-looked-at", "table-beside-an-idle-event",
              "table-with-a-rectangle-looked-at", "rectangle", "padded-image"})
            QTest::newRow(scene) << "repeated-upload 39";
        for (const char* scene : {"beside-an-unused-macro", "waited-by-a-marker"})
            QTest::newRow(scene) << "finish-per-launch 40";
        QTest::newRow("turns-with-constants") << "finish-per-launch 39";
        QTest::newRow("new-data-twice") << "repeated-upload 39";
        QTest::newRow("fetched-table") << "unused-transfer 39";
        QTest::newRow("every-other-download-goes-back") << "round-trip 20";
        QTest::newRow("round-trip-of-a-rectangle") << "round-trip 40";
        QTest::newRow("round-trip-of-a-sparse-result") << "round-trip 40";
        for (const char* scene : {"planes-through-the-host", "padded-planes-through-the-host"})
            QTest::newRow(scene) << "round-trip 80";
        for (const char* scene :
             {"planes-edited-on-the-host", "padded-planes-edited-on-the-host", "table-fetched-between-padded-rows"})
            QTest::newRow(scene) << "";
        QTest::newRow("unread-image") << "unused-transfer 40";
        QTest::newRow("unread") << "unused-transfer 40";
        QTest::newRow("beside-a-printing-kernel") << "finish-per-launch 40";
        QTest::newRow("beside-fine-grain") << "finish-per-launch 40";
    }

    void onlyATrueHabitIsFound()
    {
        QFETCH(QString, expected);
        QCOMPARE(traced(home, "habits "s + QTest::currentDataTag()).status, 0);
        const TraceSummary summary(home);
        QStringList found;
        for (const char* code :
             {"failed-call", "finish-per-launch", "repeated-upload", "round-trip", "unused-transfer"})
            if (const auto one = summary.finding(code); !one.isEmpty())
                found << QString("%1 %2").arg(code).arg(one["count"].toInt());
        QCOMPARE(found.join(", "), expected);
        VERIFY_NEAR(summary.json["replay"]["seconds"].toDouble(), summary.json["seconds"].toDouble());
    }

    void anUnmapIsNotToBeLeftOut()
    {
        for (const char* scene : {"looked-at-through-a-map", "result-looked-at-again", "upload-looked-at-again"}) {
            QCOMPARE(traced(home, "habits "s + scene).status, 0);
            const TraceSummary summary(home);
            const auto finding = summary.finding("round-trip");
            QCOMPARE(finding["count"], 40);
            VERIFY_CONTAINS(finding["fix"].toString().toStdString(), "map with CL_MAP_READ alone. Keep every unmap.");
            QVERIFY(summary.finding("repeated-upload").isEmpty());
        }
    }

    void aFixSpeaksOfTheRouteThatWasTaken()
    {
        const auto fixFor = [&](const std::string& scene) {
            traced(home, "habits " + scene);
            return TraceSummary(home).finding("repeated-upload")["fix"].toString().toStdString();
        };
        VERIFY_CONTAINS(fixFor("rectangle"), "Another origin, region or pitch is another place");
        VERIFY_CONTAINS(fixFor("padded-image"), "Another origin, layer or region is another place");
        VERIFY_CONTAINS(fixFor("table-in-a-map-for-both"), "Where the host just reads, keep both");
        const auto ofAMapToWrite = fixFor("mapped-table");
        VERIFY_CONTAINS(ofAMapToWrite, "The upload is an unmap");
        QCOMPARE(ofAMapToWrite.find("CL_MAP_READ"), std::string::npos);
    }

    void aResultThatGoesBackIsSeenOnEveryRoute_data()
    {
        QTest::addColumn<int>("uploads");
        for (const char* scene : {"same-memory", "in-a-new-buffer", "edited-in-a-map", "patched-in-a-map",
                                  "read-into-a-map", "written-from-a-map", "svm", "beside-a-later-download"})
            QTest::newRow(scene) << 10;
        for (const char* scene : {"small-part", "one-value"}) // the first may be a flag
            QTest::newRow(scene) << 9;
        for (const char* scene : {"other-memory", "looked-at-and-replaced", "from-pinned-memory", "flag"})
            QTest::newRow(scene) << 0;
    }

    void aResultThatGoesBackIsSeenOnEveryRoute()
    {
        QFETCH(int, uploads);
        QCOMPARE(traced(home, "feedback "s + QTest::currentDataTag()).status, 0);
        QCOMPARE(std::ssize(trace::dataFlowOf(*trace::readTrace(home / "t.cltrace")).feedback), uploads);
    }

    void adviceNamesWhatFollowingItMustKeep()
    {
        const auto fixOf = [&](const char* code) {
            return TraceSummary(home).finding(code)["fix"].toString().toStdString();
        };
        traced(home, "habits filled-scratch");
        VERIFY_CONTAINS(fixOf("buffer-churn"), "write the same data in its place");
        VERIFY_CONTAINS(fixOf("finish-per-launch"), "they can pile up");
        VERIFY_CONTAINS(fixOf("buffer-churn"), "its last command must have ended. On a CPU,");
        traced(home, "habits part-of-scratch");
        VERIFY_CONTAINS(fixOf("buffer-churn"), "free only when those are released too");
        traced(home, "habits guarded-scratch");
        for (const char* words : {"Up to 2 are in use at once", "without CL_MEM_HOST_NO_ACCESS", "destructor callbacks",
                                  "count their references", "a call that blocks there never returns"})
            VERIFY_CONTAINS(fixOf("buffer-churn"), words);
        traced(home, "habits fields-in-maps");
        VERIFY_CONTAINS(fixOf("small-transfers"), "map their whole range once");
        traced(home, "habits table-and-accumulator");
        VERIFY_CONTAINS(fixOf("repeated-upload"), "Those uploads must stay");
        traced(home, "habits image-in-other-shapes");
        VERIFY_CONTAINS(fixOf("repeated-upload"), "At least 4 different contents take turns");
        traced(home, "habits const-table");
        VERIFY_CONTAINS(fixOf("repeated-upload"), "if one writes it all the same, the transfer must stay");
    }

    void uploadsThatOnlyLookAlikeAreNoFinding()
    {
        traced(home, "scenes look-alikes");
        QCOMPARE(TraceSummary(home).calls("clEnqueueWriteBuffer"), 40);
        QCOMPARE(TraceSummary(home).finding("repeated-upload"), QJsonObject());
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
        QCOMPARE(counts, (std::multiset{20, 49, 98}));
    }

    void pollingUntilTheEndIsAWait()
    {
        const auto isSeen = [&](const char* scene) {
            traced(home, scene);
            return !TraceSummary(home).finding("finish-per-launch").isEmpty();
        };
        QVERIFY(isSeen("scenes polls"));
        QVERIFY(!isSeen("scenes polls 2"));
    }
};

REGISTER_TEST(TracedLoopsTest)
#include "test_traced_loops.moc"
