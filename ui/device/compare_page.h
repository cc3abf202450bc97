// The Compare tab: the run in focus against those overlaid on it, or the two drivers within it.
#pragma once

#include "analysis/views.h"
#include "ui/charts/chart_view.h"
#include "ui/device/page.h"
#include "ui/device/related_runs.h"

#include <QComboBox>
#include <QLineEdit>
#include <QSortFilterProxyModel>
#include <QSpinBox>
#include <QStandardItemModel>
#include <QTableView>
#include <QThreadPool>

namespace clscope {

class ComparePage : public Page {
    Q_OBJECT

public:
    ComparePage(Workspace& workspace, std::function<void(const Document&)> save);
    bool hasComparison() const { return m_open.has_value(); }
    void save();

Q_SIGNALS:
    /// The new results are to be shown with `others`.
    void settlingWanted(const clscope::Plan& plan, const std::vector<clscope::Device>& devices,
                        const clscope::Runs& others);

protected:
    void refresh() override;

private:
    void makeResults();
    /// The pair that the user has named, if any.
    Strings offerPairs();
    void fillTable();
    void filter();
    void showCurve();
    void settle();
    void overlayPreviousRun();

    QLabel* m_verdict = named(enlarge(plainLabel(), 1.05), "Verdict");
    QLabel* m_sides = named(plainLabel(), "Sides");
    QPushButton* m_previous = button("Compare with the run before", [this] { overlayPreviousRun(); });
    QPushButton* m_settle = button("Measure the unclear curves again", [this] { settle(); });
    QWidget* m_results = new QWidget;
    QDoubleSpinBox* m_threshold = named(new QDoubleSpinBox, "Threshold");
    QSpinBox* m_newRuns = named(new QSpinBox, "New runs");
    QComboBox* m_pairs = named(new QComboBox, "Pair of devices");
    QLineEdit* m_filter = named(new QLineEdit, "Filter the comparison");
    QComboBox* m_kinds = named(new QComboBox, "Verdicts to show");
    QTableView* m_table = named(new QTableView, "Comparison");
    ChartView* m_chart = named(new ChartView, "Both curves");
    QStandardItemModel m_rows;
    QSortFilterProxyModel m_sorted;
    std::function<void(const Document&)> m_save;
    std::optional<OpenComparison> m_open;
    Strings m_ofTwoDevices; ///< the ids of a run that held both sides, and of those that went on to settle it
    RelatedRuns m_history;  ///< of the base run
    QThreadPool m_reader;
};

} // namespace clscope
