// Findings on real programs on PoCL. How much each saves is for the benchmark.
#include "trace/tracing.h"

#include "trace/flow/data_flow.h"
#include "trace/read/reader.h"

#include <QDir>

#include <set>

using namespace clscope;
using namespace std::string_literals;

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
        QTest::addColumn<bool>("needsALink");
        const auto examples = QDir(SOURCE_DIR "/examples/trace").entryList({"*.cpp"});
        const std::map<QString, int> counts{
            {"build-time", 11},      {"unused-build", 4},      {"small-transfers", 15360},   {"repeated-upload", 199},
            {"buffer-churn", 40},    {"kernel-churn", 199999}, {"finish-per-launch", 10000}, {"idle-device", 59},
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
        QCOMPARE(habit(TraceSummary(home, summary), code.c_str()), QJsonObject());
        VERIFY_CONTAINS(fixed.out, "checksum");
        QCOMPARE(traced(home, program, device).out, fixed.out);
        const TraceSummary slow(home, summary);
        QVERIFY2(habit(slow, code.c_str())["count"] == count, slow.text.c_str());
    }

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
             {"table-that-is-only-read", "table-that-is-migrated", "table-that-is-looked-at",
              "table-beside-an-idle-event", "table-with-a-rectangle-looked-at", "rectangle", "padded-image"})
            QTest::newRow(scene) << "repeated-upload 39";
        for (const char* scene : {"beside-an-unused-macro", "waited-by-a-marker"})
            QTest::newRow(scene) << "finish-per-launch 40";
        QTest::newRow("turns-with-constants") << "finish-per-launch 39";
        QTest::newRow("fetched-table") << "unused-transfer 39";
        QTest::newRow("round-trip-of-a-rectangle") << "round-trip 40";
        QTest::newRow("round-trip-of-a-sparse-result") << "round-trip 40";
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
            if (const auto one = habit(summary, code); !one.isEmpty())
                found << QString("%1 %2").arg(code).arg(one["count"].toInt());
        QCOMPARE(found.join(", "), expected);
        VERIFY_NEAR(summary.json["replay"]["seconds"].toDouble(), summary.json["seconds"].toDouble());
    }

    void anUnmapIsNotToBeLeftOut()
    {
        QCOMPARE(traced(home, "habits looked-at-through-a-map").status, 0);
        const auto finding = habit(TraceSummary(home), "round-trip");
        QCOMPARE(finding["count"], 40);
        VERIFY_CONTAINS(finding["fix"].toString().toStdString(), "map with CL_MAP_READ alone. Keep every unmap.");
    }

    void aFixSpeaksOfTheRouteThatWasTaken()
    {
        const auto fixFor = [&](const std::string& scene) {
            traced(home, "habits " + scene);
            return habit(TraceSummary(home), "repeated-upload")["fix"].toString().toStdString();
        };
        VERIFY_CONTAINS(fixFor("rectangle"), "Another origin, region or pitch is another place");
        VERIFY_CONTAINS(fixFor("padded-image"), "Another origin, layer or region is another place");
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
        const auto fixOf = [&](const QString& code) {
            return habit(TraceSummary(home), code)["fix"].toString().toStdString();
        };
        traced(home, "habits filled-scratch");
        VERIFY_CONTAINS(fixOf("buffer-churn"), "write the same data in its place");
        VERIFY_CONTAINS(fixOf("finish-per-launch"), "they can pile up");
        QVERIFY(fixOf("buffer-churn").ends_with("its last command must have ended."));
        traced(home, "habits guarded-scratch");
        for (const char* words : {"Up to 2 are in use at once", "without CL_MEM_HOST_NO_ACCESS", "destructor callbacks",
                                  "a call that blocks there never returns"})
            VERIFY_CONTAINS(fixOf("buffer-churn"), words);
        traced(home, "habits fields-in-maps");
        VERIFY_CONTAINS(fixOf("small-transfers"), "map their whole range once");
        traced(home, "habits table-and-accumulator");
        VERIFY_CONTAINS(fixOf("repeated-upload"), "Those uploads must stay");
        traced(home, "habits image-in-other-shapes");
        VERIFY_CONTAINS(fixOf("repeated-upload"), "Up to 4 different contents take turns");
        traced(home, "habits const-table");
        VERIFY_CONTAINS(fixOf("repeated-upload"), "if one writes it all the same, the transfer must stay");
    }

    void aBuildIsARepeatOnlyIfAnEarlierProgramCanStandIn()
    {
        const auto repeatsIn = [&](const std::string& scene) {
            traced(home, "habits " + scene);
            return TraceSummary(home).entry("findings", {{"title", "The same source is built again"}});
        };
        QCOMPARE(repeatsIn("contexts-side-by-side"), QJsonObject());
        const auto inTurn = repeatsIn("contexts-in-turn");
        QCOMPARE(inTurn["count"], 3);
        VERIFY_CONTAINS(inTurn["fix"].toString().toStdString(), "Keep the first context and its queues too");
        QCOMPARE(repeatsIn("first-build-unused")["count"], 2);
    }

    void buildsDifferByTheEndOfLongOptions()
    {
        QCOMPARE(traced(home, "habits long-options").status, 0);
        const auto recorded = trace::readTrace(home / "t.cltrace");
        const auto options = mapped(recorded->builds, &trace::Build::options);
        QCOMPARE(options.size(), 4U);
        QVERIFY(options[0] != options[1] && options[1] != options[2] && options[2] == options[3]);
    }

    void aKernelWithAtomicsIsKnownToCooperate()
    {
        for (const bool sums : {false, true}) {
            traced(home, sums ? "habits two-stages-with-a-sum" : "habits two-stages");
            QCOMPARE(mapped(trace::readTrace(home / "t.cltrace")->kernels,
                            [](const auto& one) { return int{one.cooperates}; }),
                     (std::vector<int>{sums, 0}));
        }
    }

    void hashingAMappingIsNotTheProgramsWork()
    {
        traced(home, "habits edited-in-a-map");
        const auto recorded = trace::readTrace(home / "t.cltrace");
        trace::Time gaps = 0;
        trace::Time ours = 0;
        for (const auto& call : recorded->calls)
            if (call.info().action == trace::Action::Unmap) {
                gaps += call.start - (&call)[-1].end;
                ours += recorded->ownTimeAfter(recorded->indexOf(call) - 1);
            }
        QVERIFY(2 * ours > gaps);
    }

    void aReleaseThatWaitsForKernelsIsNotSavedByAPool()
    {
        const Shell unpacked(home, "for f in h200-gemm.cltrace h200.json; do xz -dc " SOURCE_DIR
                                   "/tests/data/$f.xz > $f; done");
        const TraceSummary summary(home, "h200-gemm.cltrace --with h200.json");
        QCOMPARE(summary.json["findings"][0]["code"], "slow-kernel");
        // The traced loop takes 204 ms, and its kernels 171.
        const double saving = habit(summary, "buffer-churn")["saving_seconds"].toDouble();
        QVERIFY2(saving > 0.015 && saving < 0.204 - 0.171, summary.text.c_str());
        VERIFY_NEAR(summary.json["replay"]["seconds"].toDouble(), summary.json["seconds"].toDouble());
    }

    void aMapForWritingIsADownloadToo()
    {
        traced(home, "habits map-to-write", layered("device=discrete"));
        const TraceSummary summary(home);
        QCOMPARE(summary.entry("transfers", {{"direction", "download"}, {"route", "paged-mapped"}})["count"], 40);
        VERIFY_CONTAINS(habit(summary, "unused-transfer")["fix"].toString().toStdString(),
                        "CL_MAP_WRITE_INVALIDATE_REGION");
    }

    void twinDevicesAndKernelsAreToldApart()
    {
        VERIFY_CONTAINS(traced(home, "habits twins", {{"POCL_DEVICES", "pthread pthread"}}).errors, "k (program 2)");
        const TraceSummary summary(home);
        QCOMPARE(summary.json["devices"].toArray().size(), 2);
        for (const int program : {1, 2})
            QCOMPARE(summary.entry("kernels", {{"name", "k"}, {"program", program}})["launches"], 40);
    }

    void peakMemoryCountsNeitherViewsNorProcessesThatHaveEnded()
    {
        traced(home, "sh -c 'habits image-of-a-buffer; habits part-of-a-buffer'");
        QCOMPARE(TraceSummary(home).json["peak_device_bytes"], 512 << 10);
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
        QCOMPARE(counts, (std::multiset{20, 49, 98}));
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

    void whatIsStillInUseDoesNotPileUp()
    {
        for (const std::string scene :
             {"for-nothing", "mapped", "for-its-part", "in-fine-grain", "in-svm-until-copied"}) {
            traced(home, "habits kept-" + scene);
            QVERIFY2(contains(TraceSummary(home).codes(), "growing-memory") == (scene == "for-nothing"), scene.c_str());
        }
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
