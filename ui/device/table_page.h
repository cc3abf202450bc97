// The Table tab: every point, sortable, filtered as one types, and ready for a spreadsheet.
#pragma once

#include "ui/device/page.h"

#include <QAbstractTableModel>
#include <QSortFilterProxyModel>

namespace clscope {

/// The edit role holds raw values, for sorting and copying.
class PointsModel : public QAbstractTableModel {
public:
    void setRuns(const Runs& runs);

    int rowCount(const QModelIndex& parent = {}) const override
    {
        return parent.isValid() ? 0 : static_cast<int>(m_rows.size());
    }
    int columnCount(const QModelIndex& parent = {}) const override;
    QVariant data(const QModelIndex& index, int role) const override;
    QVariant headerData(int section, Qt::Orientation orientation, int role) const override;

private:
    struct Row {
        const Run* run;
        const Series* series;
        const Point* point; ///< none for a series without points
    };

    Runs m_runs;
    std::vector<Row> m_rows;
};

class TablePage : public Page {
public:
    explicit TablePage(Workspace& workspace);

protected:
    void refresh() override;

private:
    PointsModel m_model;
    QSortFilterProxyModel m_sorted;
    QLabel* m_hint = plainLabel("Click Run, or open a run from the history, to fill this table.");
};

} // namespace clscope
