// The controls that make a Plan. They check what is typed as it is typed, and remember it.
#pragma once

#include "ui/device/device_tree.h"
#include "ui/device/experiment_tree.h"
#include "ui/shell/widgets.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>

namespace clscope {

class Setup : public QObject {
    Q_OBJECT

public:
    explicit Setup(Workspace& workspace);

    /// Throws InputError.
    Plan plan() const;
    /// Only the devices, the preset and the sizes. Throws InputError.
    Plan effort() const;
    void recheck() { m_checking.start(); }

    /// The user's own kernels that join the plan. It may throw InputError.
    std::function<std::vector<KernelSetup>()> kernels = [] { return std::vector<KernelSetup>(); };

    // The window lays these out, and owns them.
    DeviceTree* const devices;
    QComboBox* const preset = named(new QComboBox, "Preset");
    QLineEdit* const sizes = named(new QLineEdit, "Sizes");
    QWidget* const experimentsPanel = new QWidget;
    QWidget* const parametersPanel = new QWidget;
    /// How long the plan will take, or what is wrong with it.
    QLabel* const verdict = named(plainLabel(), "Plan");

Q_SIGNALS:
    void checked(bool valid);

private:
    struct Field {
        std::string experiment;
        ParameterInfo parameter;
        QLineEdit* edit;
    };

    void adopt(const Catalogue& catalogue);
    void chooseJob(const std::string& job);
    void check();

    Workspace& m_workspace;
    Catalogue m_catalogue;
    ExperimentTree* m_experiments = named(new ExperimentTree, "Experiments");
    QComboBox* m_jobs = named(new QComboBox, "Select by job");
    QFormLayout* m_form = new QFormLayout(parametersPanel);
    std::vector<Field> m_fields;
    QTimer m_checking;
};

} // namespace clscope
