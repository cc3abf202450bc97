#include "ui/kernel/kernel_page.h"

#include "analysis/pairing.h"
#include "display/labels.h"
#include "kernel/answers/change.h"
#include "kernel/files/files.h"
#include "kernel/setup/arguments.h"
#include "kernel/setup/space.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/selection.h"
#include "system/files.h"
#include "ui/shell/qt_text.h"
#include "ui/shell/recent.h"
#include "ui/shell/resources.h"

#include <QDir>
#include <QFileDialog>
#include <QKeyEvent>
#include <QMenu>
#include <QRegularExpression>
#include <QScrollArea>
#include <QSettings>
#include <QSplitter>
#include <QStandardPaths>
#include <utility>

namespace clscope {

KernelPage::KernelPage(Workspace& workspace, Setup& setup, const Saving& saving)
    : m_workspace(workspace), m_setup(setup), m_saving(saving)
{
    m_results->hide();
    m_form->setEnabled(false);
    auto* code = named(new QSplitter(Qt::Vertical), "Source and results");
    code->addWidget(m_editor);
    code->addWidget(m_results);
    code->addWidget(m_explanation);
    code->setSizes({240, 290, 290});
    auto* settings = named(new QScrollArea, "Settings of the kernel");
    settings->setWidget(m_form);
    settings->setWidgetResizable(true);
    settings->setFrameShape(QFrame::NoFrame);
    auto* sides = named(new QSplitter, "Source and settings");
    sides->addWidget(code);
    m_side->addTab(settings, "Settings");
    m_side->addTab(m_charts, "Charts");
    m_side->addTab(m_images, "Images");
    showImages();
    sides->addWidget(m_side);
    sides->setSizes({580, 350});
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
        if (!m_workspace.running())
            showImages();
        m_settling.start();
        check();
    });
    connect(m_joinsRun, &QCheckBox::toggled, this, &KernelPage::check);
    connect(m_editor, &SourceEditor::changed, this, [this] {
        m_settling.start();
        check();
    });
    connect(&workspace, &Workspace::runsChanged, this, &KernelPage::followRuns);
    connect(m_explanation, &ExplanationView::explained, m_editor, &SourceEditor::showExplanation);
    connect(m_explanation, &ExplanationView::lineChosen, m_editor, &SourceEditor::goTo);
    connect(m_explanation, &ExplanationView::busyChanged, this, [this] {
        // After an edit the last best comes first, and the others follow, unless the user has stopped it.
        if (const auto plan = std::exchange(m_planAfterExplaining, {}); plan && !m_explanation->isHidden())
            Q_EMIT profileRequested(*plan);
        check();
    });
    addAction("Explain", QKeySequence("Ctrl+Shift+Return"), m_explain, &QToolButton::click);
    addAction("Profile", QKeySequence("Ctrl+Return"), this, &KernelPage::profile);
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
    m_saveSource = button("Save source", [this] { attempt([this] { m_editor->save(); }); });
    m_save = button("Save set-up…", [this] {
        attempt([this] {
            if (settleEdits())
                m_saving.kernelSetup(kernel());
        });
    });
    m_explain->setText("Explain");
    m_explain->setToolTip("Says which lines are slow, why, and what a fix would gain (Ctrl+Shift+Enter).");
    m_explain->setSizePolicy(m_save->sizePolicy().horizontalPolicy(), QSizePolicy::Preferred);
    m_explain->setPopupMode(QToolButton::MenuButtonPopup);
    m_explain->setMenu(new QMenu(m_explain));
    for (const char* vendor : {"NVIDIA", "AMD", "Intel"})
        m_explain->menu()
            ->addAction(QString("For %1's GPUs").arg(vendor), this, [this, vendor] { explainFor(vendor); })
            ->setObjectName(vendor);
    connect(m_explain, &QToolButton::clicked, this, [this] { explainFor(""); });
    m_joinsRun->setToolTip("The Device workspace's Run then measures this kernel as well as the ticked experiments.");
    m_path->setWordWrap(false);
    m_path->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    auto* buttons =
        row({button("Open…", [this] { askForFile(); }), examples, m_path, m_joinsRun, m_saveSource, m_save, m_explain});
    buttons->setStretch(2, 1);
    return buttons;
}

void KernelPage::attempt(const std::function<void()>& action)
try {
    action();
} catch (const std::runtime_error& error) {
    m_saving.banner->say(error.what());
}

bool KernelPage::event(QEvent* event)
{
    // Within this page, Ctrl+S is for the source, and not for the results.
    if (event->type() == QEvent::ShortcutOverride && static_cast<QKeyEvent*>(event)->matches(QKeySequence::Save))
        event->accept();
    else if (event->type() == QEvent::KeyPress && static_cast<QKeyEvent*>(event)->matches(QKeySequence::Save))
        m_saveSource->click();
    else
        return QWidget::event(event);
    return true;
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
    auto opened = openKernel(path);
    if (!settleEdits())
        return;
    rememberFile(path);
    m_kernel = std::move(opened);
    m_explanation->clear();
    m_images->clear();
    showImages();
    m_editor->open(m_kernel.file, m_kernel.isBinary);
    m_kernel.source.clear();
    m_builtFrom.clear();
    m_inspection.reset();
    m_onceBuilt = {};
    m_form->load(m_kernel);
    m_form->setEnabled(true);
    followRuns();
    m_side->setCurrentIndex(0);
    rebuild();
}

void KernelPage::rebuild()
try {
    if (m_kernel.file.empty())
        return;
    m_watcher.addPath(QFileInfo(qt(m_kernel.file)).absolutePath());
    m_editor->reload();
    for (const auto& file : reloadSource(m_kernel, m_editor->edited()))
        m_watcher.addPath(qt(file)); // again, for saving may have replaced it

    auto wanted = m_kernel;
    m_form->applyTo(wanted);

    Plan plan;
    m_setup.devices->applyTo(plan);
    const auto device = selectDevices(plan.devices, m_workspace.inventories().at(plan.host).devices()).front();
    const Strings program{wanted.source, wanted.file, wanted.parameters, join(buildOptionsOf(wanted)),
                          plan.host,     device.id};
    if (!m_workspace.running() && std::exchange(m_builtFrom, program) != program) {
        m_inspection.reset();
        m_inspector = std::make_unique<Inspector>(plan, device, wanted,
                                                  [this](const Inspection& inspection) { built(inspection); });
    }
    check();
} catch (const InputError& error) {
    m_inspector.reset();
    m_inspection = {.problem = error.what()};
    m_onceBuilt = {};
    m_builtFrom.clear();
    check();
}

void KernelPage::built(const Inspection& inspection)
{
    m_inspection = inspection;
    m_editor->showBuildLog(inspection.problem);
    if (inspection.problem.empty())
        m_form->setKernels(inspection.kernels);
    else
        m_inspection->problem = "The kernel does not build. Click a message to see its line.";
    check();
    if (const auto action = std::exchange(m_onceBuilt, {}); action && inspection.problem.empty())
        action();
}

void KernelPage::turnTo(const Run& run)
{
    if (const auto& kernel = run.plan.kernels.front(); kernel.file != m_kernel.file)
        open(kernel.savedAs.empty() ? kernel.file : kernel.savedAs);
}

Plan KernelPage::plan() const
{
    auto plan = m_setup.effort();
    plan.kernels = {kernel()};
    plan.selectors = yardsticksFor(plan.kernels.front(), m_workspace.inventories().at(plan.host).catalogue);
    plan.hasYardsticks = true;
    return plan;
}

void KernelPage::profile()
{
    rebuild(); // what was typed a moment ago is what is meant
    if (!m_inspection && !m_kernel.file.empty())
        m_onceBuilt = [this] { profile(); };
    if (m_onceBuilt || m_workspace.running())
        return;
    attempt([this] {
        auto plan = this->plan();
        if (auto& setup = plan.kernels.front(); plan.host.empty())
            m_images->prepare(setup, chosenKernel(setup, m_inspection->kernels));
        m_planAfterExplaining.reset();
        m_explanation->clear();
        auto request = requestFor("");
        request.best = lastBestOf(request.setup, request.inventory.host.name, request.device);
        m_explainsTheRun = request.wasEdited = request.best.has_value();
        if (!request.best)
            return Q_EMIT profileRequested(plan);
        m_explanation->start(request);
        m_planAfterExplaining = plan;
    });
}

ExplainRequest KernelPage::requestFor(const std::string& vendor) const
{
    ExplainRequest request{.setup = m_kernel, .plan = m_setup.effort(), .vendor = vendor, .example = exampleRun()};
    m_form->applyTo(request.setup);
    request.inventory = m_workspace.inventories().at(request.plan.host);
    request.device = selectDevices(request.plan.devices, request.inventory.devices()).front();
    return request;
}

void KernelPage::explainFor(const std::string& vendor)
{
    rebuild();
    if (!m_inspection && !m_kernel.file.empty()) {
        m_onceBuilt = [this, vendor] { explainFor(vendor); };
        return;
    }
    attempt([&] {
        auto request = requestFor(vendor);
        auto with = kernelArguments(request.setup);
        append(with, {vendor, request.device.key});
        if (const auto* last = explanation(); std::exchange(m_explainedWith, with) == with && !m_explainsTheRun &&
                                              last && last->subject.seconds &&
                                              last->subject.setup.source != m_kernel.source)
            request.beforeEdit = last->subject;
        m_explainsTheRun = false;
        m_results->hide();
        m_explanation->start(request);
    });
}

void KernelPage::followRuns()
{
    if (const auto& runs = m_workspace.wholeRuns(); !runs.empty() && !runs.front()->plan.kernels.empty()) {
        if (m_run && m_run->id != runs.front()->id)
            m_lastRun = m_run;
        if (!m_run || m_run->id != runs.front()->id)
            m_side->setCurrentWidget(m_charts);
        m_run = runs.front();
    }
    const auto& chosen = m_workspace.chosen();
    const auto run = m_run && !chosen.empty() ? narrowedTo(m_run, chosen) : m_run;
    const bool belongs = run && (m_kernel.file.empty() || findBy(run->plan.kernels, &KernelSetup::file, m_kernel.file));
    const auto results = belongs ? kernelChangeDocument(m_lastRun.get(), *run) : Document();
    m_results->display(results);
    if (const auto* first = results.empty() ? nullptr : std::get_if<Paragraph>(&results.front());
        first && first->warning && m_explainsTheRun && run->status == RunStatus::Complete &&
        run->plan.kernels.front().source == m_kernel.source)
        m_explanation->dropChange();
    m_charts->display(belongs ? run : nullptr);
    m_results->setVisible(belongs && (m_explainsTheRun || m_explanation->isHidden()));
}

void KernelPage::showImages()
{
    m_side->setTabVisible(m_side->indexOf(m_images), m_images->load());
}

bool KernelPage::settleEdits()
{
    bool settled = false;
    attempt([&] { settled = m_editor->settleEdits(); });
    return settled;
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
        m_status->setText(qt((needsASearch(setup, false)
                                  ? "A search among up to " + formatNumber(Space(setup).size()) + " configurations"
                                  : counted(configurationsOf(setup).size(), "configuration")) +
                             ". The driver reports " + describeLimits(signature.limits) + "."));
    } catch (const InputError& error) {
        m_status->setText(withoutFlags(error.what()));
        ready = false;
    }
    markInvalid(m_status, !ready && m_inspection);
    m_path->setToolTip(plainTip(m_kernel.file));
    m_path->setText(qt(fileName() + (m_editor->edited() ? " (edited)" : "")));
    m_explanation->holdAgainst(m_kernel.source);
    m_saveSource->setEnabled(m_editor->edited().has_value());
    m_save->setEnabled(ready);
    m_canProfile = (ready || (!m_inspection && !m_kernel.file.empty())) && !m_workspace.running();
    m_explain->setEnabled(m_canProfile && !m_explanation->isBusy());
    m_joinsRun->setEnabled(!m_kernel.file.empty());
    m_setup.recheck();
    Q_EMIT checked();
}

} // namespace clscope
