// Clicks through the real window, on PoCL.
#include "window/driving.h"

#include "ui/charts/chart_view.h"
#include "ui/shell/main_window.h"

#include <QAbstractItemModelTester>
#include <QCheckBox>
#include <QClipboard>
#include <QFileDialog>
#include <QListWidget>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>
#include <QSignalSpy>
#include <QStyleOption>
#include <QTableView>
#include <QTextBlock>
#include <QToolBar>

using namespace clscope;

class WindowTest : public QObject, WindowDriver {
    Q_OBJECT

    void press(const QString& action)
    {
        QTest::mouseClick(child<QToolBar>("Main")->widgetForAction(child<QAction>(action)), Qt::LeftButton);
    }

    void saveAs(const QString& action, const std::string& name)
    {
        QTimer::singleShot(0, [&] {
            auto* dialog = window->findChild<QFileDialog*>();
            dialog->findChild<QLineEdit*>("fileNameEdit")->setText(qt(home / name));
            static_cast<QDialog*>(dialog)->accept();
        });
        child<QAction>(action)->trigger();
    }

private Q_SLOTS:
    void init()
    {
        QSettings().setValue("selectors", "transfer");
        openWindow();
        type("Sizes", "4k..64k");
        QTRY_VERIFY(child<QAction>("Run")->isEnabled());
    }
    void cleanup() { window.reset(); }

    void hintsAndEmptyBoxesShowOnADarkPalette()
    {
        QStyleOptionButton option;
        option.palette = QPalette(QColor(40, 40, 40));
        option.palette.setColor(QPalette::PlaceholderText, Qt::black);
        QApplication::style()->polish(option.palette);
        QVERIFY(option.palette.color(QPalette::PlaceholderText).lightness() > 128);
        QImage box(14, 14, QImage::Format_RGB32);
        box.fill(Qt::black);
        option.rect = box.rect();
        QPainter painter(&box);
        QApplication::style()->drawPrimitive(QStyle::PE_IndicatorItemViewItemCheck, &option, &painter);
        QVERIFY(box.pixelColor(0, 7).lightness() > 128);
    }

    void runDrawsCurvesAndSavesWhatTheCommandLineSaves()
    {
        press("Run");
        QTRY_VERIFY_WITH_TIMEOUT(!window->workspace().running(), 120000);
        auto* chart = child<ChartView>("Chart");
        chart->repaint();
        QCOMPARE(chart->figure()->curves.size(), 5U);
        QCOMPARE(chart->figure()->xs.size(), 5U);
        QTest::mouseClick(chart, Qt::LeftButton, {}, chart->layoutOfFigure().plot.center().toPoint());
        VERIFY_CONTAINS(textOf("Command for the point"), "--sizes 16KiB");
        QTest::mouseClick(chart, Qt::LeftButton, {}, chart->layoutOfFigure().legend[0].first.center().toPoint());
        QCOMPARE(chart->figure()->options.hidden, Strings{"paged, direct"});
        QTest::mouseClick(child<QPushButton>("Reset view"), Qt::LeftButton);

        saveAs("Save results", "r.json");
        saveAs("Save chart", "window.png");
        saveAs("Save report", "window.html");
        QCOMPARE(Invocation(home, "chart r.json --experiment transfer.h2d -o line.png").status, 0);
        QCOMPARE(Invocation(home, "report r.json -o line.html").status, 0);
        QCOMPARE(QImage(qt(home / "window.png")), QImage(qt(home / "line.png")));
        QVERIFY(home.read("window.html") == home.read("line.html"));

        child<QTabWidget>("Setup")->setCurrentIndex(2);
        QTRY_COMPARE(child<QTreeWidget>("History")->topLevelItemCount(), 1);
    }

    void stopKeepsWhatWasMeasured()
    {
        type("Sizes", "4k..256m");
        press("Run");
        QTRY_COMPARE_WITH_TIMEOUT(window->workspace().runs().front()->series.front().status, Status::Ok, 60000);
        press("Stop");
        QTRY_VERIFY_WITH_TIMEOUT(!window->workspace().running(), 60000);
        QCOMPARE(window->workspace().runs().front()->status, RunStatus::Cancelled);
        QVERIFY(window->workspace().runs().front()->series.front().points.front().value);
    }

    void duringARunATitleIsKeptAndF5Waits()
    {
        type("Sizes", "4k..256m");
        press("Run");
        child<QAction>("Look for devices again")->trigger();
        QVERIFY(!window->workspace().discovering());

        const auto file = historyPath(window->workspace().runs().front()->id);
        QTRY_VERIFY(std::filesystem::exists(file));
        window->workspace().adoptAnnotation(*annotate(file, {"Edited"}));
        QSignalSpy lookedAgain(&window->workspace(), &Workspace::discovered);
        press("Stop");
        QTRY_COMPARE_WITH_TIMEOUT(lookedAgain.count(), 1, 60000);
        QCOMPARE(window->workspace().runs().front()->title, "Edited");
        QCOMPARE(loadResults(file)->title, "Edited");
    }

    void inputIsCheckedAsItIsTyped()
    {
        type("transfer.h2d:depth", "0");
        QTRY_VERIFY(!child<QAction>("Run")->isEnabled());
        VERIFY_CONTAINS(textOf("Plan"), "from 1 to 256");
        type("transfer.h2d:depth", "4");
        QTRY_VERIFY(child<QAction>("Run")->isEnabled());
        press("Copy command line");
        QCOMPARE(QApplication::clipboard()->text(),
                 "clscope run transfer -d 0:0 --sizes 4KiB..64KiB --set transfer.h2d:depth=4");
    }

    void aKernelIsBuiltAgainWhenSavedAndItsErrorsLeadToTheirLines()
    {
        saveFile(home / "k.cl", "\nkernel void k(global float* a, float by)\n{ a[get_global_id(0)] *= typo; }");
        window->open({home / "k.cl"});
        auto* log = child<QListWidget>("Build log");
        QTRY_VERIFY_WITH_TIMEOUT(log->isVisible(), 60000);
        QTest::mouseClick(log->viewport(), Qt::LeftButton, {},
                          log->visualItemRect(log->findItems("typo", Qt::MatchContains).at(0)).topLeft() +
                              QPoint(5, 5));
        QCOMPARE(child<QPlainTextEdit>("Source")->textCursor().blockNumber() + 1, 3);

        saveFile(home / "k.cl", replaced(home.read("k.cl"), "typo", "by"));
        QTRY_VERIFY_WITH_TIMEOUT(child<QLineEdit>("float by"), 60000);
        type("float by", "1/");
        QTRY_VERIFY(!child<QAction>("Run")->isEnabled());
        type("float by", "0.5");
        type("Work-groups", "64");
        QTRY_VERIFY(child<QAction>("Run")->isEnabled());
        child<QCheckBox>("Include in Run")->click();
        press("Copy command line");
        VERIFY_CONTAINS(QApplication::clipboard()->text().toStdString(),
                        "k.cl --name k --arg by=0.5 --global n --local 64 transfer");
        press("Run");
        QTRY_VERIFY_WITH_TIMEOUT(!window->workspace().running(), 240000);
        VERIFY_CONTAINS(textOf("Results of the kernel"), "Best at 64 KiB");
        child<QAction>("Summary")->trigger();
        QTRY_VERIFY(textOf("Findings about the device").find("Best at 64 KiB") != std::string::npos);
        QVERIFY(textOf("Summary").find("Best at") == std::string::npos);
    }

    void anEditedKernelRunsBesideItsLastResultAndIsSavedOnlyOnRequest()
    {
        const std::string original = "kernel void k(global float* a) { a[get_global_id(0)] *= 2; }\n";
        saveFile(home / "e.cl", original);
        window->open({home / "e.cl"});
        type("Work-groups", "auto");
        window->activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(window.get()));
        auto* source = child<QPlainTextEdit>("Source");
        const auto results = [&] { return child<QTextBrowser>("Results of the kernel")->toPlainText(); };
        const auto profile = [&] {
            QTRY_VERIFY_WITH_TIMEOUT(child<QAction>("Run")->isEnabled(), 60000);
            QTest::keyClick(source, Qt::Key_R, Qt::ControlModifier);
            QTRY_VERIFY_WITH_TIMEOUT(window->workspace().running(), 60000);
            QTRY_VERIFY_WITH_TIMEOUT(!window->workspace().running(), 240000);
        };
        profile();
        QVERIFY(!source->document()->firstBlock().layout()->formats().empty());
        QVERIFY(source->find("2;"));
        QTest::keyClicks(source, "3");
        QTRY_COMPARE_WITH_TIMEOUT(source->extraSelections().size(), 1, 60000);
        VERIFY_CONTAINS(source->extraSelections()[0].format.toolTip().toStdString(), "expected ';'");
        QTest::keyClicks(source, ";");
        profile();
        VERIFY_CONTAINS(results().toStdString(), "and last time");
        QVERIFY(results().startsWith("⚠ The output has changed"));
        QVERIFY(child<ChartView>("Configurations")->figure());
        QCOMPARE(home.read("e.cl"), original);
        QTest::keyClick(source, Qt::Key_S, Qt::ControlModifier);
        QCOMPARE(home.read("e.cl"), replaced(original, "2;", "3;"));

        saveFile(home / "another.cl", original);
        QVERIFY(child<QTextBrowser>("Results of the kernel")->isVisible());
        window->open({home / "another.cl"});
        QVERIFY(!child<QTextBrowser>("Results of the kernel")->isVisible());
    }

    void theExampleFillsEveryView()
    {
        const QAbstractItemModelTester tester(child<QTableView>("Points")->model());
        child<QAction>("Open example")->trigger();
        trigger("Advice");
        type("Size of your data", "3 MiB");
        VERIFY_CONTAINS(textOf("Advice"), "For an upload of 3 MiB, use");
        child<QAction>("Table")->trigger();
        QTest::mouseClick(child<QPushButton>("Copy all"), Qt::LeftButton);
        VERIFY_CONTAINS(QApplication::clipboard()->text().toStdString(), "transfer.h2d\tpinned-direct\t4096\t");

        const auto shown = window->workspace().runs();
        saveFile(home / "other.json", "{}");
        window->open({home / "other.json"});
        VERIFY_CONTAINS(textOf("Message"), "another program's");
        QVERIFY(window->workspace().runs() == shown);
    }
};

REGISTER_TEST(WindowTest)
#include "test_window.moc"
