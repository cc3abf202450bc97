#include "ui/device/setup.h"

#include "model/errors.h"
#include "model/selection.h"
#include "model/sizes.h"

#include <QPushButton>
#include <QSettings>

namespace clscope {
namespace {

constexpr const char* everything = "Everything";

} // namespace

Setup::Setup(Workspace& workspace) : devices(named(new DeviceTree(workspace), "Devices")), m_workspace(workspace)
{
    const QSettings settings;
    preset->addItems({"Quick", "Standard", "Thorough"});
    preset->setCurrentText(settings.value("preset").toString());
    sizes->setPlaceholderText("the preset's, or 4KiB..256MiB");
    sizes->setToolTip("A list (1MiB, 64MiB) or a doubling range (4KiB..256MiB)");
    sizes->setText(settings.value("sizes").toString());
    sizes->setFixedWidth(220);
    m_jobs->setPlaceholderText("Select by job");
    auto* layout = new QVBoxLayout(experimentsPanel);
    auto* choices =
        row({m_jobs, button("All", [this] { chooseJob(everything); }), button("None", [this] { chooseJob({}); })});
    choices->setStretch(0, 1);
    for (const int place : {1, 2})
        choices->itemAt(place)->widget()->setFixedWidth(6 * m_jobs->fontMetrics().averageCharWidth() + 12);
    m_jobs->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    layout->addLayout(choices);
    layout->addWidget(m_experiments);

    m_checking.setSingleShot(true); // one tick in the tree changes many items
    connect(&m_checking, &QTimer::timeout, this, &Setup::check);
    const auto changed = [this] { m_checking.start(); };
    connect(devices, &DeviceTree::changed, this, changed);
    connect(preset, &QComboBox::currentIndexChanged, this, changed);
    connect(sizes, &QLineEdit::textChanged, this, changed);
    connect(m_experiments, &QTreeWidget::itemChanged, this, [this] {
        m_jobs->setCurrentIndex(-1);
        m_checking.start();
    });
    connect(m_jobs, &QComboBox::textActivated, this, [this](const QString& job) { chooseJob(job.toStdString()); });
    connect(&workspace, &Workspace::devicesChanged, this, [this] {
        for (const auto& [host, inventory] : m_workspace.inventories())
            if (m_catalogue.empty() && !inventory.catalogue.empty())
                adopt(inventory.catalogue);
    });
}

void Setup::adopt(const Catalogue& catalogue)
{
    m_catalogue = catalogue;
    const QSettings settings;
    const auto addField = [&](const std::string& experiment, const ParameterInfo& parameter) {
        const auto name = qt(experiment + ":" + parameter.name);
        auto* edit = named(new QLineEdit(settings.value("parameters/" + name).toString()), name);
        edit->setPlaceholderText(qt(formatParameter(parameter, parameter.initial)));
        edit->setToolTip(plainTip(parameter.help + " It takes " + acceptedValues(parameter) + "."));
        connect(edit, &QLineEdit::textChanged, this, [this] { m_checking.start(); });
        m_form->addRow(qt(parameter.name), edit);
        m_fields.push_back({experiment, parameter, edit});
    };
    addField("", subDevicesParameter());
    Strings jobs;
    for (const auto& experiment : catalogue) {
        for (const auto& job : experiment.jobs)
            addOnce(jobs, job);
        if (!experiment.parameters.empty())
            m_form->addRow(named(new QLabel(qt("<b>" + htmlEscaped(experiment.title) + "</b>")), qt(experiment.id)));
        for (const auto& parameter : experiment.parameters)
            addField(experiment.id, parameter);
    }
    for (const auto& job : jobs)
        m_jobs->addItem(qt(job));
    m_jobs->addItem(everything);
    m_experiments->setCatalogue(catalogue);
    if (settings.contains("selectors"))
        m_experiments->tick(words(settings.value("selectors").toString().toStdString()));
    else
        chooseJob(everything);
    m_checking.start();
}

void Setup::chooseJob(const std::string& job)
{
    Strings selectors;
    for (const auto& experiment : m_catalogue)
        if (job == everything ? !experiment.onlyIfNamed : contains(experiment.jobs, job))
            selectors.push_back(experiment.id);
    m_experiments->tick(selectors);
    check();
}

Plan Setup::effort() const
{
    Plan plan{.preset = parsePreset(preset->currentText().toStdString())};
    readField(sizes, [&](const std::string& text) { plan.sizes = parseSizes(text); });
    devices->applyTo(plan);
    return plan;
}

Plan Setup::plan() const
{
    auto plan = effort();
    plan.selectors = m_experiments->selectors();
    plan.kernels = kernels();
    if (plan.selectors.empty() && !plan.kernels.empty())
        plan.selectors = {userFamily};
    if (plan.selectors.empty())
        throw InputError("Tick an experiment.");
    const auto chosen = selectExperiments(plan, m_catalogue);
    for (const auto& field : m_fields) {
        const bool applies = field.experiment.empty() || findBy(chosen, &ExperimentInfo::id, field.experiment);
        m_form->setRowVisible(field.edit, applies);
        if (!field.experiment.empty())
            m_form->setRowVisible(parametersPanel->findChild<QLabel*>(qt(field.experiment)), applies);
        if (applies)
            readField(field.edit, [&](const std::string& text) {
                plan.settings.push_back((field.experiment.empty() ? "" : field.experiment + ":") +
                                        field.parameter.name + "=" +
                                        formatParameter(field.parameter, parseParameter(field.parameter, text)));
            });
    }
    return plan;
}

void Setup::check()
{
    bool valid = true;
    try {
        const auto run = m_workspace.plan(plan());
        verdict->setText(qt("Run measures " + counted(run.series.size(), "curve") + " on " +
                            oneLine(sentenceList(mapped(run.devices, &Device::name))) + " · roughly " +
                            formatWait(expectedSeconds(run))));
    } catch (const InputError& error) {
        verdict->setText(error.what());
        valid = false;
    }
    verdict->setToolTip(plainTip(verdict->text().toStdString()));
    markInvalid(verdict, !valid && !m_workspace.discovering());
    Q_EMIT checked(valid);
    if (m_catalogue.empty())
        return;
    QSettings settings;
    settings.setValue("preset", preset->currentText());
    settings.setValue("sizes", sizes->text());
    settings.setValue("selectors", qt(join(m_experiments->selectors(), " ")));
    for (const auto& field : m_fields)
        settings.setValue("parameters/" + field.edit->objectName(), field.edit->text());
}

} // namespace clscope
