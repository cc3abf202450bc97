// Our kernels and calls under Oclgrind, which finds races, bad accesses and misuse, and which has no SVM.
#include "support.h"

using namespace clscope;

class OclgrindTest : public QObject {
    Q_OBJECT
    Sandbox home;

    // Its race detector goes over every live buffer at each launch, so the device is small and each run has few series.
    const Environment oclgrind{{"OCL_ICD_VENDORS", "/usr/lib/oclgrind/liboclgrind-rt-icd.so"},
                               {"OCLGRIND_GLOBAL_MEM_SIZE", "2097152"},
                               {"OCLGRIND_CHECK_API", "1"},
                               {"OCLGRIND_DATA_RACES", "1"},
                               {"OCLGRIND_LOG", "oclgrind.log"}};

private Q_SLOTS:
    void itFindsNothing_data()
    {
        QTest::addColumn<int>("none");
        for (const char* families :
             {"transfer svm --set lists=2 --set size=4KiB", "stream.throughput", "copy migrate check",
              "kernel.vector-add kernel.work-group kernel.async-copy --set size=4KiB", "kernel.end-to-end",
              "kernel.build kernel.launch",
              "memory compute.roofline compute.peak/fp32 compute.peak/int8 --set tune=no --set size=4KiB"})
            QTest::newRow(families);
    }

    void itFindsNothing()
    {
        const Invocation simulated(home, "run --sizes 4KiB -o r.json " + std::string(QTest::currentDataTag()),
                                   oclgrind);
        QVERIFY2(simulated.status == 0, simulated.problems().c_str());
        QVERIFY(std::filesystem::exists(home / "oclgrind.log"));
        QCOMPARE(home.read("oclgrind.log").substr(0, 900), "");
        for (const auto& series : simulated.results().series) {
            const bool lacks = ((series.experiment + series.variant).find("svm") != std::string::npos &&
                                series.variant != "flattened") ||
                               series.experiment.ends_with(".peer") || series.variant == "paged-far";
            QVERIFY2(series.status == (lacks ? Status::Unsupported : Status::Ok) || series.variant == "queued-to-start",
                     seriesText(series).c_str());
        }
    }

    void itWouldFindARace()
    {
        saveFile(home / "race.cl", "kernel void race(global int* a) { a[0] = get_global_id(0); }");
        const Invocation racing(home, "kernel race.cl user.race/auto --sizes 16", oclgrind);
        VERIFY_CONTAINS(home.read("oclgrind.log"), "data race");
    }

    void halfPrecisionThatDoesNotWorkIsUnsupported()
    {
        QCOMPARE(Invocation(home, "run compute.peak/fp16 -o r.json", oclgrind).results().series.front().status,
                 Status::Unsupported);
    }
};

REGISTER_TEST(OclgrindTest)
#include "test_oclgrind.moc"
