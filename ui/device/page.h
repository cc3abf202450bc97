// A tab that shows the workspace's runs, and works only while it can be seen.
#pragma once

#include "ui/shell/widgets.h"
#include "ui/shell/workspace.h"

namespace clscope {

class Page : public QWidget {
public:
    explicit Page(Workspace& workspace) : m_workspace(workspace), m_layout(new QVBoxLayout(this))
    {
        connect(&workspace, &Workspace::runsChanged, this, [this] { invalidate(); });
    }

protected:
    virtual void refresh() = 0;
    void invalidate()
    {
        if (isVisible())
            refresh();
    }
    void showEvent(QShowEvent*) override { refresh(); }

    Workspace& m_workspace;
    QVBoxLayout* m_layout;
};

} // namespace clscope
