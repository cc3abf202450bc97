#include "ui/trace/source_pane.h"

#include "kernel/files/files.h"
#include "model/errors.h"
#include "model/formatted.h"

#include <QDateTime>
#include <QDir>
#include <QFileDialog>
#include <QInputDialog>
#include <QSettings>

namespace clscope {
namespace {

/// Where it was, or else under a folder that the user has named, by as much of its path as matches. Empty if nowhere.
QString locateSource(const trace::Trace& trace, const std::string& file)
{
    QStringList places{QDir(qt(trace.folder)).absoluteFilePath(qt(file))};
    for (const auto& folder : QSettings().value("source folders").toStringList())
        for (auto parts = qt(file).split('/', Qt::SkipEmptyParts); !parts.empty(); parts.pop_front())
            places << folder + '/' + parts.join('/');
    const auto found = std::ranges::find_if(places, [](const QString& place) { return QFileInfo(place).isFile(); });
    return found == places.end() ? QString() : *found;
}

/// A trace's start is kept to the second.
bool hasChangedSince(const trace::Trace& trace, const QString& path)
{
    return QFileInfo(path).lastModified() > QDateTime::fromString(qt(trace.started), Qt::ISODate).addSecs(1);
}

} // namespace

void askForEditor(QWidget* parent)
{
    const auto command = QInputDialog::getText(
        parent, "Editor", "The command that opens {file} at {line}, such as code -g {file}:{line}", QLineEdit::Normal,
        QSettings().value("editor", "xdg-open {file}").toString());
    if (!command.trimmed().isEmpty())
        QSettings().setValue("editor", command);
}

SourcePane::SourcePane()
{
    m_view->setReadOnly(true);
    m_view->setTabChangesFocus(true);
    m_stack->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    m_stack->setToolTip("The call stack, the innermost frame first.");
    auto* heading = row({m_stack, m_edit, m_locate});
    heading->setStretch(0, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(4, 4, 0, 0);
    layout->addLayout(heading);
    layout->addWidget(m_notice);
    layout->addWidget(m_view, 1);
    connect(m_stack, &QComboBox::activated, this, [this] { showFrame(); });
    display({}, nullptr);
}

void SourcePane::display(const std::shared_ptr<const TraceAnalysis>& analysis, const trace::Finding* finding)
{
    m_analysis = analysis;
    m_frames.clear();
    m_stack->clear();
    m_ownFrame = 0;
    if (finding) {
        const auto& stacks = analysis->profile.trace->stacks;
        m_title = oneLine(finding->title);
        for (auto stack = finding->stack; stack != 0; stack = stacks.below(stack)) {
            m_ownFrame = stack == stacks.shownPart(finding->stack) ? m_frames.size() : m_ownFrame;
            m_stack->addItem(qt(oneLine(m_frames.emplace_back(stacks.top(stack)).fullLabel())));
        }
    }
    m_stack->setCurrentIndex(static_cast<int>(m_ownFrame));
    showFrame();
}

void SourcePane::say(const std::string& text, bool warning)
{
    m_notice->setText(qt(oneLine(text)));
    m_notice->setVisible(!text.empty());
    markInvalid(m_notice, warning);
}

void SourcePane::showFrame()
try {
    const auto* frame = m_frames.empty() ? nullptr : &m_frames[static_cast<std::size_t>(m_stack->currentIndex())];
    const bool hasFile = frame && !frame->file.empty();
    m_path = hasFile ? locateSource(*m_analysis->profile.trace, frame->file) : "";
    m_edit->setEnabled(!m_path.isEmpty());
    m_locate->setVisible(hasFile && m_path.isEmpty());
    m_view->display("");
    if (!frame)
        return say("The source of a finding's line shows here.", false);
    if (!hasFile)
        return say("This code has no debug information. Build it with -g to see its lines here.", false);
    if (m_path.isEmpty())
        return say(frame->file + " is not here. If it has moved, choose the source folder.");
    m_view->display(readSource(m_path.toStdString()));
    const auto& profile = m_analysis->profile;
    say(hasChangedSince(*profile.trace, m_path) ? "This file has changed since the trace, so its lines may have moved."
                                                : "");
    if (const auto file = m_analysis->lines.find(frame->file); file != m_analysis->lines.end())
        for (const auto& [line, time] : file->second)
            if (const double share = trace::inSeconds(time.total()) / trace::inSeconds(profile.summary.span.length());
                share >= 0.001)
                m_view->setShare(
                    static_cast<int>(line), share,
                    qt(formatted("{} in OpenCL calls, and {} computing", formatSeconds(trace::inSeconds(time.inOpenCl)),
                                 formatSeconds(trace::inSeconds(time.computing)))),
                    qt(formatSeconds(trace::inSeconds(time.total()))));
    const int line = static_cast<int>(frame->line);
    m_view->setProblems({{line, frame == &m_frames[m_ownFrame] ? qt(m_title) : "on the stack"}});
    m_view->goTo(line);
} catch (const InputError& error) {
    say(error.what());
}

void SourcePane::changeEvent(QEvent* event)
{
    if (event->type() == QEvent::ActivationChange && isActiveWindow() && m_notice->isHidden() && !m_path.isEmpty() &&
        hasChangedSince(*m_analysis->profile.trace, m_path))
        showFrame();
    QWidget::changeEvent(event);
}

void SourcePane::askForFolder()
{
    const auto folder = QFileDialog::getExistingDirectory(this, "Source folder");
    if (folder.isEmpty())
        return;
    auto folders = QSettings().value("source folders").toStringList();
    folders.removeAll(folder);
    QSettings().setValue("source folders", QStringList(folder) + folders.mid(0, 9));
    showFrame();
}

void SourcePane::openInEditor()
{
    if (!QSettings().contains("editor"))
        askForEditor(this);
    auto words = QProcess::splitCommand(QSettings().value("editor").toString());
    if (words.empty())
        return;
    if (words.filter("{file}").empty())
        words << "{file}";
    words.replaceInStrings("{line}", QString::number(m_view->textCursor().blockNumber() + 1))
        .replaceInStrings("{file}", m_path);
    QProcess editor;
    editor.setProcessEnvironment(environmentForPrograms());
    editor.setProgram(words.front());
    editor.setArguments(words.mid(1));
    if (!editor.startDetached())
        say(words.front().toStdString() + " did not start. Edit ▸ Editor sets another command.");
}

} // namespace clscope
