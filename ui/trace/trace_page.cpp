#include "ui/trace/trace_page.h"

#include "runs/history.h"
#include "ui/device/history_panel.h"
#include "ui/trace/findings_page.h"
#include "ui/trace/host_page.h"
#include "ui/trace/rows_page.h"
#include "ui/trace/timeline_page.h"

#include <QComboBox>
#include <QFileDialog>
#include <QFontDatabase>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>
#include <QTabWidget>
#include <numeric>

namespace clscope {
namespace {

constexpr int mostOutputLines = 10000;

} // namespace

TracePage::TracePage(TraceWorkspace& workspace)
    : m_workspace(workspace), m_welcome(makeWelcome()),
      m_clearSpan(button("Clear the selection", [this] { m_workspace.select({}); })),
      m_window(named(button("",
                            [this] {
                                m_workspace.setWindow(m_workspace.timeline()->trace().window == trace::Window::Waiting
                                                          ? trace::Window::Open
                                                          : trace::Window::Closed);
                            }),
                     "Recording")),
      m_phases(named(new QComboBox, "Phase")), m_tabs(named(new QTabWidget, "Views of the trace")),
      m_findings(named(new FindingsPage(workspace), "Findings")), m_timeline(new TimelinePage(workspace)),
      m_output(named(new QPlainTextEdit, "Output")), m_bases(named(new QComboBox, "Earlier trace"))
{
    m_output->setReadOnly(true);
    m_output->setMaximumBlockCount(mostOutputLines);
    m_output->setFont(QFontDatabase::systemFont(QFontDatabase::FixedFont));
    m_output->setPlaceholderText("What a program prints shows here, when this window traces it.");
    m_tabs->setDocumentMode(true);
    m_tabs->addTab(m_findings, "Findings");
    m_tabs->addTab(m_timeline, "Timeline");
    for (const auto& [kind, name] : {std::pair{trace::TableKind::Kernels, "Kernels"},
                                     {trace::TableKind::Transfers, "Transfers"},
                                     {trace::TableKind::Calls, "Calls"}}) {
        auto* page = new RowsPage(workspace, kind, name);
        connect(page, &RowsPage::callWanted, this, &TracePage::showCall);
        connect(page, &RowsPage::tuningWanted, this, &TracePage::tuningWanted);
        m_tabs->addTab(page, name);
    }
    m_tabs->addTab(new HostPage(workspace), "Host");
    m_tabs->addTab(m_output, "Output");
    m_tabs->addTab(makeDifference(), "Difference");
    for (int i = 0; i < m_tabs->count(); ++i)
        addAction(m_tabs->tabText(i), QString("Ctrl+%1").arg(i + 1), this, [this, i] { m_tabs->setCurrentIndex(i); });

    for (auto* label : {m_title, m_span})
        label->setWordWrap(false);
    m_title->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* heading = row({m_title, m_span, m_clearSpan, m_phases, m_window});
    heading->setStretch(0, 1);
    heading->setContentsMargins({});
    m_heading->setLayout(heading);
    m_heading->setFixedHeight(m_clearSpan->sizeHint().height());
    auto* layout = new QVBoxLayout(this);
    for (auto* part : std::initializer_list<QWidget*>{m_welcome, m_heading, m_tabs})
        layout->addWidget(part);

    m_phases->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(m_phases, &QComboBox::activated, this, [this](int place) {
        m_workspace.select(place == 0
                               ? trace::Scope()
                               : m_workspace.analysis()->profile.phases[static_cast<std::size_t>(place - 1)].span);
    });
    connect(m_timeline, &TimelinePage::tuningWanted, this, &TracePage::tuningWanted);
    connect(m_findings, &FindingsPage::explanationWanted, this, &TracePage::explanationWanted);
    connect(m_findings, &FindingsPage::findingChosen, m_timeline->overview, &Overview::setFinding);
    connect(m_findings, &FindingsPage::callWanted, this, &TracePage::showCall);
    connect(m_findings, &FindingsPage::measuringWanted, this, &TracePage::measuringWanted);
    connect(&workspace, &TraceWorkspace::tracingChanged, this, &TracePage::followTracing);
    connect(&workspace, &TraceWorkspace::selectionChanged, this, &TracePage::refreshHeading);
    connect(&workspace, &TraceWorkspace::analysisChanged, this, &TracePage::refreshAnalysis);
    connect(&workspace, &TraceWorkspace::timelineChanged, this, [this](bool grew) {
        refreshHeading();
        if (!grew)
            refreshAnalysis();
    });
    connect(&workspace, &TraceWorkspace::opening, this, [this](const std::string& file) {
        m_tabs->setCurrentWidget(m_findings);
        m_heading->show();
        m_title->setText(qt("Reading " + oneLine(file) + "…"));
        if (!m_workspace.tracing())
            m_output->clear();
    });
    connect(&workspace, &TraceWorkspace::problem, this, [this] {
        if (!m_workspace.timeline() && !m_output->document()->isEmpty())
            m_tabs->setCurrentWidget(m_output);
        refreshHeading();
    });
    connect(&workspace, &TraceWorkspace::printed, this, [this](const QString& text) {
        m_output->moveCursor(QTextCursor::End);
        m_output->insertPlainText(text);
    });
    refreshHeading();
    refreshAnalysis();
}

QWidget* TracePage::makeWelcome()
{
    auto* welcome = new QWidget;
    auto* layout = new QVBoxLayout(welcome);
    auto* text = plainLabel("See where any OpenCL program's time goes, what to change, and what that saves. The "
                            "program needs no rebuild.\n\n"
                            "Or open a .cltrace file, or pick a trace from the history.");
    text->setAlignment(Qt::AlignCenter);
    layout->addStretch();
    layout->addWidget(text);
    layout->addLayout(row({nullptr, button("Trace a program…", [this] { Q_EMIT launchWanted(); }), nullptr}));
    layout->addStretch();
    return welcome;
}

QWidget* TracePage::makeDifference()
{
    auto* page = new QWidget;
    auto* layout = new QVBoxLayout(page);
    layout->addLayout(row({new QLabel("Compare with"), m_bases,
                           button("Another file…",
                                  [this] {
                                      const auto path = QFileDialog::getOpenFileName(
                                          this, "Earlier trace", QSettings().value("folder", ".").toString(),
                                          "Traces (*.cltrace);;All files (*)");
                                      if (!path.isEmpty())
                                          m_workspace.compareWith(path.toStdString());
                                  }),
                           nullptr, m_settle}));
    m_bases->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    connect(m_bases, &QComboBox::activated, this,
            [this] { m_workspace.compareWith(m_bases->currentData().toString().toStdString()); });
    layout->addWidget(m_sides);
    layout->addWidget(m_difference, 1);
    return page;
}

void TracePage::offerBases(const std::vector<HistoryEntry>& history)
{
    constexpr std::size_t mostOffered = 30;
    const auto& timeline = m_workspace.timeline();
    const auto& base = m_workspace.base();
    std::vector<std::pair<std::string, QVariant>> items{{"No trace", QString()}};
    for (const auto& entry : history)
        if (entry.file == base || (timeline && entry.kind == EntryKind::Trace && entry.file != m_workspace.file() &&
                                   entry.title.ends_with(commandOf(timeline->trace())) && items.size() < mostOffered))
            items.emplace_back(cellsOf(entry).back().toStdString(), qt(entry.file));
    if (!base.empty() && !findBy(history, &HistoryEntry::file, base))
        items.emplace_back(oneLine(trace::fileName(base)), qt(base));
    offer(m_bases, items, qt(base));
}

const Document* TracePage::shownDifference() const
{
    const auto& analysis = m_workspace.analysis();
    return m_tabs->currentWidget() == m_difference->parentWidget() && analysis && analysis->difference
               ? &*analysis->difference
               : nullptr;
}

void TracePage::showDifference()
{
    m_tabs->setCurrentWidget(m_difference->parentWidget());
}

void TracePage::showCall(trace::Index call)
{
    // While a trace grows, the analysis may be of an earlier reading, whose calls the later one also has.
    if (call >= m_workspace.timeline()->trace().calls.size())
        return;
    m_tabs->setCurrentWidget(m_timeline);
    m_timeline->view->reveal({call});
    m_timeline->view->setFocus();
}

void TracePage::followTracing()
{
    if (m_workspace.tracing()) {
        m_output->clear();
        m_tabs->setCurrentWidget(m_timeline);
    } else if (m_tabs->currentWidget() == m_timeline && !m_timeline->view->picked()) {
        m_tabs->setCurrentWidget(m_findings);
    }
    refreshHeading();
}

void TracePage::refreshHeading()
{
    const auto& timeline = m_workspace.timeline();
    const bool hasContent = timeline || m_workspace.tracing() || !m_output->document()->isEmpty();
    m_welcome->setVisible(!hasContent);
    m_heading->setVisible(hasContent);
    m_tabs->setVisible(hasContent);
    m_title->setText(
        timeline ? qt(oneLine((timeline->trace().recording ? "Tracing " : "") + commandOf(timeline->trace()))) : "");
    m_title->setToolTip(plainTip(m_workspace.file()));
    m_window->setVisible(timeline && timeline->trace().recording);
    m_window->setText(timeline && timeline->trace().window == trace::Window::Waiting ? "Begin the recording"
                                                                                     : "End the recording");
    refreshPhases();
    const auto& span = m_workspace.selection();
    for (auto* part : std::initializer_list<QWidget*>{m_span, m_clearSpan})
        part->setVisible(span != trace::Span());
    m_span->setText(qt("Findings and tables show " + formatSeconds(trace::inSeconds(span.length())) + " from " +
                       formatSeconds(trace::inSeconds(span.from))));
}

void TracePage::refreshPhases()
{
    constexpr std::size_t mostOffered = 200;
    std::vector<std::pair<std::string, QVariant>> items{{"All phases", QString()}};
    if (const auto& analysis = m_workspace.analysis())
        for (const auto& phase :
             std::span(analysis->profile.phases).first(std::min(mostOffered, analysis->profile.phases.size())))
            items.emplace_back(oneLine(phase.span.name).substr(0, 60), qt(phase.span.name));
    offer(m_phases, items, qt(m_workspace.selection().name));
    m_phases->setVisible(items.size() > 1);
}

void TracePage::refreshAnalysis()
{
    refreshPhases();
    const auto& analysis = m_workspace.analysis();
    m_findings->refresh();
    if (analysis && !m_workspace.tracing())
        m_lister.start(
            [this] { QMetaObject::invokeMethod(this, [this, history = listHistory()] { offerBases(history); }); });
    std::vector<TimeBars::Bar> bars;
    for (const auto& side : analysis ? analysis->sides : std::vector<trace::Breakdown>())
        bars.push_back({(bars.empty() ? "Before: " : "Now: ") +
                            formatSeconds(trace::inSeconds(std::reduce(side.begin(), side.end()))),
                        side});
    m_sides->display(bars);
    const int runs = analysis ? analysis->runsToSettle : 0;
    m_settle->setVisible(runs > 0);
    m_settle->setText(QString("Settle it: trace %1 times").arg(runs));
    Document difference{Paragraph{
        "After a change, click Trace again and compare. Or choose an earlier trace, to see what changed for each "
        "kernel, transfer and finding."}};
    if (analysis && analysis->difference) {
        difference = *analysis->difference;
        if (m_workspace.selection() != trace::Span())
            difference.insert(difference.begin(),
                              Paragraph{"This compares the whole traces, and not the selected span."});
    }
    m_difference->display(difference);
}

} // namespace clscope
