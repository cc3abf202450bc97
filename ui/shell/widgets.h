// Small widgets and helpers that several views use. None of them interprets markup.
#pragma once

#include "ui/shell/qt_text.h"

#include <QBoxLayout>
#include <QFrame>
#include <QLabel>
#include <QTextBrowser>

class QAbstractItemView;
class QComboBox;
class QLineEdit;
class QPushButton;
class QTableView;
class QTabWidget;

namespace clscope {

/// The core names a flag in an aside, "(option --flag)", and the window has a control in its place.
QString withoutFlags(std::string_view text);
/// Also without the sentences that give a command, for the window has a button in its place.
std::string withoutCommands(const std::string& text);
QLabel* plainLabel(std::string_view text = {});
/// And makes it bold.
QLabel* enlarge(QLabel* label, double factor);
QPushButton* button(const QString& text, std::function<void()> clicked);
/// Gives the widget the name by which screen readers, and tests, know it.
template <class Widget>
Widget* named(Widget* widget, const QString& name)
{
    widget->setAccessibleName(name);
    widget->setObjectName(name);
    return widget;
}
/// Side by side. A null is a gap that stretches.
QHBoxLayout* row(std::initializer_list<QWidget*> widgets);
/// Text and data. Leaves the list alone if it is the same, for it may be open.
void offer(QComboBox* box, const std::vector<std::pair<std::string, QVariant>>& items, const QVariant& current);
/// Reads the field's text, if it has any, and marks the field if that throws InputError.
void readField(QLineEdit* edit, const std::function<void(const std::string&)>& read);
void markInvalid(QWidget* widget, bool invalid);
/// The Tab key would stick at a bar that is merely hidden.
void showTabBar(QTabWidget* tabs, bool shown);

void copyText(std::string_view text);
/// Adds Copy, by shortcut and menu: the selected rows, as a spreadsheet takes them.
void makeCopyable(QAbstractItemView* view);
/// And copyable. The first columns get these widths, in letters.
void makeSortable(QTableView* view, std::initializer_list<int> widths);

/// A problem or a confirmation, inline, with at most one thing to do about it.
class Banner : public QFrame {
public:
    Banner();
    void say(std::string_view text, bool warning = true, const QString& action = {}, std::function<void()> act = {});

private:
    QLabel* m_text = named(plainLabel(), "Message");
    QPushButton* m_action;
    std::function<void()> m_act;
};

class DocumentView : public QTextBrowser {
public:
    DocumentView();
    /// Keeps the scroll position, and does nothing if nothing changed.
    void display(const Document& document);
    /// Makes it as tall as its text, for a page that scrolls as a whole.
    void unroll();

private:
    std::string m_html;
};

} // namespace clscope
