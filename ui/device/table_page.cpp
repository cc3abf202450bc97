#include "ui/device/table_page.h"

#include "display/labels.h"

#include <QLineEdit>
#include <QPushButton>
#include <QTableView>

namespace clscope {
namespace {

enum class Column { Experiment, Variant, X, Value, Low, High, Unit, Status, Device, Run, Remarks };

const QStringList columnTitles{"Experiment", "Variant", "x",      "Value", "Low",    "High",
                               "Unit",       "Status",  "Device", "Run",   "Remarks"};

} // namespace

void PointsModel::setRuns(const Runs& runs)
{
    if (runs == m_runs)
        return;
    beginResetModel();
    m_runs = runs;
    m_rows.clear();
    for (const auto& run : m_runs)
        for (const auto& series : run->series) {
            for (const auto& point : series.points)
                m_rows.push_back({run.get(), &series, &point});
            if (series.points.empty() && series.status != Status::Pending)
                m_rows.push_back({run.get(), &series, nullptr});
        }
    endResetModel();
}

int PointsModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(columnTitles.size());
}

QVariant PointsModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    return orientation == Qt::Horizontal && role == Qt::DisplayRole ? columnTitles.value(section) : QVariant();
}

QVariant PointsModel::data(const QModelIndex& index, int role) const
{
    const auto column = static_cast<Column>(index.column());
    if (role == Qt::TextAlignmentRole)
        return static_cast<int>(Qt::AlignVCenter |
                                (column >= Column::X && column <= Column::High ? Qt::AlignRight : Qt::AlignLeft));
    if (role == Qt::ToolTipRole)
        return plainTip(data(index, Qt::DisplayRole).toString().toStdString());
    if (!index.isValid() || (role != Qt::DisplayRole && role != Qt::EditRole))
        return {};
    const auto& [run, series, measured] = m_rows[static_cast<std::size_t>(index.row())];
    const Point none{.status = series->status, .reason = series->reason};
    const auto& point = measured ? *measured : none;
    const auto number = [&](const std::optional<double>& value) {
        return !value ? QVariant() : role == Qt::EditRole ? QVariant(*value) : qt(formatNumber(*value));
    };
    switch (column) {
    case Column::Experiment: return qt(series->experiment);
    case Column::Variant: return qt(series->variant);
    case Column::X:
        return !point.x               ? QVariant()
               : role == Qt::EditRole ? QVariant(qulonglong{*point.x})
                                      : qt(formatX(run->experimentOf(*series).axis, *point.x));
    case Column::Value: return number(point.value);
    case Column::Low:
    case Column::High: {
        const auto range = readingAt(*series, point).value_or(Reading{0}).interval;
        return range ? number(column == Column::Low ? range->low : range->high) : QVariant();
    }
    case Column::Unit: return qt(series->unit);
    case Column::Status: return isUnsteady(point) ? "unsteady" : nameOf(point.status);
    case Column::Device: return qt(devicesLabel(*run, series->devices));
    case Column::Run: return qt(runLabel(*run));
    case Column::Remarks:
        return qt(oneLine(point.reason.empty() ? join(mapped(series->notes, &Note::code)) : point.reason));
    }
    return {};
}

TablePage::TablePage(Workspace& workspace) : Page(workspace)
{
    m_sorted.setSourceModel(&m_model);
    m_sorted.setSortRole(Qt::EditRole);
    m_sorted.setFilterKeyColumn(-1);
    m_sorted.setFilterCaseSensitivity(Qt::CaseInsensitive);
    auto* filter = named(new QLineEdit, "Filter the table");
    filter->setPlaceholderText("Filter, such as pinned or failed");
    filter->setClearButtonEnabled(true);
    connect(filter, &QLineEdit::textChanged, &m_sorted, &QSortFilterProxyModel::setFilterFixedString);
    auto* view = named(new QTableView, "Points");
    view->setModel(&m_sorted);
    makeSortable(view, {17, 18, 9, 7, 7, 7, 7, 9, 12, 10});
    // A kernel's configurations differ at the ends of their long names.
    view->setTextElideMode(Qt::ElideMiddle);
    connect(&m_sorted, &QAbstractItemModel::modelReset, view, [view] {
        constexpr int column = static_cast<int>(Column::Variant);
        const int before = view->columnWidth(column);
        view->resizeColumnToContents(column);
        view->setColumnWidth(column, std::max(before, std::min(view->columnWidth(column),
                                                               45 * view->fontMetrics().horizontalAdvance('n'))));
    });

    m_layout->addLayout(row({filter, button("Copy all", [view] {
                                 view->selectAll();
                                 view->actions().front()->trigger();
                             })}));
    m_layout->addWidget(m_hint);
    m_layout->addWidget(view);
}

void TablePage::refresh()
{
    m_hint->setVisible(m_workspace.runs().empty());
    m_model.setRuns(m_workspace.runs());
}

} // namespace clscope
