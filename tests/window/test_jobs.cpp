// The start page's jobs and the dashboard, in the real window, on two devices of PoCL.
#include "window/driving.h"

#include "analysis/dashboard.h"
#include "runs/history.h"
#include "ui/charts/chart_view.h"
#include "ui/kernel/kernel_page.h"

#include <QFileDialog>
#include <QPushButton>

using namespace clscope;

class JobsTest : public QObject, WindowDriver {
    Q_OBJECT

    void select(int device, Qt::KeyboardModifiers keys = {})
    {
        auto* tree = child<QTreeWidget>("Devices");
        QTest::mouseClick(tree->viewport(), Qt::LeftButton, keys,
                          tree->visualItemRect(tree->topLevelItem(0)->child(device)).center());
        QTRY_VERIFY(!window->workspace().recalling());
    }

    void awaitTheRun()
    {
        QTRY_VERIFY_WITH_TIMEOUT(window->workspace().running(), 60000);
        QTRY_VERIFY_WITH_TIMEOUT(!window->workspace().running(), 600000);
    }

    void measure(const Strings& devices)
    {
        window->workspace().start(
            {.selectors = {"transfer.h2d"}, .devices = devices, .sizes = {4 * KiB, 64 * KiB, MiB}});
        awaitTheRun();
    }

    std::string nameOf(std::size_t device)
    {
        return window->workspace().inventories().at("").devices().at(device).name;
    }

    /// Every line of the command's advice is in the window, which sets them out otherwise.
    void verifyAdvice(const std::string& options, std::size_t device)
    {
        const auto text =
            Invocation(home, "advise " + historyPath(window->workspace().runs().front()->id) + options).out;
        const auto start = text.find("Advice for " + nameOf(device));
        QVERIFY(start != std::string::npos);
        const auto squeezed = [](const std::string& some) { return join(words(some), ""); };
        VERIFY_CONTAINS(squeezed(textOf("Advice")),
                        squeezed(withoutFlags(text.substr(start, std::min(text.find("Advice for", start + 1),
                                                                          text.find(", or run:", start)) -
                                                                     start))
                                     .toStdString()));
        QVERIFY(textOf("Advice").find(nameOf(1 - device)) == std::string::npos);
    }

private Q_SLOTS:
    void initTestCase() { qputenv("POCL_DEVICES", "basic pthread"); }

    void init() { openWindow(); }

    void cleanup()
    {
        window.reset();
        std::filesystem::remove_all(historyFolder());
    }

    void oneClickMeasuresTheWholeDevice()
    {
        select(1);
        QCOMPARE(textOf("Device on show"), nameOf(1));
        click("Measure this device");
        const auto tile = [&](const char* name) {
            return child<QAbstractButton>(name)->accessibleDescription().toStdString();
        };
        QTRY_VERIFY_WITH_TIMEOUT(tile("Transfers").find("GB/s") != std::string::npos, 120000);
        QVERIFY(window->workspace().running());
        awaitTheRun();
        QCOMPARE(textOf("Device of the results"), nameOf(1));
        for (const auto& [name, words] : {std::pair{"Transfers", "GB/s"},
                                          {"Migration", "Nothing moves"},
                                          {"SVM", "GB/s"},
                                          {"Memory", "read, at"},
                                          {"Compute", "GFLOP/s"},
                                          {"Launch cost", "round trip"}})
            VERIFY_CONTAINS(tile(name), words);
        VERIFY_CONTAINS(textOf("Findings about the device"), "Upload ");
        click("Memory");
        QVERIFY(child<ChartView>("Chart")->isVisible());
        QCOMPARE(child<ChartView>("Chart")->figure()->experiment.id, "memory.bandwidth");
    }

    void eachDeviceShowsItsOwnLastResults()
    {
        measure({"0:0"});
        select(1);
        QVERIFY(window->workspace().runs().empty());
        QVERIFY(child<QPushButton>("Measure this device")->isVisible());
        QCOMPARE(textOf("Device on show"), nameOf(1));
        measure({"0:1"});
        openWindow();
        for (const int device : {0, 1, 0}) {
            select(device);
            QCOMPARE(textOf("Device of the results"), nameOf(device));
            QCOMPARE(mapped(window->workspace().runs().front()->devices, &Device::name), Strings{nameOf(device)});
        }
    }

    void aRunThatWasStoppedOrDeletedDoesNotStandForItsDevice()
    {
        measure({"0:0"});
        const auto whole = window->workspace().runs().front()->id;
        window->workspace().start({.devices = {"0:0"}});
        trigger("Stop");
        QTRY_VERIFY_WITH_TIMEOUT(!window->workspace().running(), 60000);
        trigger("Advice");
        VERIFY_CONTAINS(textOf("Advice"), "The run did not finish");
        select(1);
        QVERIFY(child<QPushButton>("Measure this device")->isVisible());
        select(0);
        QCOMPARE(window->workspace().runs().front()->id, whole);
        std::filesystem::remove_all(historyFolder());
        select(1);
        select(0);
        QVERIFY(window->workspace().runs().empty());
    }

    void twoSelectedDevicesAreCompared()
    {
        measure({"0:0"});
        measure({"0:1"});
        select(0);
        select(1, Qt::ControlModifier);
        trigger("Compare");
        VERIFY_CONTAINS(textOf("Verdict"), " 5 curves");
        VERIFY_CONTAINS(Invocation(home, "advise --size 64k -d 0:0").out, "Advice for " + nameOf(0));
    }

    void adviceFollowsTheDeviceTheRunAndTheSize()
    {
        measure({"0:0"});
        const auto first = historyPath(window->workspace().runs().front()->id);
        measure({"0:0", "0:1"});
        trigger("Advice");
        select(1);
        verifyAdvice("", 1);
        type("Size of your data", "100 KiB");
        verifyAdvice(" --size 100KiB", 1);
        select(0);
        verifyAdvice(" --size 100KiB", 0);
        window->open({first});
        verifyAdvice(" --size 100KiB", 0);
        type("Frames a second", "60");
        type("Milliseconds of your kernel", "2.5");
        verifyAdvice(" --size 100KiB --rate 60 --kernel-ms 2.5", 0);
    }

    void measuringASizeUsesTheDeviceOnShowAndNotTheTickedOne()
    {
        measure({"0:1"});
        trigger("Advice");
        type("Size of your data", "8 KiB");
        click("Measure this size");
        awaitTheRun();
        verifyAdvice(" --size 8KiB", 1);
        trigger("Open example");
        click("Measure this size");
        QVERIFY(!window->workspace().running());
        VERIFY_CONTAINS(textOf("Message"), "is not among the devices");
    }

    void aKernelIsTunedAndThenIsRecent()
    {
        saveFile(
            home / "mine.cl",
            "kernel void k(global const float* a, global float* b) { b[get_global_id(0)] = a[get_global_id(0)]; }");
        type("Sizes", "64k");
        QTimer::singleShot(0, [&] {
            auto* dialog = window->findChild<QFileDialog*>();
            dialog->findChild<QLineEdit*>("fileNameEdit")->setText(qt(home / "mine.cl"));
            static_cast<QDialog*>(dialog)->accept();
        });
        click("Tune a kernel");
        trigger("Run");
        awaitTheRun();
        VERIFY_CONTAINS(textOf("Results of the kernel"), "Best at 64 KiB");

        openWindow();
        auto* recent = child<QTreeWidget>("Recent files");
        QTRY_COMPARE(recent->topLevelItemCount(), 2);
        recent->setCurrentItem(recent->topLevelItem(0));
        QTest::keyClick(recent, Qt::Key_Return);
        QVERIFY(child<QPlainTextEdit>("Source")->isVisible());
    }

    void aKernelIsExplainedBesideItsSource()
    {
        saveFile(home / "columns.cl", "kernel void k(global const float* a, global float* b, int w) {\n"
                                      "    const int x = get_global_id(0), y = get_global_id(1);\n"
                                      "    b[x * w + y] = a[y * w + x];\n}\n");
        window->findChild<KernelPage*>()->open(home / "columns.cl");
        child<QTabWidget>("Views")->setCurrentWidget(window->findChild<KernelPage*>());
        type("Sizes", "64M");
        window->findChild<QAction*>("NVIDIA")->trigger();
        auto* causes = child<QListWidget>("Causes");
        QTRY_VERIFY_WITH_TIMEOUT(causes->count() > 1, 60000);
        VERIFY_CONTAINS(causes->item(0)->text().toStdString(), "Line 3: Neighbouring work-items");
        auto* source = dynamic_cast<SourceView*>(child<QPlainTextEdit>("Source"));
        QCOMPARE(source->textCursor().blockNumber(), 2);
        QCOMPARE(source->shareOf(3), 1.0);
        QCOMPARE(source->shareOf(2), 0.0);
        QVERIFY(child<QWidget>("Lanes")->isVisible());
        QVERIFY(child<QWidget>("Lanes")->accessibleDescription().startsWith("32 sectors of 32 bytes in b"));
    }

    void anExplanationWaitsForTheSettingsAndAnswersAnEdit()
    {
        saveFile(home / "s.cl", "kernel void k(global float* a, int last) { a[last] = 2; }\n");
        QCOMPARE(
            Invocation(home,
                       "kernel s.cl --arg a=zero[5000] --arg last=4999 --global 1 --local 1 --sizes 4KiB --save s.json")
                .status,
            0);
        auto* page = window->findChild<KernelPage*>();
        window->open({home / "s.json"});
        page->explainFor(""); // before it is built
        QTRY_VERIFY_WITH_TIMEOUT(page->explanation(), 120000);
        QVERIFY(contains(page->explanation()->subject.setup.arguments, "last=4999"));
        QVERIFY(child<QAction>("Save report")->isEnabled());

        saveFile(home / "s.cl", replaced(home.read("s.cl"), "= 2", "= 3"));
        QTRY_VERIFY_WITH_TIMEOUT(child<QLabel>("Edited since")->isVisible(), 60000);
        page->explainFor("");
        QTRY_VERIFY_WITH_TIMEOUT(textOf("Verdict on the kernel").find("before the edit") != std::string::npos, 120000);
        VERIFY_CONTAINS(textOf("Warning about the kernel"), "OUTPUT HAS CHANGED");
        QVERIFY(!child<QLabel>("Edited since")->isVisible());
    }

    void aSummaryWithNoTilesBeginsAtTheTop()
    {
        QCOMPARE(Invocation(home, "run transfer.host --sizes 4KiB -o host.json").status, 0);
        window->open({home / "host.json"});
        auto* details = child<DocumentView>("Summary");
        QTRY_VERIFY(details->isVisible() && textOf("Summary").find("memcpy") != std::string::npos);
        QTRY_VERIFY(details->y() < 150);
    }
};

REGISTER_TEST(JobsTest)
#include "test_jobs.moc"
