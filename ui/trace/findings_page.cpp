#include "ui/trace/findings_page.h"

#include "model/formatted.h"

#include <QFontDatabase>
#include <QScrollBar>
#include <QSplitter>

namespace clscope {
namespace {

QLabel* codeLabel(std::string_view text)
{
    auto* label = plainLabel(text);
    auto fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setStyleHint(QFont::Monospace);
    label->setFont(fixed);
    label->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    return label;
}

std::string keyOfFinding(const trace::Finding& finding)
{
    return finding.code + finding.where;
}

/// The table of phases is wider than the list, so each of its rows becomes a sentence.
Document narrowPhases(const trace::Profile& profile)
{
    Document narrow;
    for (const auto& passage : phasesDocument(profile, 20))
        if (const auto* table = std::get_if<Table>(&passage))
            for (const auto& cells : table->rows) {
                Strings facts;
                for (std::size_t i = 1; i < cells.size(); ++i)
                    if (!cells[i].empty())
                        facts.push_back(lowered(table->header[i]) + " " + cells[i]);
                narrow.push_back(Paragraph{cells.front() + ": " + join(facts, " · ")});
            }
        else
            narrow.push_back(passage);
    return narrow;
}

} // namespace

FindingsPage::FindingsPage(TraceWorkspace& workspace) : m_workspace(workspace)
{
    m_list->setWidgetResizable(true);
    m_list->setFrameShape(QFrame::NoFrame);
    m_list->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    auto* sides = named(new QSplitter, "Findings and source");
    sides->addWidget(m_list);
    sides->addWidget(m_source);
    sides->setSizes({480, 520});
    auto* layout = new QVBoxLayout(this);
    for (auto* part : std::initializer_list<QWidget*>{m_headline, m_breakdown, m_replayed})
        layout->addWidget(part);
    layout->addWidget(sides, 1);
    connect(&workspace, &TraceWorkspace::fixesTried, this, &FindingsPage::showOutcomes);
    refresh();
}

FindingsPage::Card FindingsPage::cardFor(std::size_t place)
{
    const auto& profile = m_analysis->profile;
    const auto& finding = profile.findings[place];
    const Card card{named(new QFrame, "card"), new QWidget,
                    named(new QCheckBox, qt("Replay with a fix for " + oneLine(finding.title)))};
    card.tick->setToolTip("Tick to see the run replayed with this fix.");
    card.tick->setEnabled(finding.edit != nullptr);
    card.tick->setChecked(finding.edit && contains(m_ticked, keyOfFinding(finding)));
    connect(card.tick, &QCheckBox::toggled, this, &FindingsPage::tryTicked);
    auto* title = enlarge(plainLabel(oneLine(finding.title)), 1);
    title->setToolTip(qt(finding.code));
    auto* heading = row({card.tick, title});
    heading->setStretch(1, 1);
    auto* buttons = row({button("Show in source", [this, place] { choose(place); }),
                         button("Show in timeline", [this, place, call = finding.call] {
                             choose(place);
                             Q_EMIT callWanted(call);
                         })});
    buttons->addStretch();

    auto* fix = new QVBoxLayout(card.fix);
    fix->setContentsMargins({});
    fix->addWidget(named(plainLabel(oneLine(finding.text)), "Evidence"));
    fix->addWidget(plainLabel(withoutCommands(finding.fix)));
    if (!finding.snippet.empty() && !finding.snippet.starts_with("clscope "))
        fix->addWidget(named(codeLabel(finding.snippet), "Fix"));
    auto* layout = new QVBoxLayout(card.frame);
    layout->addLayout(heading);
    layout->addWidget(plainLabel(oneLine(savingText(finding) + (isAtStartUp(profile, finding) ? " at start-up" : "") +
                                         (finding.where.empty() ? "" : " · " + finding.where))));
    layout->addWidget(card.fix);
    layout->addLayout(buttons);
    if (finding.code == "slow-kernel")
        layout->addLayout(row(
            {button("Explain this kernel", [this, call = finding.call] { Q_EMIT explanationWanted(call); }), nullptr}));
    card.frame->installEventFilter(this);
    for (auto* label : card.frame->findChildren<QLabel*>())
        label->installEventFilter(this);
    return card;
}

QWidget* FindingsPage::makeCards()
{
    auto* contents = new QWidget;
    auto* layout = new QVBoxLayout(contents);
    layout->setContentsMargins(0, 4, 4, 0);
    const auto& profile = m_analysis->profile;
    if (lacksPrices(profile) && !profile.trace->recording)
        layout->addLayout(row({button("Measure the unknown savings", [this] { Q_EMIT measuringWanted(); }),
                               new QLabel("It takes a few seconds."), nullptr}));
    for (const auto& caveat : caveatsOf(profile)) {
        auto* label = named(plainLabel(withoutCommands(caveat)), "Caveat");
        markInvalid(label, true);
        layout->addWidget(label);
    }
    while (m_cards.size() < profile.findings.size())
        layout->addWidget(m_cards.emplace_back(cardFor(m_cards.size())).frame);
    layout->addWidget(named(plainLabel(join(mapped(verdictOf(profile), withoutCommands), "\n\n")), "Conclusion"));
    if (const auto phases = narrowPhases(profile); !phases.empty()) {
        auto* view = named(new DocumentView, "Phases");
        view->unroll();
        view->display(phases);
        layout->addWidget(view);
    }
    if (const auto explanations = explanationsOf(*profile.trace); !explanations.empty())
        layout->addWidget(named(codeLabel(plainText(explanations)), "Explanations"));
    layout->addStretch();
    return contents;
}

void FindingsPage::refresh()
{
    m_analysis = m_workspace.analysis();
    m_cards.clear();
    m_headline->setText(
        m_analysis ? qt(oneLine(headlineOf(m_analysis->profile)))
                   : "Findings appear here once there is a trace. The Output tab shows what the program says.");
    m_breakdown->display({});
    m_replayed->display({});
    const int position = m_list->verticalScrollBar()->value();
    m_list->setWidget(m_analysis ? makeCards() : new QWidget);
    m_list->setMinimumWidth(m_list->widget()->minimumSizeHint().width() +
                            m_list->verticalScrollBar()->sizeHint().width());
    m_list->verticalScrollBar()->setValue(position);
    if (m_analysis && !m_analysis->profile.trace->calls.empty())
        m_breakdown->display({{.breakdown = m_analysis->profile.summary.breakdown}});
    if (m_cards.empty())
        return m_source->display({}, nullptr);
    const auto& findings = m_analysis->profile.findings;
    const auto* chosen = findBy(findings, keyOfFinding, m_chosen);
    choose(chosen ? static_cast<std::size_t>(chosen - findings.data()) : 0);
    if (!chosen) // while a trace grows, another may yet come first
        m_chosen.clear();
    tryTicked();
}

void FindingsPage::choose(std::size_t place)
{
    for (const auto& card : m_cards) {
        const bool isChosen = &card == &m_cards[place];
        card.fix->setVisible(isChosen);
        card.frame->setStyleSheet(QString("#card { background: palette(base); border-radius: 4px; border: %1 }")
                                      .arg(isChosen ? "2px solid #0072b2" : "1px solid gray"));
    }
    const auto& finding = m_analysis->profile.findings[place];
    m_chosen = keyOfFinding(finding);
    m_source->display(m_analysis, &finding);
    Q_EMIT findingChosen(*m_analysis->profile.trace, finding);
}

bool FindingsPage::eventFilter(QObject* watched, QEvent* event)
{
    for (std::size_t i = 0; i < m_cards.size() && event->type() == QEvent::MouseButtonPress; ++i)
        if (m_cards[i].fix->isHidden() && m_cards[i].frame->isAncestorOf(static_cast<QWidget*>(watched)))
            choose(i);
    return false;
}

void FindingsPage::tryTicked()
{
    std::vector<std::size_t> ticked;
    for (std::size_t i = 0; i < m_cards.size(); ++i)
        if (m_cards[i].tick->isChecked())
            ticked.push_back(i);
    m_ticked = mapped(ticked, [&](std::size_t place) { return keyOfFinding(m_analysis->profile.findings[place]); });
    if (ticked.empty())
        m_replayed->display({});
    else
        m_workspace.tryFixes(ticked);
}

void FindingsPage::showOutcomes(const std::array<trace::Replayed, 2>& outcomes)
{
    if (!m_ticked.empty())
        m_replayed->display(
            {{.label = "Untraced, as it is: " + formatSeconds(outcomes[0].seconds), .course = outcomes[0].device},
             {.label = "With the ticked fixes: " + formatSeconds(outcomes[1].seconds), .course = outcomes[1].device}});
}

} // namespace clscope
