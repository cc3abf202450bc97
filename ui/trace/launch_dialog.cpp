#include "ui/trace/launch_dialog.h"

#include "model/errors.h"
#include "trace/views/repeats.h"
#include "ui/shell/widgets.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDialogButtonBox>
#include <QFileDialog>
#include <QFormLayout>
#include <QLineEdit>
#include <QPlainTextEdit>
#include <QPushButton>
#include <QSettings>
#include <QSpinBox>

namespace clscope {
namespace {

class LaunchDialog : public QDialog {
public:
    LaunchDialog(QWidget* parent, const Launch& last, std::function<void(const Launch&)> start)
        : QDialog(parent), m_start(std::move(start))
    {
        setWindowTitle(last.capture.empty() ? "Trace a program" : "Capture a launch");
        setAttribute(Qt::WA_DeleteOnClose);
        setMinimumWidth(640);
        m_command->setPlaceholderText("such as ./app --frames 100, or python3 filter.py");
        m_folder->setPlaceholderText(QDir::currentPath());
        m_variables->setPlaceholderText("NAME=VALUE, a line each");
        m_variables->setTabChangesFocus(true);
        m_variables->setMaximumHeight(5 * fontMetrics().height());
        m_timing->addItems({"Automatic: time all, but on a GPU only a sample of the shortest", "Time every command",
                            "Time only a sample of the shortest commands", "Time none: record only the calls"});

        m_command->setText(qt(last.command));
        m_folder->setText(qt(last.folder));
        m_variables->setPlainText(qt(last.variables));
        m_timing->setCurrentIndex(static_cast<int>(last.timing));

        auto* buttons = new QDialogButtonBox(QDialogButtonBox::Cancel);
        auto* trace = buttons->addButton(last.capture.empty() ? "Trace" : "Capture", QDialogButtonBox::AcceptRole);
        connect(buttons, &QDialogButtonBox::accepted, this, &LaunchDialog::accept);
        connect(buttons, &QDialogButtonBox::rejected, this, &LaunchDialog::reject);
        auto* form = new QFormLayout(this);
        if (!last.capture.empty())
            form->addRow(plainLabel("The program has to run once more, to save a launch of " + oneLine(last.capture) +
                                    " with its source, inputs and outputs."));
        form->addRow("Command", row({m_command, button("Program…", [this] { chooseProgram(); })}));
        form->addRow("Folder", row({m_folder, button("Folder…", [this] { chooseFolder(); })}));
        form->addRow("Environment", m_variables);
        form->addRow("Device times", m_timing);
        m_runs->setRange(1, trace::mostRunsInARow);
        m_runs->setValue(last.runs);
        form->addRow("Runs",
                     row({m_runs, new QLabel("With 4 or more, a later comparison can prove a gain."), nullptr}));
        form->setRowVisible(form->rowCount() - 1, last.capture.empty());
        form->addRow("", m_waits);
        m_waits->setVisible(last.capture.empty());
        form->addRow(m_problem);
        form->addRow(buttons);
        trace->setDefault(true); // only once it is in the dialog
        m_command->setFocus();
    }

    void accept() override
    try {
        QSettings settings;
        settings.setValue("trace/command", m_command->text());
        settings.setValue("trace/folder", m_folder->text());
        settings.setValue("trace/variables", m_variables->toPlainText());
        settings.setValue("trace/timing", m_timing->currentIndex());
        settings.setValue("trace/runs", m_runs->value());
        m_start({m_command->text().toStdString(), m_folder->text().toStdString(),
                 m_variables->toPlainText().toStdString(), static_cast<trace::Timing>(m_timing->currentIndex()), "", "",
                 m_waits->isChecked(), m_runs->value()});
        QDialog::accept();
    } catch (const std::runtime_error& error) {
        m_problem->setText(error.what());
        markInvalid(m_problem, true);
    }

private:
    void chooseProgram()
    {
        const auto path = QFileDialog::getOpenFileName(this, "Program", m_folder->text());
        if (path.isEmpty())
            return;
        m_command->setText(qt(shellQuoted(path.toStdString())));
        if (m_folder->text().isEmpty())
            m_folder->setText(QFileInfo(path).absolutePath());
    }

    void chooseFolder()
    {
        if (const auto path = QFileDialog::getExistingDirectory(this, "Folder", m_folder->text()); !path.isEmpty())
            m_folder->setText(path);
    }

    std::function<void(const Launch&)> m_start;
    QLineEdit* m_command = named(new QLineEdit, "Command");
    QLineEdit* m_folder = named(new QLineEdit, "Folder");
    QPlainTextEdit* m_variables = named(new QPlainTextEdit, "Environment");
    QComboBox* m_timing = named(new QComboBox, "Device times");
    QSpinBox* m_runs = named(new QSpinBox, "Runs");
    QCheckBox* m_waits = named(new QCheckBox("Start the program now, and the recording when I say"), "Begin later");
    QLabel* m_problem = named(plainLabel(), "Problem with the command");
};

} // namespace

Launch lastLaunch()
{
    const QSettings settings;
    const auto text = [&](const char* key) { return settings.value(key).toString().toStdString(); };
    return {.command = text("trace/command"),
            .folder = text("trace/folder"),
            .variables = text("trace/variables"),
            .timing = static_cast<trace::Timing>(
                std::clamp(settings.value("trace/timing").toInt(), 0, static_cast<int>(trace::Timing::None))),
            .runs = settings.value("trace/runs", 1).toInt()};
}

void askForLaunch(QWidget* parent, const Launch& proposed, std::function<void(const Launch&)> start)
{
    (new LaunchDialog(parent, proposed, std::move(start)))->open();
}

} // namespace clscope
