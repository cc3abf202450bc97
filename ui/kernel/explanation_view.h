// Why the open kernel is slow: the verdict, its errors and causes, and for the chosen one its evidence and its fix.
#pragma once

#include "runs/explainer.h"
#include "ui/kernel/lane_picture.h"
#include "ui/reports/saving.h"

#include <QListWidget>

namespace clscope {

class ExplanationView : public QWidget {
    Q_OBJECT

public:
    explicit ExplanationView(const Saving& saving);

    /// Throws InputError.
    void start(const ExplainRequest& request);
    /// Stops, and hides itself.
    void clear();
    /// Null until there is one.
    const explain::Explanation* explanation() const { return m_explanation ? &*m_explanation : nullptr; }
    /// Says whether what is on show is still of this source.
    void holdAgainst(const std::string& source);
    /// For when the results beside it have the same warning.
    void dropChange();
    bool isBusy() const { return m_explainer != nullptr; }

Q_SIGNALS:
    void busyChanged();
    void explained(const clscope::explain::Explanation& explanation);
    void lineChosen(const clscope::explain::SourceLine& line);

private:
    void display(const explain::Explanation& explanation);
    void showVerdict();
    void choose(int row);
    void stop();

    QLabel* m_warning = named(plainLabel(), "Warning about the kernel");
    QLabel* m_verdict = named(plainLabel(), "Verdict on the kernel");
    QLabel* m_stale =
        named(plainLabel("The source has changed. Click Explain to see what the edit gains."), "Edited since");
    QListWidget* m_causes = named(new QListWidget, "Causes");
    DocumentView* m_details = named(new DocumentView, "Evidence and fix");
    LanePicture* m_picture = named(new LanePicture, "Lanes");
    QPushButton* m_save;
    QPushButton* m_stop;
    QTimer m_progress;
    std::unique_ptr<Explainer> m_explainer;
    std::optional<explain::Explanation> m_explanation;
};

} // namespace clscope
