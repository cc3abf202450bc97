// What people expect of any window: themes, help, the keyboard, names for screen readers, and a small screen.
#include "window/driving.h"

#include "ui/shell/manual.h"

#include <QAccessible>
#include <QDBusConnection>
#include <QDBusMessage>
#include <QSplitter>
#include <QTextBlock>

using namespace clscope;

/// Stands in for a desktop that prefers dark.
class Portal : public QObject {
    Q_OBJECT
    Q_CLASSINFO("D-Bus Interface", "org.freedesktop.portal.Settings")

public Q_SLOTS:
    // NOLINTNEXTLINE(readability-identifier-naming): the portal names it
    QDBusVariant Read(const QString&, const QString&) { return QDBusVariant(QVariant::fromValue(QDBusVariant(1U))); }
};

class HabitsTest : public QObject, WindowDriver {
    Q_OBJECT

    QProcess bus;

    static bool isDark() { return QApplication::palette().color(QPalette::Base).lightness() < 128; }

    /// With results, a comparison, a kernel and a trace open.
    void onEveryTab(const std::function<void()>& check)
    {
        auto* tabs = child<QTabWidget>("Views");
        check();
        click("Tune an example kernel");
        trigger("Open example");
        const auto run = window->workspace().runs().front();
        window->workspace().show({run, std::make_shared<Run>(*run)});
        window->open({SOURCE_DIR "/tests/data/trace-version-1.cltrace"});
        QTRY_VERIFY(window->traces().analysis());
        QTRY_VERIFY_WITH_TIMEOUT(child<QWidget>("Work-groups")->isEnabled(), 60000);
        for (int tab = 0; tab < tabs->count(); ++tab) {
            tabs->setCurrentIndex(tab);
            auto* inner = tabs->currentWidget()->findChild<QTabWidget*>();
            for (int part = 0; part < (inner ? inner->count() : 1); ++part) {
                if (inner)
                    inner->setCurrentIndex(part);
                child<QTabWidget>("Setup")->setCurrentIndex(tab % 3);
                QTest::qWait(30);
                check();
            }
        }
    }

    QList<QWidget*> controls()
    {
        auto all = window->findChildren<QWidget*>();
        all.removeIf([](const QWidget* one) {
            return !one->isVisible() || !one->isEnabled() || !(one->focusPolicy() & Qt::TabFocus) ||
                   one->focusProxy() || one->inherits("QTabBar");
        });
        return all;
    }

private Q_SLOTS:
    void initTestCase()
    {
        bus.start("dbus-daemon", {"--session", "--print-address", "--address=unix:dir=" + qt(home.path())});
        QVERIFY(bus.waitForReadyRead());
        qputenv("DBUS_SESSION_BUS_ADDRESS", bus.readLine().trimmed());
    }

    void cleanupTestCase()
    {
        bus.kill();
        bus.waitForFinished();
    }

    void init() { openWindow(); }

    void cleanup() { window.reset(); }

    void theThemeFollowsTheDesktopUnlessOneIsChosen()
    {
        QVERIFY(!isDark());
        auto desktop = QDBusConnection::connectToBus(qEnvironmentVariable("DBUS_SESSION_BUS_ADDRESS"), "desktop");
        Portal portal;
        QVERIFY(desktop.registerObject("/org/freedesktop/portal/desktop", &portal, QDBusConnection::ExportAllSlots));
        QVERIFY(desktop.registerService("org.freedesktop.portal.Desktop"));
        openWindow();
        QTRY_VERIFY(isDark());
        trigger("Light");
        QVERIFY(!isDark());
        trigger("As the system");
        QVERIFY(isDark());
        desktop.send(QDBusMessage::createSignal("/org/freedesktop/portal/desktop", "org.freedesktop.portal.Settings",
                                                "SettingChanged")
                     << "org.freedesktop.appearance" << "color-scheme" << QVariant::fromValue(QDBusVariant(0U)));
        QTRY_VERIFY(!isDark());
    }

    void helpOpensAtTheViewsOwnHeading()
    {
        auto* tabs = child<QTabWidget>("Views");
        for (int tab = 0; tab < tabs->count(); ++tab) {
            tabs->setCurrentIndex(tab);
            trigger("Help on this view");
            const auto block = child<QTextBrowser>("Manual")->textCursor().block();
            const auto wanted = tabs->currentWidget()->property("manual").toString().section('#', 1);
            QCOMPARE(block.text().toLower().replace(' ', '-'), wanted);
        }
    }

    void everyControlHasAName()
    {
        Strings nameless;
        onEveryTab([&] {
            for (auto* control : controls())
                if (QAccessible::queryAccessibleInterface(control)->text(QAccessible::Name).isEmpty() &&
                    control->accessibleName().isEmpty())
                    addOnce(nameless, std::string(control->metaObject()->className()) + " in " +
                                          control->parent()->metaObject()->className());
        });
        QVERIFY2(nameless.empty(), join(nameless).c_str());
    }

    void tabReachesEveryControlAndNoneTrapsIt()
    {
        window->activateWindow();
        QVERIFY(QTest::qWaitForWindowActive(window.get()));
        Strings missed;
        onEveryTab([&] {
            auto left = controls();
            child<QWidget>("Devices")->setFocus();
            for (auto turns = 2 * left.size() + 10; turns > 0; --turns) {
                left.removeAll(QApplication::focusWidget());
                // In the source, Tab indents.
                const bool editing = QApplication::focusWidget()->objectName() == "Source";
                QTest::keyClick(QApplication::focusWidget(), editing ? Qt::Key_F6 : Qt::Key_Tab);
            }
            for (const auto* control : left)
                addOnce(missed, control->objectName().toStdString() + " " + control->metaObject()->className());
        });
        QVERIFY2(missed.empty(), join(missed).c_str());
    }

    void everyViewFitsASmallScreen()
    {
        onEveryTab([&] {
            QCOMPARE_LE(window->minimumSizeHint().width(), 1280);
            QCOMPARE_LE(window->minimumSizeHint().height(), 660);
        });
    }

    void theLayoutIsRemembered()
    {
        child<QSplitter>("Devices and set-up")->setSizes({300, 250});
        child<QTabWidget>("Setup")->setCurrentIndex(2);
        const auto share = [&] {
            const auto sizes = child<QSplitter>("Devices and set-up")->sizes();
            return 10 * sizes[0] / (sizes[0] + sizes[1]);
        };
        const int before = share();
        window->close();
        openWindow();
        QCOMPARE(share(), before);
        QCOMPARE(child<QTabWidget>("Setup")->currentIndex(), 2);
    }
};

REGISTER_TEST(HabitsTest)
#include "test_habits.moc"
