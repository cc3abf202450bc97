#include "ui/kernel/kernel_page.h"

#include "display/labels.h"
#include "model/errors.h"
#include "model/kernel_arguments.h"
#include "model/selection.h"
#include "runs/kernel_files.h"
#include "system/files.h"
#include "ui/qt_text.h"

#include <QDir>
#include <QFileDialog>
#include <QMenu>
#include <QRegularExpression>
#include <QScrollArea>
#include <QSettings>
#include <QSplitter>
#include <QStandardPaths>

namespace clscope {
namespace {

/// Captures the file and the line that a compiler's message is about.
QRegularExpressionMatch placeIn(const QString& message)
{
    static const QRegularExpression place(R"(^(?:(?:error|warning|note): |In file included from )?(.+?):(\d+):)");
    return place.match(message);
}

} // namespace

KernelPage::KernelPage(Workspace& workspace, Setup& setup, const Saving& saving)
    : m_workspace(workspace), m_setup(setup), m_saving(saving)
{
    m_source->setPlaceholderText(
        "Open a .cl file, or start from an example. Edit it in your own editor: it is built again whenever you save.");
    m_log->hide();
    m_form->setEnabled(false);
    auto* code = new QSplitter(Qt::Vertical);
    code->addWidget(m_source);
    code->addWidget(m_log);
    code->setSizes({400, 130});
    auto* settings = new QScrollArea;
    settings->setWidget(m_form);
    settings->setWidgetResizable(true);
    settings->setFrameShape(QFrame::NoFrame);
    auto* sides = new QSplitter;
    sides->addWidget(code);
    sides->addWidget(settings);
    sides->setSizes({600, 330});
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(makeButtons());
    layout->addWidget(sides, 1);
    layout->addWidget(m_status);

    m_settling.setSingleShot(true); // editors save in several steps, and people type
    m_settling.setInterval(300);
    const auto settle = [this] { m_settling.start(); };
    connect(&m_settling, &QTimer::timeout, this, &KernelPage::rebuild);
    connect(&m_watcher, &QFileSystemWatcher::fileChanged, this, settle);
    connect(&m_watcher, &QFileSystemWatcher::directoryChanged, this, settle);
    connect(setup.devices, &DeviceTree::changed, this, settle);
    connect(m_form, &KernelForm::changed, this, [this] {
        m_kernel.savedAs.clear();
        m_settling.start();
        check();
    });
    connect(&workspace, &Workspace::runningChanged, this, [this] {
        m_settling.start();
        check();
    });
    connect(m_joinsRun, &QCheckBox::toggled, this, &KernelPage::check);
    for (const auto signal : {&QListWidget::itemClicked, &QListWidget::itemActivated})
        connect(m_log, signal, this, [this](const QListWidgetItem* item) { showLine(item->text()); });
    setup.kernels = [this] { return m_joinsRun->isChecked() ? std::vector{kernel()} : std::vector<KernelSetup>(); };
    check();
}

QLayout* KernelPage::makeButtons()
{
    auto* examples = named(new QPushButton("Examples"), "Examples");
    examples->setMenu(new QMenu(examples));
    for (const auto& [title, name] :
         {std::pair{"SAXPY", "saxpy"}, {"Reduction with local memory", "reduction"}, {"2-D stencil", "stencil"}})
        examples->menu()
            ->addAction(title, this, [this, name = name] { attempt([&] { openExample(name); }); })
            ->setObjectName(name);
    m_save = button("Save set-up…", [this] { attempt([this] { m_saving.kernelSetup(kernel()); }); });
    m_profile = button("Profile", [this] {
        attempt([this] {
            auto plan = m_setup.effort();
            plan.kernels = {kernel()};
            plan.selectors = yardsticksFor(plan.kernels.front(), m_workspace.inventories().at(plan.host).catalogue);
            Q_EMIT profileRequested(plan);
        });
    });
    m_profile->setToolTip(
        "Runs every configuration on the ticked devices, with the memory's bandwidth as a yardstick.");
    m_joinsRun->setToolTip("Run then measures this kernel as well as the ticked experiments.");
    m_path->setWordWrap(false);
    m_path->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* buttons = row({button("Open…", [this] { askForFile(); }), examples, m_path, m_joinsRun, m_save, m_profile});
    buttons->setStretch(2, 1);
    return buttons;
}

void KernelPage::attempt(const std::function<void()>& action)
try {
    action();
} catch (const std::runtime_error& error) {
    m_saving.banner->say(error.what());
}

void KernelPage::askForFile()
{
    const auto path = QFileDialog::getOpenFileName(this, "Open kernel", QSettings().value("folder").toString(),
                                                   "Kernels and their set-ups (*.cl *.json);;All files (*)");
    if (!path.isEmpty())
        attempt([&] { open(path.toStdString()); });
}

void KernelPage::openExample(const QString& name)
{
    // A copy on disk is one that an editor can open. An edited copy is kept.
    const QDir folder(QStandardPaths::writableLocation(QStandardPaths::GenericDataLocation) + "/clscope/examples");
    folder.mkpath(".");
    for (const QString& file : {name + ".cl", name + ".json"})
        if (QFile original(":/kernels/" + file); !folder.exists(file) && original.open(QIODevice::ReadOnly))
            saveFile(folder.filePath(file).toStdString(), original.readAll().toStdString());
    open(folder.filePath(name + ".json").toStdString());
}

void KernelPage::open(const std::string& path)
{
    m_kernel = openKernel(path);
    m_kernel.source.clear();
    m_builtFrom.clear();
    m_inspection.reset();
    m_form->load(m_kernel);
    m_form->setEnabled(true);
    rebuild();
}

void KernelPage::rebuild()
try {
    if (m_kernel.file.empty())
        return;
    m_watcher.addPath(QFileInfo(qt(m_kernel.file)).absolutePath());
    const auto before = m_kernel.source;
    for (const auto& file : reloadSource(m_kernel))
        m_watcher.addPath(qt(file)); // again, for saving may have replaced it
    if (m_kernel.source != before) {
        m_source->display(readSource(m_kernel.file));
        m_path->setText(qt(m_kernel.file));
    }
    auto wanted = m_kernel;
    m_form->applyTo(wanted);
    wanted.workGroups.clear();
    Plan plan;
    m_setup.devices->applyTo(plan);
    const auto device = selectDevices(plan.devices, m_workspace.inventories().at(plan.host).devices()).front();
    const Strings program{wanted.source, configurationsOf(wanted).front().options, plan.host, device.id};
    if (!m_workspace.running() && std::exchange(m_builtFrom, program) != program) {
        m_inspection.reset();
        m_inspector = std::make_unique<Inspector>(plan, device, wanted,
                                                  [this](const Inspection& inspection) { built(inspection); });
    }
    check();
} catch (const InputError& error) {
    m_inspector.reset();
    m_inspection = {.problem = error.what()};
    m_builtFrom.clear();
    check();
}

void KernelPage::built(const Inspection& inspection)
{
    m_inspection = inspection;
    m_log->clear();
    for (const auto& line : split(inspection.problem, '\n')) {
        auto* item = new QListWidgetItem(qt(oneLine(line)), m_log);
        if (placeIn(item->text()).hasMatch())
            item->setForeground(palette().link());
    }
    m_log->setVisible(!inspection.problem.empty());
    if (inspection.problem.empty())
        m_form->setKernels(inspection.kernels);
    else
        m_inspection->problem = "The kernel does not build. Click a message to see its line.";
    check();
}

void KernelPage::showLine(const QString& message)
{
    const auto place = placeIn(message);
    if (!place.hasMatch())
        return;
    const QFileInfo named(QFileInfo(qt(m_kernel.file)).dir(), place.captured(1));
    const auto file = named.isFile() ? named.filePath().toStdString() : m_kernel.file;
    attempt([&] {
        m_source->display(readSource(file));
        m_source->goTo(place.captured(2).toInt());
        m_path->setText(qt(file));
    });
}

KernelSetup KernelPage::kernel() const
{
    if (!m_inspection || !m_inspection->problem.empty())
        throw InputError(m_inspection            ? m_inspection->problem
                         : m_kernel.file.empty() ? "No kernel is open."
                                                 : "Building the kernel…");
    auto setup = m_kernel;
    m_form->applyTo(setup);
    return completed(setup, chosenKernel(setup, m_inspection->kernels));
}

void KernelPage::check()
{
    bool ready = true;
    try {
        const auto setup = kernel();
        const auto& signature = chosenKernel(setup, m_inspection->kernels);
        m_form->showDefaults(setup, signature);
        m_status->setText(qt(counted(configurationsOf(setup).size(), "configuration") + ". The driver reports " +
                             describeLimits(signature.limits) + "."));
    } catch (const InputError& error) {
        m_status->setText(error.what());
        ready = false;
    }
    markInvalid(m_status, !ready && m_inspection);
    m_save->setEnabled(ready);
    m_profile->setEnabled(ready && !m_workspace.running());
    m_joinsRun->setEnabled(!m_kernel.file.empty());
    m_setup.recheck();
}

} // namespace clscope
