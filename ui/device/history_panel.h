// Past runs, to open, overlay, title, annotate and delete. They are listed on another thread.
#pragma once

#include "model/results_format.h"
#include "ui/shell/widgets.h"

#include <QThreadPool>
#include <QTreeWidget>

namespace clscope {

/// When it began, and what it is.
QStringList cellsOf(const HistoryEntry& entry);

class HistoryPanel : public QWidget {
    Q_OBJECT

public:
    HistoryPanel();
    void reload();

Q_SIGNALS:
    void openRequested(const clscope::Strings& files, bool overlay);
    void edited(const clscope::RunPtr& run);
    void problem(const std::string& text);

protected:
    void showEvent(QShowEvent*) override { reload(); }

private:
    void list(const std::vector<HistoryEntry>& entries);
    Strings selectedFiles() const;
    void edit();
    void remove();

    QTreeWidget* m_list = named(new QTreeWidget, "History");
    QLabel* m_hint = plainLabel("Every run is kept here. Click Run to make the first.");
    QThreadPool m_lister;
};

} // namespace clscope
