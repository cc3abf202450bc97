// The Kernels, Transfers and Calls tabs: a table to sort, with each row's distribution.
#pragma once

#include "ui/charts/chart_view.h"
#include "ui/shell/widgets.h"
#include "ui/trace/trace_workspace.h"

#include <QCheckBox>
#include <QComboBox>
#include <QSortFilterProxyModel>
#include <QTableView>

namespace clscope {

/// The edit role holds raw values, for sorting and copying.
class RowsModel : public QAbstractTableModel {
public:
    /// The share of the column's largest value, for a bar; and a list of counts.
    enum Role { ShareRole = Qt::UserRole, HistogramRole, FirstCallRole };

    void setTable(trace::SortableTable table);
    int rowCount(const QModelIndex& parent = {}) const override;
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    trace::SortableTable m_table;
};

class RowsPage : public QWidget {
    Q_OBJECT

public:
    RowsPage(TraceWorkspace& workspace, trace::TableKind kind, const QString& name);

Q_SIGNALS:
    void callWanted(clscope::trace::Index call);
    void tuningWanted(clscope::trace::Index call);

private:
    void refresh();
    void refreshChart();

    TraceWorkspace& m_workspace;
    trace::TableKind m_kind;
    RowsModel m_model;
    QSortFilterProxyModel m_sorted;
    QTableView* m_view;
    QCheckBox* m_bySite;
    QComboBox* m_direction = nullptr;
    ChartView* m_chart = nullptr; ///< only under the transfers
    FigureOptions m_chartOptions;
};

} // namespace clscope
