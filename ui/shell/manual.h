// The manual, built in, for F1.
#pragma once

#include <QTextBrowser>

namespace clscope {

class Manual : public QTextBrowser {
public:
    /// A window of its own, which closes with `parent`.
    explicit Manual(QWidget* parent);
    /// Such as "window.md#traces".
    void open(const QUrl& place);

protected:
    void keyPressEvent(QKeyEvent* event) override;

private:
    QString m_page;
};

} // namespace clscope
