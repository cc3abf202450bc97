#include "ui/kernel/source_editor.h"

#include "kernel/files/files.h"
#include "model/errors.h"
#include "system/files.h"
#include "ui/shell/qt_text.h"

#include <QDir>
#include <QFileInfo>
#include <QMessageBox>
#include <QRegularExpression>
#include <QTabBar>

namespace clscope {
namespace {

/// Captures the file and the line that a compiler's message is about, and what it says.
QRegularExpressionMatch placeIn(const QString& message)
{
    static const QRegularExpression place(
        R"(^(?:.*?(?:error|warning|note): |In file included from )??([^:]+):(\d+):(?:\d+:)?\s*(.*))");
    return place.match(message);
}

QMessageBox::StandardButton askAbout(QWidget* parent, const std::string& question, QMessageBox::StandardButtons answers)
{
    QMessageBox box(QMessageBox::Question, "Edited source", qt(question), answers, parent);
    box.setTextFormat(Qt::PlainText);
    return static_cast<QMessageBox::StandardButton>(box.exec());
}

void annotate(SourceView& view, const explain::Explanation& explanation, const std::string& file)
{
    view.clearShares();
    for (const auto& [line, share] : explanation.shares)
        if (const auto& place = explanation.lineAt(line); place.file == file)
            view.setShare(static_cast<int>(place.number), share,
                          QString("%1% of the time. ").arg(qRound(100 * share)) + qt(annotationOf(explanation, line)));
    std::map<int, QString> problems;
    for (const auto& error : explanation.subject.counts.errors)
        if (const auto& place = explanation.lineAt(error.line); place.file == file)
            problems.emplace(place.number, qt(error.code));
    view.setProblems(problems);
}

} // namespace

SourceEditor::SourceEditor()
{
    m_source->setReadOnly(true);
    m_source->setPlaceholderText("Open a .cl file, or start from an example. Edit it here or in your own editor.");
    m_header->setReadOnly(true);
    m_tabs->setDocumentMode(true);
    m_tabs->addTab(m_source, "Source");
    m_tabs->addTab(m_header, "Header");
    showTabBar(m_tabs, false);
    m_log->setMaximumHeight(6 * fontMetrics().height());
    m_log->hide();
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addWidget(m_tabs, 1);
    layout->addWidget(m_log);
    connect(
        m_source->document(), &QTextDocument::contentsChange, this,
        [this](int, int removed, int added) {
            if (removed > 0 || added > 0)
                Q_EMIT changed();
        },
        Qt::QueuedConnection);
    for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated})
        connect(m_log, signal, this, [this](const QListWidgetItem* item) { showLine(item->text()); });
}

void SourceEditor::open(const std::string& file, bool binary)
{
    m_file = binary ? "" : file;
    m_onDisk.reset();
    m_explanation.reset();
    m_source->display("");
    m_source->setReadOnly(binary);
    m_source->setPlaceholderText(binary ? "The program loaded this kernel as a binary, so it has no source to edit."
                                        : "");
    showBuildLog("");
}

void SourceEditor::reload()
{
    if (m_file.empty() || edited())
        return;
    if (auto text = readSource(m_file); text != m_onDisk) {
        m_source->display(text);
        m_onDisk = std::move(text);
    }
}

std::optional<std::string> SourceEditor::edited() const
{
    if (!m_onDisk || !m_source->document()->isModified())
        return {};
    return m_source->toPlainText().toStdString();
}

void SourceEditor::save()
{
    const auto text = edited();
    if (!text)
        return;
    if (QFileInfo::exists(qt(m_file)) && readSource(m_file) != m_onDisk &&
        askAbout(this, oneLine(m_file) + " has been changed by another program since you began to edit. Replace it?",
                 QMessageBox::Yes | QMessageBox::Cancel) != QMessageBox::Yes)
        return;
    saveFile(m_file, *text);
    m_onDisk = text;
    m_source->document()->setModified(false);
    Q_EMIT changed();
}

bool SourceEditor::settleEdits()
{
    if (!edited())
        return true;
    const auto answer = askAbout(this, "Save your edits to " + oneLine(m_file) + "?",
                                 QMessageBox::Save | QMessageBox::Discard | QMessageBox::Cancel);
    if (answer == QMessageBox::Save)
        save();
    if (answer == QMessageBox::Discard) {
        m_onDisk.reset();
        Q_EMIT changed();
    }
    return !edited();
}

std::string SourceEditor::fileNamedIn(const QString& message) const
{
    const QFileInfo own(qt(m_file));
    const QFileInfo named(own.dir(), placeIn(message).captured(1));
    return named.isFile() && named != own ? named.filePath().toStdString() : m_file;
}

void SourceEditor::showBuildLog(const std::string& log)
{
    std::map<int, QString> problems;
    m_log->clear();
    for (const auto& line : split(log, '\n')) {
        auto* item = new QListWidgetItem(qt(oneLine(line)), m_log);
        const auto place = placeIn(item->text());
        if (place.hasMatch())
            item->setForeground(palette().link());
        if (place.hasMatch() && fileNamedIn(item->text()) == m_file)
            problems.emplace(place.captured(2).toInt(), place.captured(3));
    }
    m_source->setProblems(problems);
    m_log->setVisible(!log.empty());
    if (log.empty()) {
        m_tabs->setCurrentWidget(m_source);
        showTabBar(m_tabs, false);
    }
}

void SourceEditor::showExplanation(const explain::Explanation& explanation)
{
    m_explanation = explanation;
    annotate(*m_source, explanation, "");
}

void SourceEditor::goTo(const explain::SourceLine& line)
try {
    const auto file = line.file.empty() ? m_file : QFileInfo(qt(m_file)).dir().filePath(qt(line.file)).toStdString();
    if (showLineOf(file, static_cast<int>(line.number)) == m_header && m_explanation)
        annotate(*m_header, *m_explanation, line.file);
} catch (const InputError& error) {
    showBuildLog(error.what());
}

SourceView* SourceEditor::showLineOf(const std::string& file, int line)
{
    auto* view = file == m_file ? m_source : m_header;
    if (view == m_header) {
        m_header->display(readSource(file));
        m_tabs->setTabText(1, QFileInfo(qt(file)).fileName().replace("&", "&&"));
        showTabBar(m_tabs, true);
    }
    m_tabs->setCurrentWidget(view);
    view->goTo(line);
    return view;
}

void SourceEditor::showLine(const QString& message)
try {
    const auto place = placeIn(message);
    if (!place.hasMatch())
        return;
    auto* view = showLineOf(fileNamedIn(message), place.captured(2).toInt());
    if (view == m_header)
        view->setProblems({{place.captured(2).toInt(), place.captured(3)}});
    view->setFocus();
} catch (const InputError& error) {
    m_log->addItem(error.what());
}

} // namespace clscope
