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

QWidget* FindingsPage::cardFor(const trace::Finding& finding)
{
    auto* snippet = named(codeLabel(finding.snippet), "Fix");
    snippet->setContentsMargins(16, 4, 0, 4);
    auto* unfold = button("Show the fix", [this, snippet, code = finding.code] {
        if (std::erase(m_unfolded, code) == 0)
            m_unfolded.push_back(code);
        snippet->setVisible(contains(m_unfolded, code));
    });
    unfold->setCheckable(true);
    unfold->setChecked(contains(m_unfolded, finding.code));

    auto* card = new QFrame;
    card->setFrameShape(QFrame::StyledPanel);
    auto* layout = new QVBoxLayout(card);
    auto* heading = row({boldLabel(savingText(finding) + " · " + finding.title + " (" + finding.code + ")"),
                         button("Show in timeline", [this, call = finding.call] { Q_EMIT callWanted(call); }), unfold});
    if (finding.code == "slow-kernel")
        heading->insertWidget(
            1, button("Explain this kernel", [this, call = finding.call] { Q_EMIT explanationWanted(call); }));
    heading->setStretch(0, 1);
    layout->addLayout(heading);
    layout->addWidget(named(plainLabel(oneLine(finding.text)), "Evidence"));
    layout->addWidget(plainLabel(finding.fix));
    layout->addWidget(snippet);
    snippet->setVisible(unfold->isChecked());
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
            layout->addWidget(cardFor(finding));
        layout->addWidget(named(plainLabel(oneLine(join(verdictOf(*profile), " "))), "Verdict"));
        if (const auto explanations = explanationsOf(*profile->trace); !explanations.empty())
            layout->addWidget(named(codeLabel(plainText(explanations)), "Explanations"));
    }
    layout->addStretch();
    const int position = verticalScrollBar()->value();
    setWidget(contents);
    verticalScrollBar()->setValue(position);
}

} // namespace clscope
