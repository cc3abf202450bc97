// The Host tab: what the program's threads did in the selected span, as a flame graph and by function.
#pragma once

#include "ui/trace/flame_view.h"
#include "ui/trace/rows_page.h"

namespace clscope {

class HostPage : public QWidget {
public:
    explicit HostPage(TraceWorkspace& workspace);

protected:
    void showEvent(QShowEvent*) override { refresh(); }

private:
    void refresh();

    TraceWorkspace& m_workspace;
    QComboBox* m_state = named(new QComboBox, "State of the threads");
    QCheckBox* m_whileIdle = named(new QCheckBox("Only while the device is idle"), "While idle");
    QLabel* m_note = named(plainLabel(), "About the samples");
    FlameView* m_flame = named(new FlameView, "Flame graph");
    QTableView* m_view = named(new QTableView, "Host functions");
    RowsModel m_model;
    QSortFilterProxyModel m_sorted;
};

} // namespace clscope
