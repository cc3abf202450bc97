#include "ui/trace/timeline_page.h"

#include <QLineEdit>
#include <QPushButton>
#include <QSplitter>

namespace clscope {
namespace {

constexpr const char* timelineHint = "The wheel, or W and S, zooms. Dragging, or A and D, pans. Drag along the ruler, "
                                     "or with Shift, to select a span for the tables. "
                                     "Click an event to link it with its command and what it waited for.";

} // namespace

TimelinePage::TimelinePage(TraceWorkspace& workspace)
{
    auto* search = named(new QLineEdit, "Search the timeline");
    search->setPlaceholderText("Search for a function, kernel, route or file:line");
    search->setClearButtonEnabled(true);
    const auto find = [this, search](int direction) {
        markInvalid(search, !view->findNext(direction) && !search->text().isEmpty());
    };
    connect(search, &QLineEdit::returnPressed, this, [find] { find(1); });
    connect(search, &QLineEdit::textChanged, this, [this, search](const QString& text) {
        markInvalid(search, false);
        view->setSearch(text.toStdString());
    });
    addAction("Find", QKeySequence::Find, search, [search] { search->setFocus(Qt::ShortcutFocusReason); });

    auto* details = named(plainLabel(timelineHint), "Event");
    details->setAlignment(Qt::AlignTop);
    details->setMinimumHeight(3 * fontMetrics().height());
    auto* tune =
        button("Tune this kernel", [this] { Q_EMIT tuningWanted(view->picked().value_or(trace::Event()).call); });
    tune->setEnabled(false);
    connect(view, &TimelineView::pickedChanged, details, [this, details, tune, &workspace] {
        tune->setEnabled(view->picked() && !workspace.timeline()->trace().launchName(view->picked()->call).empty());
        details->setText(view->picked() ? qt(join(workspace.timeline()->detailsOf(*view->picked()), "\n"))
                                        : timelineHint);
    });
    connect(view, &TimelineView::spanSelected, &workspace, &TraceWorkspace::select);
    connect(&workspace, &TraceWorkspace::selectionChanged, view,
            [this, &workspace] { view->setSelection(workspace.selection()); });
    connect(&workspace, &TraceWorkspace::timelineChanged, view, [this, search, &workspace](bool grew) {
        view->setTimeline(workspace.timeline(), grew);
        if (!grew)
            search->clear();
    });

    auto* layout = new QVBoxLayout(this);
    layout->addLayout(row({search, button("Previous", [find] { find(-1); }), button("Next", [find] { find(1); }),
                           button("Show all", [this] { view->showSpan({}); }), tune}));
    auto* parts = named(new QSplitter(Qt::Vertical), "Timeline and statistics");
    parts->addWidget(view);
    parts->addWidget(makeStatistics(workspace));
    parts->setSizes({280, 170});
    layout->addWidget(overview);
    layout->addWidget(parts, 1);
    layout->addWidget(details);
    connect(view, &TimelineView::viewChanged, overview, &Overview::setView);
    connect(overview, &Overview::viewWanted, view, &TimelineView::showSpan);
}

QWidget* TimelinePage::makeStatistics(TraceWorkspace& workspace)
{
    auto* statistics = new QWidget;
    auto* path = named(new DocumentView, "Critical path");
    auto* queues = named(new DocumentView, "Queues");
    statistics->setLayout(row({path, queues}));
    statistics->layout()->setContentsMargins({});
    for (auto* part : {path, queues})
        part->document()->setDocumentMargin(6);
    const auto refresh = [=, this, &workspace] {
        const auto& analysis = workspace.analysis();
        path->display(analysis ? criticalPathDocument(analysis->profile, 8) : Document());
        queues->display(analysis ? analysis->queues : Document());
        if (!analysis || analysis->profile.isWhole())
            overview->setProfile(analysis ? &analysis->profile : nullptr);
    };
    connect(&workspace, &TraceWorkspace::analysisChanged, this, refresh);
    connect(&workspace, &TraceWorkspace::timelineChanged, this, [refresh](bool grew) {
        if (!grew)
            refresh();
    });
    return statistics;
}

} // namespace clscope
