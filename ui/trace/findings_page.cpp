#include "ui/trace/findings_page.h"

#include "model/formatted.h"
#include "ui/shell/widgets.h"
#include "ui/trace/timeline_picture.h"

#include <QFontDatabase>
#include <QPushButton>
#include <QScrollBar>

namespace clscope {
namespace {

class BreakdownBar : public QWidget {
public:
    explicit BreakdownBar(const trace::Summary& summary)
        : m_summary(summary.breakdown), m_length(std::max<trace::Time>(1, summary.span.length()))
    {
        setFixedHeight(52);
        for (std::size_t i = 0; i < trace::activityCount; ++i)
            m_key.emplace_back(static_cast<trace::Activity>(i),
                               formatted("{} {:.0f}%", nameOf(static_cast<trace::Activity>(i)), 100 * shareOf(i)));
        setAccessibleDescription(qt(join(mapped(m_key, [](const auto& entry) { return entry.second; }))));
    }

protected:
    void paintEvent(QPaintEvent*) override
    {
        QPainter painter(this);
        const auto theme = Theme::of(palette());
        double left = 0;
        for (std::size_t i = 0; i < trace::activityCount; ++i) {
            painter.fillRect(QRectF(left, 0, width() * shareOf(i), 24), colourOf(m_key[i].first, theme));
            left += width() * shareOf(i);
        }
        painter.setFont(chartFont());
        paintKey(painter, QRectF(0, 28, width(), 20), m_key, theme);
    }

private:
    double shareOf(std::size_t activity) const
    {
        return static_cast<double>(m_summary[activity]) / static_cast<double>(m_length);
    }

    trace::Breakdown m_summary;
    trace::Time m_length;
    std::vector<std::pair<trace::Activity, std::string>> m_key;
};

QLabel* codeLabel(std::string_view text)
{
    auto* label = plainLabel(text);
    auto fixed = QFontDatabase::systemFont(QFontDatabase::FixedFont);
    fixed.setStyleHint(QFont::Monospace);
    label->setFont(fixed);
    return label;
}

QLabel* boldLabel(std::string_view text)
{
    auto* label = plainLabel(oneLine(text));
    auto font = label->font();
    font.setBold(true);
    label->setFont(font);
    return label;
}

} // namespace

FindingsPage::FindingsPage()
{
    setWidgetResizable(true);
    setBackgroundRole(QPalette::Base);
}

QWidget* FindingsPage::unfolder(const QString& text, QWidget* part, const std::string& key)
{
    auto* unfold = button(text, [this, part, key] {
        if (std::erase(m_unfolded, key) == 0)
            m_unfolded.push_back(key);
        part->setVisible(contains(m_unfolded, key));
    });
    unfold->setCheckable(true);
    unfold->setChecked(contains(m_unfolded, key));
    part->setVisible(unfold->isChecked());
    return unfold;
}

QWidget* FindingsPage::cardFor(const trace::Profile& profile, const trace::Finding& finding)
{
    auto* card = new QFrame;
    card->setFrameShape(QFrame::StyledPanel);
    auto* layout = new QVBoxLayout(card);
    auto* heading = row({boldLabel(savingText(finding) + " · " + finding.title + " (" + finding.code +
                                   (isAtStartUp(profile, finding) ? ", at start-up)" : ")")),
                         button("Show in timeline", [this, call = finding.call] { Q_EMIT callWanted(call); })});
    if (finding.code == "slow-kernel")
        heading->insertWidget(
            1, button("Explain this kernel", [this, call = finding.call] { Q_EMIT explanationWanted(call); }));
    heading->setStretch(0, 1);
    layout->addLayout(heading);
    layout->addWidget(named(plainLabel(oneLine(finding.text)), "Evidence"));
    layout->addWidget(plainLabel(finding.fix));
    const auto stack = join(mapped(profile.trace->stacks.linesOf(finding.stack), oneLine), "\n");
    for (const auto& [name, text] : {std::pair<std::string, std::string>{"Stack", stack}, {"Fix", finding.snippet}})
        if (!text.empty()) {
            auto* part = named(codeLabel(text), qt(name));
            part->setContentsMargins(16, 4, 0, 4);
            layout->addWidget(part);
            heading->addWidget(unfolder(qt("Show the " + lowered(name)), part, name + finding.code));
        }
    return card;
}

void FindingsPage::display(const trace::Profile* profile)
{
    auto* contents = new QWidget;
    auto* layout = new QVBoxLayout(contents);
    if (!profile) {
        layout->addWidget(
            plainLabel("Findings appear here once there is a trace. The Output tab shows what the program says."));
    } else {
        layout->addWidget(boldLabel(headlineOf(*profile)));
        if (!profile->trace->calls.empty())
            layout->addWidget(named(new BreakdownBar(profile->summary), "Where the time went"));
        for (const auto& caveat : caveatsOf(*profile)) {
            auto* label = named(plainLabel(oneLine(caveat)), "Caveat");
            markInvalid(label, true);
            layout->addWidget(label);
        }
        if (lacksPrices(*profile) && !profile->trace->recording)
            layout->addLayout(row({button("Measure the unknown savings", [this] { Q_EMIT measuringWanted(); }),
                                   new QLabel("It takes a few seconds."), nullptr}));
        for (const auto& finding : profile->findings)
            layout->addWidget(cardFor(*profile, finding));
        layout->addWidget(named(plainLabel(oneLine(join(verdictOf(*profile), " "))), "Conclusion"));
        if (const auto phases = phasesDocument(*profile, 20); !phases.empty()) {
            auto* view = named(new DocumentView, "Phases");
            view->unroll();
            view->display(phases);
            layout->addWidget(view);
        }
        if (const auto explanations = explanationsOf(*profile->trace); !explanations.empty())
            layout->addWidget(named(codeLabel(plainText(explanations)), "Explanations"));
    }
    layout->addStretch();
    const int position = verticalScrollBar()->value();
    setWidget(contents);
    verticalScrollBar()->setValue(position);
}

} // namespace clscope
