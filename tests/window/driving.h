// The real window in a sandbox, and its parts by name.
#pragma once

#include "support.h"

#include "ui/shell/main_window.h"

#include <QAbstractButton>
#include <QTextBrowser>

namespace clscope {

struct WindowDriver {
    Sandbox home;
    std::unique_ptr<MainWindow> window;

    void openWindow()
    {
        window.reset();
        window = std::make_unique<MainWindow>();
        window->show();
        QTRY_VERIFY_WITH_TIMEOUT(!window->workspace().discovering(), 60000);
    }

    template <class Child>
    Child* child(const QString& name)
    {
        return window->findChild<Child*>(name);
    }

    void click(const QString& button) { QTest::mouseClick(child<QAbstractButton>(button), Qt::LeftButton); }
    void trigger(const QString& action) { child<QAction>(action)->trigger(); }

    void type(const QString& name, const QString& text)
    {
        child<QLineEdit>(name)->clear();
        QTest::keyClicks(child<QLineEdit>(name), text);
    }

    /// Of a label or a document.
    std::string textOf(const QString& name)
    {
        const auto* label = child<QLabel>(name);
        return (label ? label->text() : child<QTextBrowser>(name)->toPlainText()).toStdString();
    }
};

} // namespace clscope
