// The Findings tab: where the time went and what to change, beside the program's source.
#pragma once

#include "ui/trace/source_pane.h"
#include "ui/trace/time_bars.h"

#include <QCheckBox>
#include <QScrollArea>

namespace clscope {

class FindingsPage : public QWidget {
    Q_OBJECT

public:
    explicit FindingsPage(TraceWorkspace& workspace);
    void refresh();

Q_SIGNALS:
    void findingChosen(const clscope::trace::Trace& trace, const clscope::trace::Finding& finding);
    void callWanted(clscope::trace::Index call);
    void explanationWanted(clscope::trace::Index call);
    void measuringWanted();

protected:
    /// A click anywhere on a card chooses it.
    bool eventFilter(QObject* watched, QEvent* event) override;

private:
    struct Card {
        QFrame* frame;
        QWidget* fix;
        QCheckBox* tick;
    };

    Card cardFor(std::size_t place);
    QWidget* makeCards();
    void choose(std::size_t place);
    void tryTicked();
    void showOutcomes(const std::array<trace::Replayed, 2>& outcomes);

    TraceWorkspace& m_workspace;
    std::shared_ptr<const TraceAnalysis> m_analysis;
    std::vector<Card> m_cards;
    // By code and place, so that they stay as a live trace grows.
    std::string m_chosen;
    Strings m_ticked;
    QLabel* m_headline = named(enlarge(plainLabel(), 1.1), "Headline");
    TimeBars* m_breakdown = named(new TimeBars, "Where the time went");
    TimeBars* m_replayed = named(new TimeBars, "Replay with the ticked fixes");
    QScrollArea* m_list = named(new QScrollArea, "List of findings");
    SourcePane* m_source = new SourcePane;
};

} // namespace clscope
