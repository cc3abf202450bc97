#include "ui/kernel/explanation_view.h"

#include "model/formatted.h"

#include <QPushButton>
#include <QSplitter>

namespace clscope {

ExplanationView::ExplanationView(const Saving& saving)
    : m_save(named(button("Save…", [this, &saving] { saving.explanation(*m_explanation); }), "Save explanation…")),
      m_stop(button("Stop explaining", [this] { clear(); }))
{
    auto* evidence = new QWidget;
    auto* column = new QVBoxLayout(evidence);
    column->setContentsMargins({});
    column->addWidget(m_details, 1);
    column->addWidget(m_picture);
    auto* sides = named(new QSplitter, "Causes and their evidence");
    sides->addWidget(m_causes);
    sides->addWidget(evidence);
    sides->setSizes({250, 400});
    m_causes->setWordWrap(true);
    m_causes->setTextElideMode(Qt::ElideNone);
    m_causes->setSpacing(2);
    m_causes->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* head = row({enlarge(m_verdict, 1), m_save, m_stop});
    head->setStretch(0, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    markInvalid(m_warning, true);
    layout->addWidget(enlarge(m_warning, 1.1));
    markInvalid(m_stale, true);
    layout->addWidget(m_stale);
    layout->addLayout(head);
    layout->addWidget(sides, 1);
    connect(m_causes, &QListWidget::currentRowChanged, this, &ExplanationView::choose);
    connect(&m_progress, &QTimer::timeout, this, [this] { m_verdict->setText(qt(m_explainer->activity() + "…")); });
    clear();
}

void ExplanationView::start(const ExplainRequest& request)
{
    clear();
    m_explainer = std::make_unique<Explainer>(request);
    m_explainer->onExplained = [this](const explain::Explanation& explanation) { display(explanation); };
    m_explainer->onRefused = [this](const std::string& problem) {
        m_verdict->setText(withoutFlags(problem));
        stop();
    };
    m_verdict->setText(qt(m_explainer->activity() + "…"));
    m_progress.start(100);
    m_stop->show();
    show();
    Q_EMIT busyChanged();
}

void ExplanationView::stop()
{
    m_progress.stop();
    m_stop->hide();
    m_save->setVisible(m_explanation.has_value());
    if (std::exchange(m_explainer, nullptr))
        Q_EMIT busyChanged();
}

void ExplanationView::clear()
{
    m_explanation.reset();
    m_causes->clear();
    m_details->display({});
    m_picture->hide();
    m_warning->hide();
    m_stale->hide();
    hide();
    stop();
}

void ExplanationView::holdAgainst(const std::string& source)
{
    m_stale->setVisible(m_explanation && m_explanation->subject.setup.source != source);
}

void ExplanationView::dropChange()
{
    if (m_explanation && !std::exchange(m_explanation->subject.change, {}).empty())
        showVerdict();
}

void ExplanationView::showVerdict()
{
    Strings warnings;
    Strings sentences;
    for (const auto& paragraph : verdictOf(*m_explanation))
        (paragraph.warning ? warnings : sentences).push_back(paragraph.text);
    m_warning->setText(withoutFlags("⚠ " + join(warnings, " ")));
    m_warning->setVisible(!warnings.empty());
    m_verdict->setText(qt(join(sentences, " ")));
}

void ExplanationView::display(const explain::Explanation& explanation)
{
    m_explanation = explanation;
    showVerdict();
    for (const auto& error : explanation.subject.counts.errors)
        (new QListWidgetItem(qt(headlineOf(explanation, error, false)), m_causes))
            ->setIcon(style()->standardIcon(QStyle::SP_MessageBoxCritical));
    for (const auto& finding : explanation.findings)
        (new QListWidgetItem(qt((finding.minor ? "Lower priority. " : "") + headlineOf(explanation, finding, false)),
                             m_causes))
            ->setForeground(finding.minor ? palette().placeholderText() : palette().text());
    m_causes->addItem("Limits, and about these figures");
    Q_EMIT explained(explanation);
    m_causes->setCurrentRow(0);
    stop();
}

void ExplanationView::choose(int row)
{
    if (!m_explanation || row < 0)
        return;
    const auto& explanation = *m_explanation;
    const auto& errors = explanation.subject.counts.errors;
    const auto place = static_cast<std::size_t>(row);
    const auto* finding = place >= errors.size() && place - errors.size() < explanation.findings.size()
                              ? &explanation.findings[place - errors.size()]
                              : nullptr;
    if (finding && finding->access)
        m_picture->display(*finding->access, explanation.subject.architecture);
    m_picture->setVisible(finding && finding->access);
    if (!finding && place >= errors.size())
        return m_details->display(backgroundOf(explanation));
    m_details->display(finding ? detailsOf(explanation, *finding)
                               : Document{Paragraph{explanation.textOf(errors[place]), true}});
    Q_EMIT lineChosen(explanation.lineAt(finding ? finding->line : errors[place].line));
}

} // namespace clscope
