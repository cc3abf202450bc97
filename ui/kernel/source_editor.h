// A kernel's file as it is being edited, with its build log. The file is written only when the user says so.
#pragma once

#include "kernel/explain/explanation.h"
#include "ui/shell/source_view.h"
#include "ui/shell/widgets.h"

#include <QListWidget>
#include <QTabWidget>
#include <optional>

namespace clscope {

class SourceEditor : public QWidget {
    Q_OBJECT
public:
    SourceEditor();

    /// Drops any edits. A binary has no text to show.
    void open(const std::string& file, bool binary);
    /// Follows the file, unless there are edits. Throws InputError.
    void reload();
    /// The text, if it is not the file's.
    std::optional<std::string> edited() const;
    /// Throws SaveError.
    void save();
    /// Asks what is to become of any edits. False if the user wants to keep editing. Throws SaveError.
    bool settleEdits();
    /// Empty if it built.
    void showBuildLog(const std::string& log);

    /// Each line's share of the time, and the errors.
    void showExplanation(const explain::Explanation& explanation);
    /// In the source, or in a file that it includes.
    void goTo(const explain::SourceLine& line);

Q_SIGNALS:
    void changed();

private:
    std::string fileNamedIn(const QString& message) const;
    /// Returns the view that has it. Throws InputError.
    SourceView* showLineOf(const std::string& file, int line);
    void showLine(const QString& message);

    std::optional<explain::Explanation> m_explanation;
    std::string m_file;
    std::optional<std::string> m_onDisk; ///< as it was when the text on show was read
    QTabWidget* m_tabs = new QTabWidget;
    SourceView* m_source = named(new SourceView, "Source");
    SourceView* m_header = named(new SourceView, "Header");
    QListWidget* m_log = named(new QListWidget, "Build log");
};

} // namespace clscope
