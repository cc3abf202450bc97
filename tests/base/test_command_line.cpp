// Flags, exit statuses and the files that the command line writes.
#include "support.h"

#include <QRegularExpression>

using namespace clscope;

class CommandLineTest : public QObject {
    Q_OBJECT
    Sandbox home;
    const std::string stored = "\"" SOURCE_DIR "/tests/data/results-version-1.json\"";

private Q_SLOTS:
    void wrongUsageSaysWhatIsAccepted()
    {
        for (const auto& [arguments, message] : Environment{{"run --sizes 0", "0"},
                                                            {"run --sizes 4M..1M", "4M"},
                                                            {"run --sizes lots", "MiB"},
                                                            {"run nothing", "transfer, copy"},
                                                            {"run transfer.h2d/fast", "paged-direct"},
                                                            {"run -d 9:9", "0:0"},
                                                            {"run transfer --set deep=2", "depth"},
                                                            {"run --set depth=0", "from 1 to 256"},
                                                            {"run --preset fast", "thorough"},
                                                            {"run -o r.doc", ".html"},
                                                            {"run --host=-oProxyCommand=x", "user@server"},
                                                            {"report none.json -o r.html", "No such file"},
                                                            {"rnu", "subcommands"}}) {
            const Invocation wrong(home, arguments);
            QVERIFY2(wrong.status == 2, arguments.c_str());
            VERIFY_CONTAINS(wrong.errors, message);
        }
    }

    void withNoDriverItSaysWhatToInstall()
    {
        const Invocation none(home, "run", {{"OCL_ICD_VENDORS", home.path()}});
        QCOMPARE(none.status, 1);
        VERIFY_CONTAINS(none.errors, "pocl-opencl-icd");
    }

    void aSizeThatDoesNotFitIsSkipped()
    {
        const Invocation huge(home, "run TRANSFER.H2D --sizes \"4k, 900 GiB\" -o r.json -o {host}.PNG");
        QCOMPARE(huge.status, 0);
        QCOMPARE(mapped(huge.results().series[0].points, &Point::status), (std::vector{Status::Ok, Status::Skipped}));
        QVERIFY(home.read(huge.results().host.name + ".PNG").starts_with("\x89PNG"));
    }

    void anUnwritableOutputIsNoticedBeforeMeasuring()
    {
        const Invocation early(home, "run -o missing/r.json");
        QCOMPARE(early.status, 1);
        QCOMPARE(early.out, "");
        std::filesystem::create_symlink("/dev/full", home / "full.html");
        VERIFY_CONTAINS(Invocation(home, "report -o full.html " + stored).errors, "No space left");
    }

    void everyExperimentExportsInEveryFormat()
    {
        QCOMPARE(Invocation(home, "report -o r.html -o r.pdf -o r.md -o r.csv " + stored).status, 0);
        QCOMPARE(QProcess::execute("pdftotext", {(home / "r.pdf").c_str()}), 0);
        for (const auto* name : {"r.html", "r.txt", "r.md"})
            VERIFY_CONTAINS(home.read(name), "Host to device");
        // In the PDF a chart's title follows its heading and explanation, on the same page.
        const auto pages = QString::fromStdString(home.read("r.txt")).split('\f');
        VERIFY_CONTAINS(pages.front().toStdString(), "Transfers: ");
        const auto tables = QRegularExpression(R"(Tables\s+page (\d+))")
                                .match(QString::fromStdString(Shell(home, "pdftotext -layout r.pdf -").out));
        QVERIFY(pages.at(tables.captured(1).toInt() - 1).startsWith("Tables"));
        VERIFY_CONTAINS(pages.at(2).toStdString(), "Page 3");
        VERIFY_CONTAINS(home.read("r.html"), R"(<a href="#s1">)");
        const auto withChart = pages.filter("End to end · size:");
        QCOMPARE(withChart.size(), 1);
        QVERIFY(withChart.front().contains("End to end\n"));
        for (const std::string id :
             {"transfer.h2d", "kernel.launch", "kernel.end-to-end", "copy.peer", "check.binary"}) {
            QCOMPARE(Invocation(home, "chart -o c.svg -o c.pdf -o c.png --experiment " + id + " " + stored).status, 0);
            VERIFY_CONTAINS(home.read("c.svg"), "driver 3.1");
        }
        QCOMPARE(Invocation(home, "report --anonymous -o r.md " + stored).status, 0);
        QCOMPARE(home.read("r.md").find("GNU/Linux"), std::string::npos);
    }

    void aDecimalCommaChangesNoFile()
    {
        QCOMPARE(QProcess::execute("localedef", {"-i", "de_DE", "-f", "UTF-8", (home / "de_DE.UTF-8").c_str()}), 0);
        const auto files = [&](const Environment& environment) {
            const Invocation report(home, "report -o l.html -o l.md -o l.csv " + stored, environment);
            return report.errors + home.read("l.html") + home.read("l.md") + home.read("l.csv");
        };
        const Environment german{{"LOCPATH", home.path()}, {"LC_ALL", "de_DE.UTF-8"}};
        QVERIFY(files(german) == files({{"LC_ALL", "C.UTF-8"}}));
        const Invocation run(home, "run transfer.host --sizes 1.5KiB -o r.json", german);
        QCOMPARE(run.errors.find("locale"), std::string::npos);
        QCOMPARE(run.results().series.at(0).points.at(0).x, X(1536));
    }

    void aDamagedFileInTheHistoryHidesNoOther()
    {
        const Sandbox fresh;
        QCOMPARE(Invocation(fresh, "run transfer.host --sizes 4KiB --title whole").status, 0);
        saveFile(fresh / "clscope/history/cut.json", "{\"format\": \"clscope-results\", ");
        const auto listing = Invocation(fresh, "history").out;
        VERIFY_CONTAINS(listing, "whole");
        VERIFY_CONTAINS(listing, "cut.json is truncated");
        qputenv("XDG_DATA_HOME", home.path().c_str());
    }

    void infoHasEveryPropertyThatClinfoShows()
    {
        const auto ours = Invocation(home, "info --json").out;
        QProcess clinfo;
        clinfo.start("clinfo", {"--raw"});
        QVERIFY(clinfo.waitForFinished());
        int names = 0;
        for (const auto& line : split(clinfo.readAll().toStdString(), '\n'))
            if (const auto parts = words(line);
                parts.size() > 1 && parts[1].starts_with("CL_") && parts[0] != "[OCLICD/*]" && ++names)
                QVERIFY2(ours.find('"' + parts[1] + '"') != std::string::npos, parts[1].c_str());
        QVERIFY(names > 80);
    }

    void theReferencePageIsCurrent()
    {
        QCOMPARE(Invocation(home, "experiments --markdown").out, readFile(SOURCE_DIR "/docs/experiments.md", MiB));
    }

    void compareExitsWithItsVerdict()
    {
        const auto measure = [&](const std::string& name, const std::string& layer) {
            return Invocation(home, "run copy.local/buffer --sizes 4KiB,8KiB,16KiB -o " + name, layered(layer)).status;
        };
        QCOMPARE(measure("base.json", "link=copy latency=0.005"), 0);
        QCOMPARE(measure("broken.json", "drop=copy"), 1);
        QCOMPARE(Invocation(home, "compare base.json base.json").status, 0);
        QCOMPARE(Invocation(home, "compare base.json broken.json -o c.html").status, 3);
        VERIFY_CONTAINS(home.read("c.html"), "broken: wrong data");
        QCOMPARE(Invocation(home, "compare base.json").status, 1);
    }
};

REGISTER_TEST(CommandLineTest)
#include "test_command_line.moc"
