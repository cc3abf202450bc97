// The three workspaces, and what each puts beside the user's source.
#include "window/driving.h"

#include "device/simulated_links.h"
#include "runs/history.h"
#include "ui/shell/source_view.h"

#include <QCheckBox>
#include <QComboBox>
#include <QFileDialog>
#include <QMessageBox>
#include <QPushButton>
#include <QSettings>
#include <QSpinBox>
#include <QTextBlock>
#include <QTreeWidget>

using namespace clscope;

class WorkspacesTest : public QObject, WindowDriver {
    Q_OBJECT

    std::string descriptionOf(const QString& name)
    {
        return child<QWidget>(name)->accessibleDescription().toStdString();
    }

    bool hasTraced()
    {
        const auto& traces = window->traces();
        return !traces.tracing() && traces.analysis() && !traces.analysis()->profile.trace->recording &&
               traces.analysis()->profile.trace->exitStatus;
    }

private Q_SLOTS:
    void initTestCase() { qputenv("XDG_CACHE_HOME", BINARY_DIR "/test-cache"); }

    void init() { openWindow(); }

    void cleanup()
    {
        window.reset();
        std::filesystem::remove_all(historyFolder());
    }

    void eachHasItsOwnControlsAndHistory()
    {
        QCOMPARE(Shell(home, "clscope run transfer.host --sizes 4k && clscope trace -- true").status, 0);
        auto* history = child<QTreeWidget>("History");
        child<QTabWidget>("Setup")->setCurrentIndex(2);
        QTRY_COMPARE(history->topLevelItemCount(), 1);
        QVERIFY(history->topLevelItem(0)->text(0).startsWith("The host's own copy"));
        trigger("Program workspace");
        QVERIFY(!child<QWidget>("Sizes") && !child<QWidget>("Devices")->isVisible());
        QTRY_COMPARE(history->topLevelItemCount(), 1);
        QVERIFY(history->topLevelItem(0)->text(0).startsWith("Trace of true"));
        history->topLevelItem(0)->setSelected(true);
        click("Open");
        QTRY_VERIFY(window->traces().timeline());
        window->activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(window.get()));
        QTest::keyClick(window.get(), Qt::Key_2, Qt::ControlModifier);
        QCOMPARE(child<QTabWidget>("Views of the trace")->currentIndex(), 1);
        QTimer::singleShot(0, [&] { window->findChild<QMessageBox*>()->button(QMessageBox::Yes)->click(); });
        click("Delete");
        QVERIFY(!window->traces().timeline());
        trigger("Kernel workspace");
        QVERIFY(!child<QAction>("Run")->isEnabled()); // no kernel is open
        trigger("Device workspace");
        QTRY_VERIFY(child<QWidget>("Sizes")->isVisible());
        click("All");
        QTRY_VERIFY(child<QAction>("Run")->isEnabled());
        child<QTabWidget>("Setup")->setCurrentIndex(0);
        click("None");
        QCOMPARE(textOf("Plan"), "Tick an experiment.");
    }

    void aFindingStandsBesideItsLineAndItsFixIsReplayedAndProved()
    {
        std::filesystem::copy_file(SOURCE_DIR "/examples/tutorial/smooth.py", home / "smooth.py");
        window->traces().start({.command = "/usr/bin/python3 smooth.py", .folder = home.path()});
        trigger("Program workspace");
        QTRY_VERIFY_WITH_TIMEOUT(hasTraced(), 120000);
        const auto& findings = window->traces().analysis()->profile.findings;
        const auto* finding = findBy(findings, &trace::Finding::code, "repeated-upload");
        QVERIFY(finding);
        const auto place = finding - findings.data();
        window->findChildren<QPushButton*>("Show in source").at(place)->click();
        auto* source = dynamic_cast<SourceView*>(child<QPlainTextEdit>("Program's source"));
        const auto line = source->textCursor().block();
        QCOMPARE(line.text().trimmed(), "cl.enqueue_copy(queue, weights_buffer, weights)");
        QVERIFY(source->shareOf(line.blockNumber() + 1) > 0);

        child<QWidget>("List of findings")->findChildren<QCheckBox*>().at(place)->click();
        const auto fixed = window->traces().analysis()->profile.untracedSeconds - finding->saving->seconds;
        QTRY_VERIFY(child<QWidget>("Replay with the ticked fixes")->isVisible());
        VERIFY_CONTAINS(descriptionOf("Replay with the ticked fixes"),
                        "With the ticked fixes: " + formatSeconds(fixed));

        QSettings().setValue("editor", "touch {file}.{line}");
        click("Open in editor");
        QTRY_VERIFY(std::filesystem::exists(home / "smooth.py." + std::to_string(line.blockNumber() + 1)));
        saveFile(home / "smooth.py",
                 replaced(home.read("smooth.py"), "    cl.enqueue_copy(queue, weights_buffer, weights)\n", ""));
        window->findChildren<QPushButton*>("Show in source").at(place)->click();
        VERIFY_CONTAINS(textOf("State of the source"), "has changed since the trace");

        std::filesystem::create_directory(home / "moved");
        std::filesystem::rename(home / "smooth.py", home / "moved/smooth.py");
        window->findChildren<QPushButton*>("Show in source").at(place)->click();
        VERIFY_CONTAINS(textOf("State of the source"), "is not here");
        QTimer::singleShot(0, [&] {
            auto* dialog = window->findChild<QFileDialog*>();
            dialog->findChild<QLineEdit*>("fileNameEdit")->setText(qt(home / "moved"));
            static_cast<QDialog*>(dialog)->accept();
        });
        click("Source folder…");
        QVERIFY(source->toPlainText().contains("import pyopencl"));
        std::filesystem::rename(home / "moved/smooth.py", home / "smooth.py");

        trigger("Trace again and compare");
        QTRY_VERIFY_WITH_TIMEOUT(hasTraced() && child<QWidget>("Before and now")->isVisible(), 120000);
        VERIFY_CONTAINS(descriptionOf("Before and now"), "Now: ");
        VERIFY_CONTAINS(textOf("Difference"), "gone");
    }

    void severalRunsASideGiveAVerdict()
    {
        trigger("Trace a program");
        QTest::qWait(0); // earlier dialogs are deleted
        type("Command", BINARY_DIR "/traced/scenes routes");
        child<QSpinBox>("Runs")->setValue(2);
        QTest::keyClick(child<QLineEdit>("Command"), Qt::Key_Return);
        QTRY_VERIFY_WITH_TIMEOUT(hasTraced(), 120000);
        trigger("Trace again and compare");
        QTRY_VERIFY_WITH_TIMEOUT(hasTraced() && window->traces().analysis()->difference, 120000);
        VERIFY_CONTAINS(textOf("Difference"), "The base has 2 traces, and the new side 2.");
        QVERIFY(textOf("Difference").find(".cltrace") == std::string::npos);
        QTRY_COMPARE(child<QComboBox>("Earlier trace")->count(), 4);
        QVERIFY(child<QComboBox>("Earlier trace")->currentText().contains(" · took "));
        QSettings().remove("trace/runs");
    }

    void repeatsFromTheCommandLineGiveAVerdictToo()
    {
        QCOMPARE(Shell(home, "for side in a b; do clscope trace --repeat 2 -o $side.cltrace -- clinfo -l; done").status,
                 0);
        for (const auto& names : {Strings{"a.1", "b.2"}, {"a.1", "a.2", "b.1", "b.2"}}) {
            openWindow();
            window->open(mapped(names, [&](const std::string& name) { return home / (name + ".cltrace"); }));
            QTRY_VERIFY_WITH_TIMEOUT(window->traces().analysis() && window->traces().analysis()->difference, 60000);
            VERIFY_CONTAINS(textOf("Difference"), "The base has 2 traces, and the new side 2.");
        }
        window->traces().open(home / "a.2.cltrace", home / "a.1.cltrace");
        QTRY_VERIFY_WITH_TIMEOUT(textOf("Difference").find("between two traces") != std::string::npos, 60000);

        QCOMPARE(Shell(home, "clscope trace -o third.cltrace -- clinfo -l").status, 0);
        window->open({home / "a.1.cltrace", home / "b.1.cltrace", home / "third.cltrace"});
        VERIFY_CONTAINS(textOf("Message"), "more than two recordings");
    }

    void anUnclearVerdictHasAButtonThatTracesEnoughTimes()
    {
        // The new side's first run sleeps for 2 s, and all later ones for 1.
        const std::string uneven = "sh -c 'mkdir first 2>/dev/null && sleep 1; sleep 1; clinfo -l'";
        QCOMPARE(Shell(home, "clscope trace --repeat 4 -o steady.cltrace -- sh -c 'sleep 0.2; clinfo -l' && "
                             "clscope trace --repeat 2 -o uneven.cltrace -- " +
                                 uneven)
                     .status,
                 0);
        openWindow();
        window->open({home / "steady.4.cltrace", home / "uneven.2.cltrace"});
        QTRY_VERIFY_WITH_TIMEOUT(window->traces().analysis() && window->traces().analysis()->difference, 60000);
        const auto runs = std::to_string(window->traces().analysis()->runsToSettle);
        VERIFY_CONTAINS(textOf("Difference"), "Record about " + runs + " traces");
        QCOMPARE(child<QAbstractButton>("Settle the verdict")->text(), qt("Settle it: trace " + runs + " times"));
        click("Settle the verdict");
        QCOMPARE(child<QSpinBox>("Runs")->text(), qt(runs));
        QTest::keyClick(child<QLineEdit>("Command"), Qt::Key_Return);
        QTRY_VERIFY_WITH_TIMEOUT(hasTraced() && window->traces().analysis()->difference, 120000);
        VERIFY_CONTAINS(textOf("Difference"), "The program got slower");
        VERIFY_CONTAINS(textOf("Difference"), "and the new side " + runs + ".");
        QSettings().remove("trace/runs");
    }

    void framesAreMeasuredWithNoEarlierRun()
    {
        openWindow();
        window->workspace().show({});
        click("Do my frames fit?");
        type("Size of your data", "64KiB");
        type("Frames a second", "60");
        click("Measure this size");
        QVERIFY(window->workspace().running());
        QTRY_VERIFY_WITH_TIMEOUT(!window->workspace().running(), 120000);
        VERIFY_CONTAINS(textOf("Advice"), "64 KiB at 60 frames a second");
        QVERIFY(textOf("Advice").find(" --") == std::string::npos);
    }

    void aKernelsFileIsAPlainPathAndIsRemembered()
    {
        saveFile(home / "k.cl", "kernel void k(global float* a, float by) { a[get_global_id(0)] *= by; }");
        saveFile(home / "data.bin", std::string(4096, '\0'));
        window->open({home / "k.cl"});
        QTRY_VERIFY_WITH_TIMEOUT(child<QLineEdit>("float* a"), 60000);
        type("float* a", "data.bin");
        type("float by", "hex:00000040");
        trigger("Copy command line");
        VERIFY_CONTAINS(textOf("Message"), "a=file:" + home / "data.bin");
        openWindow();
        window->open({home / "k.cl"});
        QTRY_VERIFY_WITH_TIMEOUT(child<QLineEdit>("float* a"), 60000);
        QCOMPARE(child<QLineEdit>("float* a")->text(), "data.bin");
        QCOMPARE(child<QLineEdit>("float by")->text(), "2.0");
    }

    void aPictureShowsAsInputOutputAndDifference()
    {
        saveFile(home / "k.cl", "kernel void k(read_only image2d_t in, write_only image2d_t out) { int2 at = "
                                "(int2)(get_global_id(0), get_global_id(1)); write_imagef(out, at, "
                                "read_imagef(in, at).zyxw); }");
        QImage picture(64, 32, QImage::Format_RGB32);
        picture.fill(qRgb(200, 10, 50));
        QVERIFY(picture.save(qt(home / "in.png")));
        window->open({home / "k.cl"});
        QTRY_VERIFY_WITH_TIMEOUT(child<QLineEdit>("image2d_t in"), 60000);
        type("image2d_t in", "in.png");
        type("Work-groups", "8x8");
        trigger("Run");
        QTRY_COMPARE_WITH_TIMEOUT(descriptionOf("Images"), "Input, 64 × 32; Output, 64 × 32; Difference, 64 × 32",
                                  120000);
        child<QTabWidget>("Settings and charts")->setCurrentIndex(2);
        const auto shown = child<QWidget>("Images")->grab().toImage();
        const auto middleOf = [&](int third) {
            return shown.pixel(shown.width() / 2, shown.height() * (2 * third + 1) / 6);
        };
        QCOMPARE(middleOf(0), qRgb(200, 10, 50));
        QCOMPARE(middleOf(1), qRgb(50, 10, 200));
        QCOMPARE(middleOf(2), qRgb(150, 0, 150));
        QVERIFY(textOf("Results of the kernel").find(" --") == std::string::npos);
    }

    void adviceLeadsWithTheFramesBudget()
    {
        trigger("Open example");
        trigger("Advice");
        type("Size of your data", "3 MiB");
        QVERIFY(!child<QWidget>("Budget of a frame")->isVisible());
        type("Frames a second", "60");
        VERIFY_CONTAINS(descriptionOf("Budget of a frame"), "It fits");
        VERIFY_CONTAINS(textOf("Advice"), "give its time to count it in.");
        type("Milliseconds of your kernel", "20");
        VERIFY_CONTAINS(descriptionOf("Budget of a frame"), "It does not fit");
    }

    void adviceHeedsDeadlinesThatAnotherRunMissed()
    {
        auto later = *SimulatedLinks()();
        auto earlier = withMissedDeadlines(later);
        earlier.id = "20260101";
        later.id = "20260102";
        makeHistoryFolder();
        saveFile(historyPath(earlier.id), resultsText(earlier));
        window->workspace().show({std::make_shared<Run>(later)});
        trigger("Advice");
        type("Size of your data", "4 MiB");
        type("Frames a second", "60");
        QTRY_VERIFY(textOf("Advice").find("The deadlines were timed in the run of") != std::string::npos);
        VERIFY_CONTAINS(descriptionOf("Budget of a frame"), "It does not fit");
    }
};

REGISTER_TEST(WorkspacesTest)
#include "test_workspaces.moc"
