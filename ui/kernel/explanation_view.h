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
    bool isBusy() const { return m_explainer != nullptr; }

Q_SIGNALS:
    void busyChanged();
    void explained(const clscope::explain::Explanation& explanation);
    void lineChosen(const clscope::explain::SourceLine& line);

private:
    void display(const explain::Explanation& explanation);
    void choose(int row);
    void stop();

    QLabel* m_warning = named(plainLabel(), "Warning about the kernel");
    QLabel* m_verdict = named(plainLabel(), "Verdict on the kernel");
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
