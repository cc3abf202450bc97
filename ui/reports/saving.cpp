#include "ui/reports/saving.h"

#include "kernel/files/files.h"
#include "model/results_format.h"
#include "system/files.h"
#include "ui/reports/exports.h"
#include "ui/reports/trace_exports.h"
#include "ui/shell/recent.h"

#include <QCheckBox>
#include <QDesktopServices>
#include <QDoubleSpinBox>
#include <QFileDialog>
#include <QSettings>

namespace clscope {
namespace {

QString titleOf(FileFormat format)
{
    switch (format) {
    case FileFormat::Markdown: return "Markdown";
    case FileFormat::Perfetto: return "Timeline for Perfetto";
    case FileFormat::Trace: return "The trace itself, for CLScope";
    case FileFormat::Folded: return "Folded stacks, for flame graphs";
    default: return qt(extensionFor(format)).toUpper();
    }
}

} // namespace

void Saving::ask(const QString& title, const std::string& name, const FileFormats& formats, QLayout* options,
                 const std::function<void(const std::string&)>& save) const
{
    QFileDialog dialog(window, title, QSettings().value("folder", ".").toString());
    dialog.setOption(QFileDialog::DontUseNativeDialog); // a native one cannot hold our options
    dialog.setAcceptMode(QFileDialog::AcceptSave);
    const auto extensions = mapped(formats, extensionFor);
    QStringList filters;
    for (const auto format : formats)
        filters << QString("%1 (*.%2)").arg(titleOf(format), qt(extensionFor(format)));
    dialog.setNameFilters(filters);
    dialog.setDefaultSuffix(qt(extensions.front()));
    dialog.selectFile(qt(replaced(name, ".", "-") + "." + extensions.front()));
    QObject::connect(&dialog, &QFileDialog::filterSelected,
                     [&](const QString& filter) { dialog.setDefaultSuffix(filter.section('.', -1).chopped(1)); });
    if (auto* grid = qobject_cast<QGridLayout*>(dialog.layout()); grid && options)
        grid->addLayout(options, grid->rowCount(), 0, 1, -1);
    if (dialog.exec() != QDialog::Accepted)
        return;
    const auto path = dialog.selectedFiles().front();
    QSettings().setValue("folder", QFileInfo(path).absolutePath());
    try {
        formatOf(path.toStdString(), formats);
        save(path.toStdString());
        if (extensionOf(path.toStdString()) == "json")
            rememberFile(path.toStdString());
        banner->say("Saved " + path.toStdString() + ".", false, "Open it",
                    [path] { QDesktopServices::openUrl(QUrl::fromLocalFile(path)); });
    } catch (const std::runtime_error& error) {
        banner->say(std::string(error.what()) + " Nothing is lost: save it elsewhere.");
    }
}

// The dialogs run the event loop, during which a live run moves on. So each works on a copy.

void Saving::chart(const Figure& figure) const
{
    auto* scale = named(new QDoubleSpinBox, "PNG scale");
    scale->setRange(0.25, 16);
    scale->setValue(2);
    ask("Save chart", figure.experiment.id, chartFormats, row({new QLabel("PNG scale"), scale, nullptr}),
        [figure, scale](const std::string& path) { saveChart(path, figure, scale->value()); });
}

void Saving::report(const Runs& runs) const
{
    auto* options = new QHBoxLayout;
    const auto add = [&](const std::string& text, bool on) {
        auto* box = named(new QCheckBox(qt(text)), qt(text));
        box->setChecked(on);
        options->addWidget(box);
        return box;
    };
    const auto sections = mapped(reportSections(), [&](const std::string& section) { return add(section, true); });
    auto* host = add("host details", true);
    ask("Save report", "clscope-report", reportFormats, options, [=](const std::string& path) {
        ReportOptions chosen{{}, !host->isChecked()};
        for (const auto* box : sections)
            if (box->isChecked())
                chosen.sections.push_back(box->objectName().toStdString());
        saveReport(path, runs, chosen);
    });
}

void Saving::profile(const trace::Profile& profile) const
{
    auto* anonymous = named(new QCheckBox("Leave out the host's name, arguments, folders and logs"), "Anonymous");
    ask("Save the trace, or a report on it", "clscope-trace", traceFormats, row({anonymous}),
        [=](const std::string& path) { (anonymous->isChecked() ? saveAnonymousProfile : saveProfile)(path, profile); });
}

void Saving::results(const RunPtr& run) const
{
    ask("Save results", "clscope-results", {FileFormat::Json}, nullptr,
        [run](const std::string& path) { saveFile(path, resultsText(*run)); });
}

void Saving::kernelSetup(const KernelSetup& setup) const
{
    ask("Save set-up", setup.kernel, {FileFormat::Json}, nullptr,
        [setup](const std::string& path) { saveSetup(path, setup); });
}

void Saving::explanation(const explain::Explanation& explanation) const
{
    ask("Save explanation", explanation.subject.setup.kernel, explanationFormats, nullptr,
        [explanation](const std::string& path) { saveExplanation(path, explanation); });
}

void Saving::comparison(const Document& document) const
{
    ask("Save comparison", "clscope-comparison", documentFormats, nullptr,
        [document](const std::string& path) { saveDocument(path, document); });
}

} // namespace clscope
