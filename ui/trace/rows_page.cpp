#include "ui/trace/rows_page.h"

#include <QLineEdit>
#include <QPushButton>
#include <QSplitter>
#include <QStyledItemDelegate>

namespace clscope {
namespace {

using trace::SortableTable;

/// A bar behind the total, and a histogram in place of the distribution's text.
class BarsDelegate : public QStyledItemDelegate {
public:
    using QStyledItemDelegate::QStyledItemDelegate;

    void paint(QPainter* painter, const QStyleOptionViewItem& option, const QModelIndex& index) const override
    {
        QStyledItemDelegate::paint(painter, option, index);
        const QRectF box = option.rect.adjusted(3, 3, -3, -3);
        auto colour = option.state & QStyle::State_Selected ? option.palette.color(QPalette::HighlightedText)
                                                            : Theme{option.palette.color(QPalette::Base)}.colour(0);
        const auto counts = index.data(RowsModel::HistogramRole).value<QList<double>>();
        const double bar = box.width() / static_cast<double>(std::max<qsizetype>(1, counts.size()));
        for (qsizetype i = 0; i < counts.size(); ++i) {
            const double height = std::ceil(box.height() * counts[i] / std::max(1.0, std::ranges::max(counts)));
            painter->fillRect(
                QRectF(box.left() + bar * static_cast<double>(i), box.bottom() - height, bar - 0.5, height), colour);
        }
        colour.setAlphaF(0.25F);
        painter->fillRect(
            QRectF(box.topLeft(), QSizeF(box.width() * index.data(RowsModel::ShareRole).toDouble(), box.height())),
            colour);
    }
};

} // namespace

void RowsModel::setTable(SortableTable table)
{
    beginResetModel();
    m_table = std::move(table);
    endResetModel();
}

int RowsModel::rowCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_table.lines.size());
}

int RowsModel::columnCount(const QModelIndex& parent) const
{
    return parent.isValid() ? 0 : static_cast<int>(m_table.header.size());
}

QVariant RowsModel::headerData(int section, Qt::Orientation orientation, int role) const
{
    const bool named = orientation == Qt::Horizontal && role == Qt::DisplayRole && section < columnCount();
    return named ? qt(m_table.header[static_cast<std::size_t>(section)]) : QVariant();
}

QVariant RowsModel::data(const QModelIndex& index, int role) const
{
    if (!index.isValid())
        return {};
    const auto& line = m_table.lines[static_cast<std::size_t>(index.row())];
    const auto column = static_cast<std::size_t>(index.column());
    const auto& cell = line.cells[column];
    const bool isHistogram = column == SortableTable::distributionColumn;
    switch (role) {
    case Qt::DisplayRole: return isHistogram ? QString() : qt(oneLine(cell.text));
    case Qt::EditRole: return cell.value ? QVariant(*cell.value) : qt(cell.text);
    case Qt::AccessibleTextRole: return qt(cell.text);
    case Qt::ToolTipRole: return plainTip(cell.text);
    case Qt::TextAlignmentRole:
        return static_cast<int>(Qt::AlignVCenter | (cell.value ? Qt::AlignRight : Qt::AlignLeft));
    case ShareRole: // the longest comes first
        return column == SortableTable::totalColumn && cell.value > 0
                   ? *cell.value / *m_table.lines.front().cells[column].value
                   : 0;
    case HistogramRole:
        return isHistogram ? QVariant::fromValue(QList<double>(line.histogram.begin(), line.histogram.end()))
                           : QVariant();
    case FirstCallRole: return line.firstCall;
    default: return {};
    }
}

RowsPage::RowsPage(TraceWorkspace& workspace, trace::TableKind kind, const QString& name)
    : m_workspace(workspace), m_kind(kind), m_view(named(new QTableView, name)),
      m_bySite(named(new QCheckBox("Group by call site"), name + " by call site"))
{
    m_model.setTable(tableOf(trace::Trace(), {}, kind));
    m_sorted.setSourceModel(&m_model);
    m_sorted.setSortRole(Qt::EditRole);
    m_sorted.setFilterKeyColumn(-1);
    m_sorted.setFilterCaseSensitivity(Qt::CaseInsensitive);
    m_view->setModel(&m_sorted);
    m_view->setItemDelegate(new BarsDelegate(m_view));
    makeSortable(m_view, {24, 20, 9, 11, 9, 9, 9, 15});
    m_view->sortByColumn(SortableTable::totalColumn, Qt::DescendingOrder);
    connect(m_view, &QTableView::activated, this,
            [this](const QModelIndex& index) { Q_EMIT callWanted(index.data(RowsModel::FirstCallRole).toUInt()); });

    auto* filter = named(new QLineEdit, "Filter the " + name.toLower());
    filter->setPlaceholderText("Filter. Double-click a row to see its first instance in the timeline.");
    connect(filter, &QLineEdit::textChanged, &m_sorted, &QSortFilterProxyModel::setFilterFixedString);
    auto* controls = row({filter, m_bySite});
    if (kind == trace::TableKind::Kernels) {
        const auto firstCall = [this] { return m_view->currentIndex().data(RowsModel::FirstCallRole).toUInt(); };
        auto* tune = button("Tune this kernel", [this, firstCall] { Q_EMIT tuningWanted(firstCall()); });
        const auto follow = [this, tune, firstCall] {
            tune->setEnabled(m_view->currentIndex().isValid() &&
                             !m_workspace.analysis()->profile.trace->launchName(firstCall()).empty());
        };
        connect(m_view->selectionModel(), &QItemSelectionModel::currentChanged, tune, follow);
        connect(&m_sorted, &QAbstractItemModel::modelReset, tune, [tune] { tune->setEnabled(false); });
        tune->setEnabled(false);
        controls->addWidget(tune);
    }
    auto* parts = named(new QSplitter(Qt::Vertical), name + " and their chart");
    parts->addWidget(m_view);
    if (kind == trace::TableKind::Transfers) {
        controls->addWidget(m_direction = named(new QComboBox, "Direction"));
        m_direction->addItems({"Chart the uploads", "Chart the downloads"});
        parts->addWidget(m_chart = named(new ChartView, "Transfers over the curves"));
        parts->setSizes({120, 360});
        connect(m_direction, &QComboBox::currentIndexChanged, this, &RowsPage::refreshChart);
        connect(m_chart, &ChartView::optionsChanged, this, [this](const FigureOptions& options) {
            m_chartOptions = options;
            refreshChart();
        });
    }
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(controls);
    layout->addWidget(parts, 1);
    connect(m_bySite, &QCheckBox::toggled, this, &RowsPage::refresh);
    connect(&workspace, &TraceWorkspace::analysisChanged, this, &RowsPage::refresh);
    connect(&workspace, &TraceWorkspace::timelineChanged, this, &RowsPage::refresh);
}

void RowsPage::refresh()
{
    const auto& analysis = m_workspace.analysis();
    m_model.setTable(analysis ? tableOf(*analysis->profile.trace,
                                        m_bySite->isChecked() ? analysis->bySite : analysis->profile.summary, m_kind)
                              : tableOf(trace::Trace(), {}, m_kind));
    m_view->setColumnHidden(SortableTable::placeColumn, !m_bySite->isChecked());
    if (m_chart)
        refreshChart();
}

void RowsPage::refreshChart()
{
    const auto& analysis = m_workspace.analysis();
    auto figure = analysis ? analysis->transfers[static_cast<std::size_t>(m_direction->currentIndex())] : std::nullopt;
    if (figure) {
        figure->options.zoom = m_chartOptions.zoom;
        figure->options.hidden = m_chartOptions.hidden;
    }
    m_chart->setVisible(figure.has_value());
    m_chart->setFigure(std::move(figure));
}

} // namespace clscope
