// What is found of builds, devices, memory and failures, in real programs on PoCL.
#include "trace/made_up_trace.h"
#include "trace/tracing.h"

#include "trace/read/reader.h"

using namespace clscope;

class FindingsTest : public QObject {
    Q_OBJECT

    Sandbox home;

    /// From a cache, building may be quick enough to be minor.
    QJsonObject repeatedBuild() const
    {
        return TraceSummary(home).findingWith({{"title", "The same source is built again"}});
    }

private Q_SLOTS:
    void aBuildIsARepeatOnlyIfAnEarlierProgramCanStandIn()
    {
        const auto repeatsIn = [&](const std::string& scene) {
            traced(home, "habits " + scene);
            return repeatedBuild();
        };
        QCOMPARE(repeatsIn("contexts-side-by-side"), QJsonObject());
        const auto inTurn = repeatsIn("contexts-in-turn");
        QCOMPARE(inTurn["count"], 3);
        VERIFY_CONTAINS(inTurn["fix"].toString().toStdString(), "Keep the first context and its queues too");
        QCOMPARE(repeatsIn("first-build-unused")["count"], 2);
    }

    void aBuildThatToldItsLimitsMayBeNeeded()
    {
        for (const bool isAsked : {false, true}) {
            traced(home, isAsked ? "habits build-that-is-asked" : "habits first-build-unused");
            const auto profile = trace::profileOf("t.cltrace", trace::readTrace(home / "t.cltrace"));
            const auto& finding = trace::findingIn(profile, "unused-build");
            QCOMPARE(finding.changesCode, isAsked);
            QCOMPARE(finding.fix.find("does ask these kernels") != std::string::npos, isAsked);
        }
    }

    void onlyItsLastReleaseEndsAKernel()
    {
        traced(home, "habits kernels-that-are-copied");
        QCOMPARE(TraceSummary(home).finding("kernel-churn"), QJsonObject());
        traced(home, "habits kernels-that-are-copied-and-dropped");
        QCOMPARE(TraceSummary(home).finding("kernel-churn")["count"], 39);
    }

    void aBinaryThatIsLoadedAgainIsARepeatToo()
    {
        traced(home, "habits binary-again");
        const auto finding = repeatedBuild();
        QCOMPARE(finding["count"], 3);
        VERIFY_CONTAINS(finding["text"].toString().toStdString(), "of a binary that was already built");
    }

    void buildsDifferByTheEndOfLongOptions()
    {
        QCOMPARE(traced(home, "habits long-options").status, 0);
        const auto recorded = trace::readTrace(home / "t.cltrace");
        const auto options = mapped(recorded->builds, &trace::Build::options);
        QCOMPARE(options.size(), 4U);
        // One of the three is built again, but a single kept program would be handed out for them all.
        const auto finding = repeatedBuild();
        VERIFY_CONTAINS(finding["fix"].toString().toStdString(), "The line builds 3 different sources");
        VERIFY_CONTAINS(finding["snippet"].toString().toStdString(), "programs[which]");
        QVERIFY(options[0] != options[1] && options[1] != options[2] && options[2] == options[3]);
    }

    void compilationsDifferByTheirHeadersAndStayCompilations()
    {
        QCOMPARE(traced(home, "habits headers").status, 0);
        const auto finding = repeatedBuild();
        QCOMPARE(finding["count"], 1);
        VERIFY_CONTAINS(finding["fix"].toString().toStdString(), "link it as now");
        VERIFY_CONTAINS(
            finding["snippet"].toString().toStdString(),
            "clCompileProgram(*kept, 1, &device, options, header_count, headers, header_names, NULL, NULL);");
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

    void aLaunchTellsWhetherItHasTheLastOnesValues()
    {
        for (const auto& [scene, repeats, shifts, feeds] : {std::tuple{"equal-steps", 639, 0, false},
                                                            {"counted-steps", 0, 0, false},
                                                            {"pieces-by-offset", 0, 639, false},
                                                            {"steps-of-a-sort", 0, 0, true}}) {
            traced(home, std::string("habits ") + scene);
            const auto recorded = trace::readTrace(home / "t.cltrace");
            QCOMPARE(std::ranges::count_if(recorded->commands, [](const auto& one) { return one.repeatsValues; }),
                     repeats);
            QCOMPARE(std::ranges::count_if(recorded->commands, [](const auto& one) { return one.onlyShifts; }), shifts);
            QCOMPARE(std::ranges::count_if(recorded->commands, [](const auto& one) { return one.shifts; }), shifts);
            QCOMPARE(recorded->kernels.at(0).feedsItself, feeds);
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
        const double saving = summary.finding("buffer-churn")["saving_seconds"].toDouble();
        QVERIFY2(saving > 0.015 && saving < 0.204 - 0.171, summary.text.c_str());
        VERIFY_NEAR(summary.json["replay"]["seconds"].toDouble(), summary.json["seconds"].toDouble());
    }

    void aMapForWritingIsADownloadToo()
    {
        traced(home, "habits map-to-write", layered("device=discrete"));
        const TraceSummary summary(home);
        QCOMPARE(summary.entry("transfers", {{"direction", "download"}, {"route", "paged-mapped"}})["count"], 40);
        VERIFY_CONTAINS(summary.finding("unused-transfer")["fix"].toString().toStdString(),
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
        VERIFY_CONTAINS(traced(home, "scenes leaks").errors, "is reached from findings.cpp:");
    }

    void whatPilesUpIsNamed()
    {
        const auto errors = traced(home, "scenes leaks").errors;
        VERIFY_CONTAINS(errors, "200 events from scenes.h");
        VERIFY_CONTAINS(errors, "199 buffers made at findings.cpp");
    }

    void aFailedBuildWithNoKernelAfterItIsAFallback()
    {
        VERIFY_CONTAINS(traced(home, "scenes bad-build").errors, "may have fallen back to the CPU");
    }
};

REGISTER_TEST(FindingsTest)
#include "test_findings.moc"
