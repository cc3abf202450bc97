// Past runs, to open, overlay, title, annotate and delete. They are listed on another thread.
#pragma once

#include "model/results_format.h"
#include "ui/shell/widgets.h"
#include "ui/shell/wing.h"

#include <QThreadPool>
#include <QTreeWidget>

namespace clscope {

/// What it is; and when and where it was made.
QStringList cellsOf(const HistoryEntry& entry);

class HistoryPanel : public QWidget {
    Q_OBJECT

public:
    HistoryPanel();
    void keepTo(Wing wing);
    void reload();

Q_SIGNALS:
    void openRequested(const clscope::Strings& files, bool overlay);
    void edited(const clscope::RunPtr& run);
    void removed(const clscope::Strings& files);
    void problem(const std::string& text);

protected:
    void showEvent(QShowEvent*) override { reload(); }

private:
    void list(const std::vector<HistoryEntry>& entries);
    Strings selectedFiles() const;
    void edit();
    void remove();

    QTreeWidget* m_list = named(new QTreeWidget, "History");
    QLabel* m_hint = plainLabel();
    Wing m_wing = Wing::Device;
    QThreadPool m_lister;
};

} // namespace clscope
