#include "ui/shell/appearance.h"
#include "ui/charts/painting.h"

#include <QApplication>
#include <QDBusConnection>
#include <QDBusPendingCallWatcher>
#include <QDBusPendingReply>
#include <QPalette>
#include <QSettings>
#include <QWidget>

namespace clscope {
namespace {

constexpr auto portalPath = "/org/freedesktop/portal/desktop";
constexpr auto portalInterface = "org.freedesktop.portal.Settings";
const QString appearanceGroup = "org.freedesktop.appearance";
const QString schemeKey = "color-scheme";

QPalette paletteFor(bool dark)
{
    const QColor window = dark ? QColor(0x2d, 0x30, 0x34) : QColor(0xef, 0xef, 0xef);
    const QColor text = dark ? QColor(0xe6, 0xe8, 0xea) : QColor(Qt::black);
    QPalette palette(dark ? window.lighter(104) : window, window);
    for (const auto role : {QPalette::WindowText, QPalette::Text, QPalette::ButtonText, QPalette::ToolTipText}) {
        palette.setColor(role, text);
        palette.setColor(QPalette::Disabled, role, QColor(0x88, 0x88, 0x88));
    }
    for (const auto role : {QPalette::Base, QPalette::ToolTipBase})
        palette.setColor(role, dark ? QColor(0x1e, 0x20, 0x23) : QColor(Qt::white));
    palette.setColor(QPalette::AlternateBase, dark ? QColor(0x26, 0x28, 0x2c) : QColor(0xf7, 0xf7, 0xf7));
    palette.setColor(QPalette::PlaceholderText, dark ? QColor(0xb8, 0xbc, 0xc0) : QColor(0x5a, 0x5a, 0x5a));
    palette.setColor(QPalette::Highlight, QColor(0x1f, 0x7f, 0xbf));
    palette.setColor(QPalette::HighlightedText, Qt::white);
    palette.setColor(QPalette::Link, dark ? QColor(0x6c, 0xb8, 0xf0) : QColor(0x00, 0x5a, 0xb4));
    return palette;
}

} // namespace

Appearance::Appearance()
{
    apply();
    // Without the address, libdbus would try to start a bus of its own.
    if (qEnvironmentVariableIsEmpty("DBUS_SESSION_BUS_ADDRESS"))
        return;
    auto bus = QDBusConnection::sessionBus();
    bus.connect({}, portalPath, portalInterface, "SettingChanged", this,
                SLOT(settingChanged(QString, QString, QDBusVariant)));
    auto read = QDBusMessage::createMethodCall("org.freedesktop.portal.Desktop", portalPath, portalInterface, "Read");
    read << appearanceGroup << schemeKey;
    connect(new QDBusPendingCallWatcher(bus.asyncCall(read), this), &QDBusPendingCallWatcher::finished, this,
            [this](const QDBusPendingCall* call) {
                // This method wraps its answer twice.
                if (const QDBusPendingReply<QDBusVariant> reply = *call; reply.isValid())
                    settingChanged(appearanceGroup, schemeKey, reply.value().variant().value<QDBusVariant>());
            });
}

Appearance::Choice Appearance::choice()
{
    return static_cast<Choice>(std::clamp(QSettings().value("theme").toInt(), 0, 2));
}

void Appearance::choose(Choice choice)
{
    QSettings().setValue("theme", static_cast<int>(choice));
    apply();
}

void Appearance::settingChanged(const QString& group, const QString& key, const QDBusVariant& value)
{
    if (group != appearanceGroup || key != schemeKey)
        return;
    m_preference = value.variant().toUInt();
    apply();
}

void Appearance::apply() const
{
    QApplication::setPalette(QPalette()); // the desktop's own
    const bool system = choice() == Choice::System;
    const bool dark = system ? m_preference == 1 : choice() == Choice::Dark;
    if ((!system || m_preference == 1 || m_preference == 2) && dark != Theme::of(QApplication::palette()).dark())
        QApplication::setPalette(paletteFor(dark));
    // A widget with a style sheet keeps the colours that it had when the sheet was set.
    for (auto* widget : QApplication::allWidgets())
        if (const auto sheet = widget->styleSheet(); !sheet.isEmpty()) {
            widget->setStyleSheet({});
            widget->setStyleSheet(sheet);
        }
}

} // namespace clscope
