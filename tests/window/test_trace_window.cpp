// Tracing a program from the real window, on PoCL.
#include "window/driving.h"

#include "runs/history.h"
#include "ui/device/start_page.h"
#include "ui/trace/flame_view.h"
#include "ui/trace/launch_dialog.h"
#include "ui/trace/rows_page.h"
#include "ui/trace/timeline_view.h"

#include <QAbstractItemModelTester>
#include <QDialog>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QTabWidget>

using namespace clscope;

class TraceWindowTest : public QObject, WindowDriver {
    Q_OBJECT

    void launch(const QString& command, const QString& variables = {})
    {
        window->findChild<StartPage*>()->findChild<QPushButton*>("Trace a program")->click();
        child<QLineEdit>("Command")->setText(command);
        child<QLineEdit>("Folder")->setText(BINARY_DIR);
        child<QPlainTextEdit>("Environment")->setPlainText(variables);
        QTest::keyClick(child<QLineEdit>("Command"), Qt::Key_Return);
    }

    bool isSettled()
    {
        const auto& traces = window->traces();
        return !traces.tracing() && traces.analysis() &&
               traces.analysis()->profile.trace.get() == &traces.timeline()->trace() &&
               !traces.timeline()->trace().recording;
    }

private Q_SLOTS:
    void initTestCase() { qputenv("XDG_CACHE_HOME", BINARY_DIR "/test-cache"); }

    void init()
    {
        window = std::make_unique<MainWindow>();
        window->show();
        QTRY_VERIFY_WITH_TIMEOUT(!window->workspace().discovering(), 60000);
    }

    void cleanup() { window.reset(); }

    void openResultsPriceATraceThatTheHistoryCannot()
    {
        launch("examples/small_transfers");
        QTRY_VERIFY_WITH_TIMEOUT(isSettled(), 60000);
        QVERIFY(lacksPrices(window->traces().analysis()->profile));
        QCOMPARE(Invocation(home, "run transfer.h2d kernel.launch --sizes 4KiB,16MiB -o r.json",
                            {{"XDG_DATA_HOME", home / "elsewhere"}})
                     .status,
                 0);
        window->open({home / "r.json"});
        QTRY_VERIFY_WITH_TIMEOUT(
            findBy(window->traces().analysis()->profile.findings, &trace::Finding::code, "small-transfers")->saving,
            60000);
        QVERIFY(QFile::remove(QString::fromStdString(window->traces().file()))); // later tests count the history's
    }

    void aSlowProgramLeadsToItsPricedFindingAndItsPlace()
    {
        const QAbstractItemModelTester tester(child<QTableView>("Transfers")->model());
        launch("echo $GREETING; examples/small_transfers", "export GREETING=\"good day\"\n");
        QTRY_VERIFY_WITH_TIMEOUT(isSettled(), 60000);
        VERIFY_CONTAINS(child<QPlainTextEdit>("Output")->toPlainText().toStdString(), "good day\n");
        QCOMPARE(lastLaunch().folder, BINARY_DIR);
        QTRY_VERIFY(child<QPushButton>("Measure the unknown savings")->isVisible());
        child<QPushButton>("Measure the unknown savings")->click();
        QTRY_VERIFY_WITH_TIMEOUT(!lacksPrices(window->traces().analysis()->profile), 60000);

        const auto& findings = window->traces().analysis()->profile.findings;
        const auto place = findBy(findings, &trace::Finding::code, "small-transfers") - findings.data();
        window->findChildren<QPushButton*>("Show in timeline").at(place)->click();
        auto* timeline = child<TimelineView>("Timeline");
        QVERIFY(timeline->isVisible());
        VERIFY_CONTAINS(child<QLabel>("Event")->text().toStdString(), "small_transfers.cpp:");

        const auto before = timeline->picture().view.length();
        QTest::keyClick(timeline, Qt::Key_S);
        QVERIFY(timeline->picture().view.length() > before);
        const auto box = *timeline->picture().boxOf({timeline->picked()->call, true});
        QTest::mouseClick(timeline->viewport(), Qt::LeftButton, {}, box.center().toPoint());
        QVERIFY(timeline->picked()->isCommand);

        const auto uploads = [&] {
            return findBy(window->traces().analysis()->profile.summary.calls, &trace::Row::name, "clEnqueueWriteBuffer")
                ->count;
        };
        QCOMPARE(uploads(), 15360U);
        const QPoint ruler(static_cast<int>(timeline->picture().plot().left()) + 1, 10);
        QTest::mousePress(timeline->viewport(), Qt::LeftButton, {}, ruler);
        QTest::mouseMove(timeline->viewport(), {timeline->width() - 20, 10});
        QTest::mouseRelease(timeline->viewport(), Qt::LeftButton, {}, {timeline->width() - 20, 10});
        QTRY_VERIFY(uploads() < 15360);
        const auto* table = child<QTableView>("Transfers")->model();
        const auto* row = findBy(
            window->traces().analysis()->profile.summary.transfers, [](const auto& one) { return one.count; },
            table->match(table->index(0, 0), Qt::DisplayRole, "upload")
                .at(0)
                .siblingAtColumn(2)
                .data(Qt::EditRole)
                .toULongLong());
        // A command counts where it ran, so the span's edge may part one from its call.
        QVERIFY(row && row->count + 1 >= uploads() && row->count <= uploads() + 1);
    }

    void aHungProgramShowsLiveAndCanBeStopped()
    {
        launch("traced/scenes hang");
        QTRY_VERIFY_WITH_TIMEOUT(
            window->traces().timeline() && window->traces().timeline()->trace().commands.size() == 2, 60000);
        QVERIFY(window->traces().tracing() && !child<QAction>("Run")->isEnabled());
        child<QAction>("Stop")->trigger();
        QTRY_VERIFY_WITH_TIMEOUT(isSettled(), 60000);
        VERIFY_CONTAINS(join(window->traces().timeline()->trace().remarks), "died in clFinish");
    }

    void twoTracesFromTheHistoryShowTheirDifference()
    {
        const auto entries = listHistory();
        Strings files;
        for (const auto& entry : entries)
            if (entry.kind == EntryKind::Trace)
                files.push_back(entry.file);
        window->open(files);
        QTRY_VERIFY_WITH_TIMEOUT(isSettled(), 60000);
        VERIFY_CONTAINS(child<QTextBrowser>("Difference")->toPlainText().toStdString(), "gone");

        saveFile(home / "bad.cltrace", "not a trace");
        window->open({home / "bad.cltrace"});
        QTRY_VERIFY(child<QLabel>("Message")->text().contains("is not a CLScope trace"));
        QCOMPARE(window->traces().file(), files.front());
    }

    void aLaunchInATraceOpensInTheKernelTab()
    {
        launch("examples/repeated_upload fixed");
        QTRY_VERIFY_WITH_TIMEOUT(isSettled(), 60000);
        child<QTableView>("Kernels")->selectRow(0);
        QTest::qWait(0); // the first dialog is deleted
        child<QTableView>("Kernels")->parent()->parent()->findChild<QPushButton*>("Tune this kernel")->click();
        QCOMPARE(child<QLineEdit>("Folder")->text(), BINARY_DIR);
        QTest::keyClick(child<QLineEdit>("Command"), Qt::Key_Return);
        QTRY_VERIFY_WITH_TIMEOUT(child<QPlainTextEdit>("Source")->isVisible(), 60000);
        VERIFY_CONTAINS(child<QPlainTextEdit>("Source")->toPlainText().toStdString(), "kernel void stir");
        QTRY_VERIFY_WITH_TIMEOUT(child<QLineEdit>("uint loops"), 60000);
        QVERIFY(child<QLineEdit>("uint* in")->text().endsWith(".in"));
    }

    void aButtonRecordsAWindowWhoseHostAndPhasesAreShown()
    {
        window->findChild<StartPage*>()->findChild<QPushButton*>("Trace a program")->click();
        child<QLineEdit>("Command")->setText(BINARY_DIR "/traced/hosts service");
        child<QCheckBox>("Begin later")->setChecked(true);
        QTest::keyClick(child<QLineEdit>("Command"), Qt::Key_Return);
        const auto& traces = window->traces();
        QTRY_VERIFY_WITH_TIMEOUT(traces.timeline() && !traces.timeline()->trace().kernels.empty(), 60000);
        QCOMPARE(child<QPushButton>("Recording")->text(), "Begin the recording");
        QVERIFY(traces.timeline()->trace().commands.empty());
        click("Recording");
        QTRY_VERIFY_WITH_TIMEOUT(traces.timeline()->trace().commands.size() > 200, 60000);
        click("Recording");
        QTRY_VERIFY_WITH_TIMEOUT(!traces.analysis()->profile.trace->recording, 60000);
        QVERIFY(traces.tracing());
        trigger("Stop");
        QTRY_VERIFY_WITH_TIMEOUT(isSettled(), 60000);
        QCOMPARE(traces.timeline()->trace().status, trace::TraceStatus::Complete);

        auto* phases = child<QComboBox>("Phase");
        Q_EMIT phases->activated(phases->findText("load"));
        QTRY_COMPARE(traces.analysis()->profile.summary.calls.size(), 1U);
        click("Clear the selection");
        QTRY_VERIFY(traces.analysis()->profile.isWhole());
        if (traces.timeline()->trace().samples.empty())
            QSKIP("The system allows no sampling.");
        child<QTabWidget>("Views of the trace")->setCurrentIndex(5);
        QTest::keyClick(child<QComboBox>("State of the threads"), Qt::Key_Down); // sleeping
        auto* flame = static_cast<FlameView*>(child<QWidget>("Flame graph"));
        const auto nameOf = [&](const trace::FlameBox& box) {
            return traces.timeline()->trace().stacks.top(box.stack).function;
        };
        const auto* pace = findBy(flame->boxes(), nameOf, "pace");
        QVERIFY(pace);
        QTest::mouseClick(flame, Qt::LeftButton, {}, flame->placeOf(*pace).center().toPoint());
        QCOMPARE(flame->placeOf(*pace).width(), flame->width());
        const auto* table = child<QTableView>("Host functions")->model();
        QCOMPARE(table->match(table->index(0, 0), Qt::DisplayRole, "pace").size(), 1);
    }

    void twoRanksOpenAsOneProgram()
    {
        const Shell run(home, "for r in 0 1; do PMI_RANK=$r clscope trace -o 'r{rank}.cltrace' -- scenes routes; done");
        window->open({home / "r0.cltrace", home / "r1.cltrace"});
        QTRY_VERIFY_WITH_TIMEOUT(isSettled() && child<QLabel>("Conclusion"), 60000);
        VERIFY_CONTAINS(textOf("Conclusion"), "The slowest is rank ");
    }

    void aMistakeInTheDialogIsNamedThere()
    {
        launch("./app 'unclosed");
        VERIFY_CONTAINS(child<QLabel>("Problem with the command")->text().toStdString(), "quotation mark");
        QVERIFY(!window->traces().tracing());
    }
};

REGISTER_TEST(TraceWindowTest)
#include "test_trace_window.moc"
