// Answers from real runs: nothing impossible, nothing dropped in silence, and code that works as it is printed.
#include "support.h"

#include "analysis/snippets.h"
#include "experiments/catalogue.h"

#include <QJsonDocument>
#include <QJsonValue>

using namespace clscope;

class TrustTest : public QObject {
    Q_OBJECT
    Sandbox home;

private Q_SLOTS:
    void eventsThatAreTooShortForOneKernelAreCaught()
    {
        const auto run = Invocation(home, "run memory.bandwidth/write --sizes 256MiB --set tune=no -o r.json",
                                    layered("hasty=write_"))
                             .results();
        QCOMPARE(run.series.at(0).clock, timed_by::host);
        VERIFY_CONTAINS(findBy(run.series[0].notes, &Note::code, note::hostClock)->text, "where the host waited");
    }

    void aSlowLaunchDoesNotCutTheSizesDown()
    {
        const auto run =
            Invocation(home, "run memory.bandwidth/read --set tune=no -o r.json", layered("link=kernel latency=0.006"))
                .results();
        QVERIFY(!hasNote(run.series.at(0).points.back().notes, note::cached));
    }

    void anotherProgramOnTheDevicesCoreIsNoted()
    {
        const Shell run(home, "taskset -pc $(grep -oP 'Cpus_allowed_list:\\s*\\K\\d+' /proc/self/status) $$; "
                              "timeout 120 sh -c 'while :; do :; done' & "
                              "clscope run compute.peak/fp32 --precision 0.01% --budget 4s -o r.json; kill $!");
        const auto results = parseResults(home.read("r.json"));
        const double share = results.series.at(0).points.back().metrics.at(otherWorkMetric);
        QVERIFY2(share > 0.15 && share <= 1, std::to_string(share).c_str());
    }

    void anOverloadedStreamFallsEverFurtherBehind()
    {
        const Invocation run(
            home, "run stream.paced/serial --sizes 4M --set rate=1000 --set kernel-ms=15 --set frames=48 -o r.json");
        const auto latencies = run.results().series.at(0).points.at(0).seconds.at(0);
        QVERIFY(latencies.at(16) > latencies.at(14) && latencies.at(32) > latencies.at(30));
        VERIFY_CONTAINS(run.out, "cannot keep up");
    }

    void aPrecisionGetsMorePassesAndAMissIsSaid()
    {
        const Invocation run(home, "run transfer.host --sizes 1M --precision 0.01% --budget 4s -o r.json");
        QVERIFY(run.results().series.at(0).points.at(0).seconds.size() > 3);
        VERIFY_CONTAINS(run.out, "did not reach ±0.01%");
        QCOMPARE(Invocation(home, "run transfer.host --precision 0.02").status, 2);
    }

    void againstRepeatsThePlanAndCompares()
    {
        QCOMPARE(Invocation(home, "run transfer.h2d/pinned-direct --sizes \"64, 128 KiB\" -o old.json",
                            layered("link=write latency=0.002"))
                     .status,
                 0);
        const Invocation again(home, "run --against old.json --budget 20 -o r.json",
                               layered("link=write latency=0.02"));
        QCOMPARE(again.status, 3);
        QCOMPARE(mapped(again.results().series.at(0).points, &Point::x), (std::vector<X>{64 * KiB, 128 * KiB}));

        QCOMPARE(Invocation(home, "run transfer.h2d/pinned-direct transfer.host --sizes 64k -o more.json").status, 0);
        QCOMPARE(Invocation(home, "compare old.json more.json").status, 0);
        QCOMPARE(Invocation(home, "compare old.json more.json --strict").status, 4);
    }

    void oneDriverRegisteredTwiceIsOneDevice()
    {
        const auto listed = QJsonDocument::fromJson(Invocation(home, "devices --json").out.c_str());
        const auto library = listed["platforms"][0]["devices"][0]["address"]["library"].toString().toStdString();
        std::filesystem::create_directory(home / "vendors");
        saveFile(home / "vendors/a.icd", library);
        saveFile(home / "vendors/b.icd",
                 "/usr/lib/x86_64-linux-gnu/./" + std::filesystem::path(library).filename().string());
        QCOMPARE(Invocation(home, "run transfer.host --sizes 4k -o r.json", {{"OCL_ICD_VENDORS", home / "vendors"}})
                     .results()
                     .devices.size(),
                 1U);
    }

    void aFrameIsMeasuredOnRequestAndThenAnsweredFromTheHistory()
    {
        const std::string question = "advise --size 300KiB --rate 30fps --read-back --kernel-ms 1";
        QCOMPARE(Invocation(home, question).status, 2);
        const Invocation measured(home, question + " --measure");
        VERIFY_CONTAINS(measured.out, "300 KiB at 30 frames a second: It");
        QCOMPARE(measured.out.find("has not been measured"), std::string::npos);
        QCOMPARE(Invocation(home, question + " --measure").out, measured.out);
        // A newer run that timed no frames does not hide the one that did.
        QCOMPARE(Invocation(home, "run transfer.h2d/paged-direct transfer.d2h/paged-direct --sizes 300KiB").status, 0);
        QCOMPARE(Invocation(home, question).out, measured.out);
    }

    void everyRoutesSnippetCompilesAndMovesTheData()
    {
        std::string program = "#define CL_TARGET_OPENCL_VERSION 300\n#include <opencl/staged_transfer.h>\n#include "
                              "<string.h>\n#include \"snippet_driver.h\"\n";
        std::string trials;
        for (const auto& experiment : describe(builtInExperiments()))
            for (const auto& variant : contains(Strings{role::upload, role::download, role::endToEnd}, experiment.role)
                                           ? experiment.variants
                                           : std::vector<VariantInfo>()) {
                const auto snippet = snippetOf(experiment.role, variant.name);
                QVERIFY2(!snippet.empty(), variant.name.c_str());
                const auto space = "route" + std::to_string(program.size());
                const auto pointerTo = [&](const std::string& name) {
                    return snippet.find(" " + name + "(") == std::string::npos ? "nullptr" : space + "::" + name;
                };
                program += "namespace " + space + " {\n" + snippet + "\n}\n";
                trials += "tryRoute(\"" + variant.name + "\", " +
                          join(mapped(Strings{"pinned_memory", "svm_memory", "upload", "download"}, pointerTo)) +
                          ");\n";
            }
        saveFile(home / "snippets.cpp", program + "int main() {\n" + trials + "}\n");
        const QString source = SOURCE_DIR;
        QCOMPARE(QProcess::execute("c++", {"-std=c++20", "-Wall", "-Werror", "-I" + source + "/core",
                                           "-I" + source + "/tests/device", (home / "snippets.cpp").c_str(),
                                           source + "/core/opencl/staged_transfer.cpp", "-lOpenCL", "-o",
                                           (home / "snippets").c_str()}),
                 0);
        QCOMPARE(QProcess::execute((home / "snippets").c_str(), {}), 0);
    }
};

REGISTER_TEST(TrustTest)
#include "test_trust.moc"
