#include "ui/device/compare_page.h"

#include "analysis/dashboard.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "runs/earlier_runs.h"

#include <QHeaderView>
#include <QPushButton>
#include <QSplitter>

namespace clscope {
namespace {

enum Role { SortRole = Qt::UserRole, ChangeRole };
constexpr int speedColumn = 2;

struct Look {
    const char* mark; ///< which tells verdicts apart without colour
    QColor tint;
};

Look lookOf(Change change)
{
    switch (change) {
    case Change::Broken: return {"✖", {213, 94, 0, 110}};
    case Change::Slower: return {"▼", {213, 94, 0, 70}};
    case Change::Faster: return {"▲", {0, 158, 115, 70}};
    case Change::Mended: return {"✔", {0, 158, 115, 70}};
    case Change::Unclear: return {"?", {128, 128, 128, 36}};
    case Change::Same: break;
    }
    return {"=", Qt::transparent};
}

QList<QStandardItem*> itemsOf(const Strings& cells, Change change, double weight)
{
    QList<QStandardItem*> items;
    for (const auto& cell : cells) {
        auto* item = new QStandardItem(qt(oneLine(cell)));
        item->setToolTip(plainTip(cell));
        item->setBackground(lookOf(change).tint);
        item->setData(items.size() == speedColumn ? QVariant(weight) : item->text(), SortRole);
        item->setData(static_cast<int>(change), ChangeRole);
        items << item;
    }
    return items;
}

QList<QStandardItem*> itemsOf(const CurveChange& curve, double thresholdPercent)
{
    auto cells = cellsOf(curve, thresholdPercent);
    cells[1] = formatted("{} {}", lookOf(curve.change).mark, cells[1]);
    auto items = itemsOf(cells, curve.change, weightOf(curve));
    items[speedColumn + 1]->setData(curve.detectable.value_or(0), SortRole);
    return items;
}

Strings idsOf(const Runs& runs)
{
    return mapped(runs, [](const RunPtr& run) { return run->id; });
}

/// Empty if its devices are here.
std::string obstacleToMeasuring(const Workspace& workspace, const Run& run)
try {
    Plan plan;
    workspace.aim(plan, measuredDevices(run));
    return {};
} catch (const InputError& error) {
    return error.what();
}

} // namespace

ComparePage::ComparePage(Workspace& workspace, std::function<void(const Document&)> save)
    : Page(workspace), m_save(std::move(save)), m_history(runsLike, [this] { invalidate(); })
{
    makeResults();
    auto* heading = row({m_verdict, m_previous, m_settle});
    heading->setStretch(0, 1);
    m_layout->addLayout(heading);
    m_layout->addWidget(m_sides);
    m_layout->addWidget(m_results, 1);
    m_layout->addStretch();
    for (const auto signal : {&Workspace::runningChanged, &Workspace::devicesChanged})
        connect(&workspace, signal, this, [this] { invalidate(); });
    connect(m_threshold, &QDoubleSpinBox::valueChanged, this, [this] { refresh(); });
    connect(m_newRuns, &QSpinBox::valueChanged, this, [this] { refresh(); });
    connect(m_pairs, &QComboBox::activated, this, [this] { refresh(); });
    connect(m_filter, &QLineEdit::textChanged, this, [this] { filter(); });
    connect(m_kinds, &QComboBox::currentIndexChanged, this, [this] { filter(); });
    connect(&m_sorted, &QAbstractItemModel::layoutChanged, this, [this] { filter(); });
    connect(m_table->selectionModel(), &QItemSelectionModel::currentRowChanged, this, [this] { showCurve(); });
    connect(m_chart, &ChartView::optionsChanged, this, [this](const FigureOptions& options) {
        auto figure = *m_chart->figure();
        figure.options = options;
        m_chart->setFigure(figure);
    });
}

void ComparePage::makeResults()
{
    m_threshold->setRange(0, 90);
    m_threshold->setDecimals(1);
    m_threshold->setValue(CompareOptions().thresholdPercent);
    m_threshold->setSuffix(" %");
    m_newRuns->setMinimum(1);
    m_newRuns->setPrefix("New runs: ");
    m_newRuns->setToolTip("This many of the open runs, from the first, are the new side. The rest are the base.");
    m_pairs->setMaximumWidth(200);
    m_filter->setPlaceholderText("Filter, such as pinned");
    m_filter->setClearButtonEnabled(true);
    m_kinds->addItems({"All curves", "Changed", "Regressions", "Unclear"});
    m_sorted.setSourceModel(&m_rows);
    m_sorted.setSortRole(SortRole);
    m_rows.setColumnCount(static_cast<int>(comparisonColumns().size()));
    for (int column = 0; const auto& title : comparisonColumns())
        m_rows.setHeaderData(column++, Qt::Horizontal, qt(title));
    m_table->setModel(&m_sorted);
    m_table->setEditTriggers(QAbstractItemView::NoEditTriggers);
    makeSortable(m_table, {33, 22, 22, 10});
    m_table->setAlternatingRowColors(false);
    m_table->sortByColumn(speedColumn, Qt::DescendingOrder);

    auto* parts = named(new QSplitter(Qt::Vertical), "Comparison and curves");
    parts->addWidget(m_table);
    parts->addWidget(m_chart);
    parts->setSizes({190, 300});
    auto* layout = new QVBoxLayout(m_results);
    layout->setContentsMargins({});
    layout->addLayout(row({m_filter, m_kinds, new QLabel("Threshold"), m_threshold, m_newRuns, m_pairs,
                           button("Save…", [this] { save(); })}));
    layout->addWidget(parts);
}

void ComparePage::save()
{
    auto document = comparisonDocument(m_open->comparison, true);
    document.insert(document.begin() + 2, Paragraph{m_open->sides});
    m_save(document);
}

Strings ComparePage::offerPairs()
{
    const auto& runs = m_workspace.wholeRuns();
    std::vector<std::pair<std::string, QVariant>> items{{"Pair devices by model", ""}};
    for (const auto& base : runs.empty() ? std::vector<Device>() : runs.back()->devices)
        for (const auto& current : runs.front()->devices)
            if (runs.size() > 1 || base.id != current.id)
                items.emplace_back(oneLine(formatted("{} {} → {} {}", base.id, base.name, current.id, current.name)),
                                   qt(base.id + "=" + current.id));
    const auto* kept = findBy(items, [](const auto& item) { return item.second; }, m_pairs->currentData());
    const auto pair = kept ? kept->second.toString() : "";
    offer(m_pairs, items, pair);
    m_pairs->setVisible(items.size() > 2);
    return pair.isEmpty() ? Strings() : Strings{pair.toStdString()};
}

void ComparePage::refresh()
{
    // Two devices of one run are compared whichever of them is selected.
    const bool isWithin = m_workspace.runs().size() < 2 || idsOf(m_workspace.runs()) == m_ofTwoDevices;
    const auto& runs = isWithin ? m_workspace.wholeRuns() : m_workspace.runs();
    m_rows.setRowCount(0);
    m_open.reset();
    m_verdict->setText(m_workspace.running() ? "The verdict comes when the run ends."
                                             : "There is nothing to compare yet.");
    m_sides->setText(m_workspace.running()
                         ? ""
                         : "Open two or more runs together, from the history or with File ▸ Open results. The newest "
                           "is compared with the others. Or use File ▸ Add driver, tick both devices and click Run, so "
                           "that their passes alternate.");
    const auto pairs = offerPairs();
    const auto history = isWithin ? Runs() : m_history.of(runs.back());
    try {
        m_open = compareOpenRuns(runs, isWithin ? 0 : m_newRuns->value(), {m_threshold->value(), pairs, history});
    } catch (const InputError& error) {
        m_open = {.sides = error.what()};
    }
    m_previous->setVisible(runs.size() == 1 && runs.front()->status != RunStatus::Running);
    m_settle->setVisible(m_open && !m_open->comparison.nextStep.empty());
    const auto obstacle = m_open ? obstacleToMeasuring(m_workspace, *runs.front()) : "";
    m_settle->setEnabled(!m_workspace.running() && obstacle.empty());
    m_settle->setToolTip(plainTip(obstacle));
    m_results->setVisible(m_open.has_value());
    m_newRuns->setVisible(!isWithin && runs.size() > 2);
    markInvalid(m_verdict, m_open && m_open->comparison.regressions() > 0);
    if (m_open)
        fillTable();
}

void ComparePage::fillTable()
{
    const auto& comparison = m_open->comparison;
    const auto differences = mapped(comparison.differences.rows, [](const Strings& row) {
        return formatted("{}: {} → {}.", row[0], row[1], row[2]);
    });
    m_verdict->setText(qt(verdictOf(comparison)));
    m_sides->setText(qt(oneLine(m_open->sides + " " + reachOf(comparison) + " ")) +
                     fontMetrics().elidedText(qt(oneLine(join(differences, " "))), Qt::ElideRight, 700));
    m_sides->setToolTip(plainTip(join(differences, " ")));
    for (const auto& curve : comparison.curves)
        m_rows.appendRow(itemsOf(curve, comparison.thresholdPercent));
    for (const auto& line : comparison.unmatched) {
        const auto colon = line.find(": ");
        m_rows.appendRow(itemsOf({line.substr(0, line.find(" on ")), "– " + line.substr(colon + 2), "", "", ""},
                                 Change::Unclear, -1));
    }
    filter();
}

void ComparePage::filter()
{
    const std::vector<std::vector<Change>> kinds{{},
                                                 {Change::Broken, Change::Slower, Change::Faster, Change::Mended},
                                                 {Change::Broken, Change::Slower},
                                                 {Change::Unclear}};
    const auto& wanted = kinds.at(static_cast<std::size_t>(m_kinds->currentIndex()));
    QModelIndex first;
    m_table->clearSpans();
    for (int row = 0; row < m_sorted.rowCount(); ++row) {
        QString text;
        for (int column = 0; column < m_sorted.columnCount(); ++column)
            text += m_sorted.index(row, column).data().toString() + '\n';
        const auto index = m_sorted.index(row, 0);
        const bool shown = text.contains(m_filter->text().trimmed(), Qt::CaseInsensitive) &&
                           (wanted.empty() || contains(wanted, static_cast<Change>(index.data(ChangeRole).toInt())));
        m_table->setRowHidden(row, !shown);
        if (m_open && std::cmp_greater_equal(m_sorted.mapToSource(index).row(), m_open->comparison.curves.size()))
            m_table->setSpan(row, 1, 1, m_sorted.columnCount() - 1); // for why it could not be compared
        if (shown && !first.isValid())
            first = index;
    }
    if (!m_table->currentIndex().isValid() || m_table->isRowHidden(m_table->currentIndex().row()))
        m_table->setCurrentIndex(first);
    showCurve();
}

void ComparePage::showCurve()
{
    const auto row = static_cast<std::size_t>(m_sorted.mapToSource(m_table->currentIndex()).row());
    const bool known = m_open && row < m_open->comparison.curves.size();
    m_chart->hint = !known && m_table->currentIndex().isValid()
                        ? m_table->currentIndex().siblingAtColumn(1).data().toString()
                        : "Select a curve to see both sides of it.";
    m_chart->setFigure(known ? std::optional(figureOf(m_open->comparison.curves[row])) : std::nullopt);
}

void ComparePage::settle()
{
    const auto& comparison = m_open->comparison;
    const auto& curve = *findBy(comparison.curves, &CurveChange::change, Change::Unclear);
    // The curves that are settled keep their verdicts, so their runs stay on the new side.
    const auto others = m_workspace.wholeRuns();
    const bool isWithin = curve.baseRun == curve.run;
    const int newRuns = std::min(m_newRuns->value(), static_cast<int>(others.size()) - 1) + 1;
    Q_EMIT settlingWanted(planToSettle(comparison), measuredDevices(*curve.run), others);
    if (m_workspace.running() && isWithin)
        m_ofTwoDevices = idsOf(m_workspace.runs());
    else if (m_workspace.running())
        m_newRuns->setValue(newRuns);
}

void ComparePage::overlayPreviousRun()
{
    m_reader.start([this, run = m_workspace.wholeRuns().front()] {
        QMetaObject::invokeMethod(this, [this, run, before = lastComparableTo(run)] {
            if (m_workspace.wholeRuns() != Runs{run})
                return;
            if (before)
                m_workspace.show({run, before});
            else
                m_sides->setText(
                    "The history has no earlier, finished run of this device with any of these experiments.");
        });
    });
}

} // namespace clscope
