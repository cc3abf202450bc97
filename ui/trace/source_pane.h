// The traced program's own source at a finding's line, with each line's time in the gutter.
#pragma once

#include "ui/shell/source_view.h"
#include "ui/shell/widgets.h"
#include "ui/trace/trace_workspace.h"

#include <QComboBox>
#include <QPushButton>

namespace clscope {

/// Asks for the command that opens a file at a line, and remembers it.
void askForEditor(QWidget* parent);

class SourcePane : public QWidget {
public:
    SourcePane();
    /// Both may be null.
    void display(const std::shared_ptr<const TraceAnalysis>& analysis, const trace::Finding* finding);

protected:
    /// The user may have been editing.
    void changeEvent(QEvent* event) override;

private:
    void showFrame();
    void say(const std::string& text, bool warning = true);
    void askForFolder();
    void openInEditor();

    std::shared_ptr<const TraceAnalysis> m_analysis;
    std::vector<trace::Frame> m_frames;
    std::string m_title;
    std::size_t m_ownFrame = 0;
    QString m_path; ///< of the file on show
    QComboBox* m_stack = named(new QComboBox, "Stack");
    QPushButton* m_edit = button("Open in editor", [this] { openInEditor(); });
    QPushButton* m_locate = button("Source folder…", [this] { askForFolder(); });
    QLabel* m_notice = named(plainLabel(), "State of the source");
    SourceView* m_view = named(new SourceView(7), "Program's source");
};

} // namespace clscope
