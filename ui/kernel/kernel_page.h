// The Kernel workspace: a user's source, what the driver makes of it, and how it is to be run.
#pragma once

#include "runs/inspector.h"
#include "ui/device/setup.h"
#include "ui/kernel/explanation_view.h"
#include "ui/kernel/kernel_charts.h"
#include "ui/kernel/kernel_form.h"
#include "ui/kernel/kernel_images.h"
#include "ui/kernel/source_editor.h"
#include "ui/reports/saving.h"

#include <QCheckBox>
#include <QFileSystemWatcher>
#include <QListWidget>
#include <QPushButton>
#include <QTabWidget>
#include <QToolButton>

namespace clscope {

class KernelPage : public QWidget {
    Q_OBJECT

public:
    KernelPage(Workspace& workspace, Setup& setup, const Saving& saving);

    /// A source file or a saved set-up. Throws InputError, and then keeps the kernel that it had.
    void open(const std::string& path);
    void askForFile();

    void openExample(const QString& name);
    /// Asks what is to become of edits to the source. False if the user wants to keep editing.
    bool settleEdits();
    /// For the first of the ticked devices, or for a vendor's GPUs.
    void explainFor(const std::string& vendor);
    /// Opens the kernel that the run was of.
    void turnTo(const Run& run);
    bool canProfile() const { return m_canProfile; }
    void profile();
    /// That profiling carries out. Throws InputError.
    Plan plan() const;
    /// Null if none is on show.
    const explain::Explanation* explanation() const { return m_explanation->explanation(); }
    bool showsARun() const { return !m_results->isHidden(); }
    bool joinsRun() const { return m_joinsRun->isChecked(); }
    std::string fileName() const { return split(m_kernel.file, '/').back(); }

Q_SIGNALS:
    void checked();
    void profileRequested(const clscope::Plan& plan);

protected:
    bool event(QEvent* event) override;

private:
    QLayout* makeButtons();

    /// Reads the files and the form again, and builds if the program or the device is another.
    void rebuild();
    void built(const Inspection& inspection);
    void check();
    void showImages();
    /// Throws InputError.
    ExplainRequest requestFor(const std::string& vendor) const;
    /// Shows a run of the open kernel, on the chosen device, beside the one before.
    void followRuns();
    /// Throws InputError.
    KernelSetup kernel() const;
    void attempt(const std::function<void()>& action);

    Workspace& m_workspace;
    Setup& m_setup;
    const Saving& m_saving;
    SourceEditor* m_editor = new SourceEditor;
    DocumentView* m_results = named(new DocumentView, "Results of the kernel");
    ExplanationView* m_explanation = named(new ExplanationView(m_saving), "Explanation");
    QTabWidget* m_side = named(new QTabWidget, "Settings and charts");
    KernelCharts* m_charts = new KernelCharts;
    KernelImages* m_images = named(new KernelImages, "Images");
    KernelForm* m_form = new KernelForm;
    QLabel* m_path = named(plainLabel(), "Source file");
    QLabel* m_status = named(plainLabel(), "State of the kernel");
    QCheckBox* m_joinsRun = named(new QCheckBox("Add to runs"), "Include in Run");
    QPushButton* m_saveSource = nullptr;
    QPushButton* m_save = nullptr;
    QToolButton* m_explain = named(new QToolButton, "Explain");
    QFileSystemWatcher m_watcher;
    QTimer m_settling;
    KernelSetup m_kernel;
    Strings m_builtFrom;
    RunPtr m_lastRun;
    RunPtr m_run;
    bool m_canProfile = false;
    std::function<void()> m_onceBuilt; ///< the form has no arguments until then
    Strings m_explainedWith;           ///< all that the explanation on show depends on, but the source
    std::optional<Plan> m_planAfterExplaining;
    bool m_explainsTheRun = false; ///< so both are shown
    std::optional<Inspection> m_inspection;
    std::unique_ptr<Inspector> m_inspector;
};

} // namespace clscope
