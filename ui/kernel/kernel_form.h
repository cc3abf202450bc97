// A kernel's settings as a form. An empty field shows its default.
#pragma once

#include "model/kernel_setup.h"
#include "ui/shell/widgets.h"

#include <QComboBox>
#include <QFormLayout>
#include <QLineEdit>

namespace clscope {

class KernelForm : public QWidget {
    Q_OBJECT

public:
    KernelForm();

    void load(const KernelSetup& setup);
    /// Lists the kernels, and makes a field for each argument of the chosen one.
    void setKernels(const std::vector<KernelSignature>& kernels);
    /// Puts what is typed into the set-up. Throws InputError.
    void applyTo(KernelSetup& setup) const;
    void showDefaults(const KernelSetup& setup, const KernelSignature& kernel);

Q_SIGNALS:
    void changed();

private:
    QLineEdit* addField(QFormLayout* form, const QString& label, const QString& hint, const std::string& help);
    void listArguments();
    void askForFile(const std::string& argument);
    void remember(const std::string& argument, const QString& text);

    QComboBox* m_kernel = named(new QComboBox, "Kernel to run");
    QFormLayout* m_argumentsForm = new QFormLayout;
    std::vector<std::pair<std::string KernelSetup::*, QLineEdit*>> m_texts;
    QLineEdit* m_defines;
    QLineEdit* m_conditions;
    QLineEdit* m_expected;
    QLineEdit* m_tolerance;
    QLineEdit* m_longestLaunch;
    std::map<std::string, QLineEdit*> m_arguments;
    std::map<std::string, std::string> m_typed; ///< by argument; outlives a build that fails
    std::vector<KernelSignature> m_kernels;
    std::string m_chosen;
    std::string m_file;
    bool m_remembers = false;
};

} // namespace clscope
