// Light or dark: as the desktop prefers, or as the user chose.
#pragma once

#include <QDBusVariant>
#include <QObject>

namespace clscope {

/// Qt 6.4 follows KDE's colours, but not the preference that GNOME and others publish by the desktop portal.
class Appearance : public QObject {
    Q_OBJECT

public:
    enum class Choice { System, Light, Dark };

    Appearance();
    static Choice choice();
    void choose(Choice choice);

private Q_SLOTS:
    void settingChanged(const QString& group, const QString& key, const QDBusVariant& value);

private:
    void apply() const;

    unsigned m_preference = 0; ///< the portal's: none, dark or light
};

} // namespace clscope
