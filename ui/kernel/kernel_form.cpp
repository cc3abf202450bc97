#include "ui/kernel/kernel_form.h"

#include "kernel/setup/arguments.h"
#include "kernel/setup/macros.h"
#include "kernel/setup/source_text.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "ui/shell/qt_text.h"

#include <QAction>
#include <QCryptographicHash>
#include <QDir>
#include <QFileDialog>
#include <QSettings>
#include <QStyle>
#include <cmath>

namespace clscope {
namespace {

const char* helpFor(ArgumentKind kind)
{
    return kind == ArgumentKind::Buffer
               ? "random, zero, sums (partial sums, compared by their total) or a file's path; "
                 "then the number of elements in brackets, such as zero[n/4]."
           : kind == ArgumentKind::Local ? "The number of elements, such as local or (lx+2)*(ly+2)."
           : kind == ArgumentKind::Image
               ? "random, zero or a file's path, which may be a picture; then its extents and "
                 "format, such as zero[w,h] as r/float."
           : kind == ArgumentKind::Sampler ? "Such as clamp-to-edge nearest, or repeat linear normalised."
                                           : "A number, or an expression in n, w, h, d, local and the macros. A vector "
                                             "or structure takes a list: {0.01,4}.";
}

/// A capture from a driver that tells no types holds a number as its bytes.
std::string asNumber(const KernelArgument& argument, const std::string& setting)
{
    const auto bytes = QByteArray::fromHex(QByteArray::fromStdString(setting).mid(4));
    if (!setting.starts_with("hex:") || isMemory(argument) || argument.size != argument.laneSize ||
        std::cmp_not_equal(bytes.size(), argument.size))
        return setting;
    const auto textOf = [&]<class Number>(Number number) {
        std::memcpy(&number, bytes.data(), sizeof number);
        const auto text = formatted("{}", number);
        return number != 0 && !std::isnormal(number)                                ? setting
               : argument.floating && text.find_first_of(".e") == std::string::npos ? text + ".0"
                                                                                    : text;
    };
    const auto text = argument.size == 4 && argument.floating   ? textOf(0.0F)
                      : argument.size == 8 && argument.floating ? textOf(0.0)
                      : argument.size == 4 ? (argument.type.starts_with('u') ? textOf(0U) : textOf(0))
                                           : setting;
    try {
        return valueBytes(argument, text, {}) == bytes.toStdString() ? text : setting;
    } catch (const InputError&) {
        return setting;
    }
}

/// A file may be named by its bare path, and from the kernel's folder.
std::string withFileResolved(const std::string& typed, const QDir& folder)
{
    auto setting = parseBufferSetting(lowered(typed).starts_with("file:") ? typed : "file:" + typed);
    if (contains(Strings{"random", "zero", "zeros", "sums", "null", "n"}, lowered(setting.file)) ||
        !QFileInfo(folder, qt(setting.file)).isFile())
        return typed;
    setting.file = folder.absoluteFilePath(qt(setting.file)).toStdString();
    return fileSettingText(setting);
}

QString keyOfKernel(const std::string& file)
{
    return "arguments/" + QCryptographicHash::hash(QByteArray::fromStdString(file), QCryptographicHash::Sha1).toHex();
}

} // namespace

KernelForm::KernelForm()
{
    auto* form = new QFormLayout;
    form->addRow("Kernel", m_kernel);
    const auto text = [&](std::string KernelSetup::* member, const char* label, const char* hint, const char* help) {
        m_texts.emplace_back(member, addField(form, label, hint, help));
    };
    text(&KernelSetup::global, "Global size", "",
         "Work-items in each dimension, such as n/4 or w,h. n is the number of elements, and w, h and d are the sides "
         "of a grid with that many.");
    text(&KernelSetup::workGroups, "Work-groups", "",
         "Sizes to try besides the driver's choice: 64,256 or 32..1024, in two dimensions 8..32x1..8, or a macro.");
    m_defines = addField(form, "Macros", "such as TILE=8,16",
                         "Each NAME=VALUE,VALUE is tried with every work-group. Put a space between macros.");
    form->addRow(new QLabel("<b>Arguments</b>"));
    form->addRow(m_argumentsForm);
    form->addRow(new QLabel("<b>More</b>"));
    m_conditions = addField(form, "Condition", "such as TILE<=local", "A condition on the macros and the work-group.");
    text(&KernelSetup::reference, "Reference", "none: all must match",
         "The configuration, such as 64+TILE=64, or the kernel in this file, whose output is known to be right.");
    m_expected = addField(form, "Expect", "such as out=right.bin",
                          "Files with the expected contents of buffers, separated by semicolons.");
    text(&KernelSetup::options, "Build options", "such as -cl-mad-enable", "They go to clBuildProgram as they are.");
    text(&KernelSetup::operations, "Operations", "per work-item, for the roofline",
         "Operations per work-item; a multiply-add counts as two.");
    text(&KernelSetup::traffic, "Bytes per launch", "automatic",
         "Bytes read plus bytes written in one launch, such as 12*n.");
    m_tolerance = addField(form, "Tolerance", qt(formatted("{}", defaultTolerance)),
                           "How far floats may differ from the reference's, as a fraction.");
    m_longestLaunch = addField(
        form, "Longest launch", "0.5 s; on a CPU 1 s",
        "In seconds. Sizes that would take longer are skipped, so that the display's watchdog does not reset the GPU.");
    text(&KernelSetup::parameters, "Parameters", "as the driver reports them",
         "Needed only if the driver does not report them. Write them as in the source: global const float* in, int n.");
    auto* layout = new QVBoxLayout(this);
    layout->addLayout(form);
    layout->addStretch();
    connect(m_kernel, &QComboBox::textActivated, this, [this](const QString& name) {
        m_chosen = name.toStdString();
        listArguments();
        Q_EMIT changed();
    });
}

QLineEdit* KernelForm::addField(QFormLayout* form, const QString& label, const QString& hint, const std::string& help)
{
    auto* edit = named(new QLineEdit, label);
    edit->setPlaceholderText(hint);
    edit->setToolTip(plainTip(help));
    auto* title = plainLabel(label.toStdString());
    title->setWordWrap(false);
    form->addRow(title, edit);
    connect(edit, &QLineEdit::textEdited, this, &KernelForm::changed, Qt::QueuedConnection);
    return edit;
}

void KernelForm::load(const KernelSetup& setup)
{
    for (const auto& [member, edit] : m_texts)
        edit->setText(qt(setup.*member));
    m_defines->setText(qt(join(setup.defines, " ")));
    m_tolerance->setText(setup.tolerance == defaultTolerance ? "" : qt(formatted("{}", setup.tolerance)));
    m_conditions->setText(
        qt(setup.conditions.size() > 1 ? "(" + join(setup.conditions, ") && (") + ")" : join(setup.conditions)));
    m_expected->setText(qt(join(setup.expected, "; ")));
    m_longestLaunch->setText(setup.longestLaunch > 0 ? qt(formatted("{}", setup.longestLaunch)) : "");
    m_chosen = setup.kernel;
    m_typed.clear();
    m_file = setup.file;
    m_remembers = setup.savedAs.empty(); // a set-up is its own memory
    auto arguments = setup.arguments;
    for (const auto& given : m_remembers ? QSettings().value(keyOfKernel(m_file)).toStringList() : QStringList())
        arguments.push_back(given.toStdString());
    for (const auto& given : arguments)
        m_typed[std::string(withoutRenaming(trimmed(given.substr(0, given.find('=')))))] =
            given.substr(given.find('=') + 1);
    setKernels({});
}

void KernelForm::setKernels(const std::vector<KernelSignature>& kernels)
{
    m_kernels = kernels;
    if (!kernels.empty() && !findBy(kernels, &KernelSignature::name, m_chosen))
        m_chosen = kernels.front().name;
    m_kernel->clear();
    for (const auto& kernel : kernels)
        m_kernel->addItem(qt(kernel.name));
    m_kernel->setCurrentText(qt(m_chosen));
    listArguments();
}

void KernelForm::listArguments()
{
    m_arguments.clear();
    while (m_argumentsForm->rowCount() > 0)
        m_argumentsForm->removeRow(0);
    const auto* kernel = findBy(m_kernels, &KernelSignature::name, m_chosen);
    for (const auto& argument : kernel ? kernel->arguments : std::vector<KernelArgument>()) {
        auto* edit = m_arguments[argument.name] = addField(m_argumentsForm, qt(argument.type + " " + argument.name),
                                                           "cannot be supplied", helpFor(argument.kind));
        if (auto byPlace = m_typed.extract(std::to_string(m_arguments.size() - 1)))
            m_typed[argument.name] = byPlace.mapped();
        edit->setText(qt(asNumber(argument, m_typed[argument.name])));
        edit->setEnabled(argument.kind != ArgumentKind::Unsupported);
        connect(edit, &QLineEdit::textEdited, this,
                [this, name = argument.name](const QString& text) { remember(name, text); });
        if (!isMemory(argument))
            continue;
        auto* browse = edit->addAction(style()->standardIcon(QStyle::SP_DialogOpenButton), QLineEdit::TrailingPosition);
        browse->setText("Browse…");
        connect(browse, &QAction::triggered, this, [this, name = argument.name] { askForFile(name); });
    }
}

void KernelForm::askForFile(const std::string& argument)
{
    const auto folder = QFileInfo(qt(m_file)).dir();
    const auto path = QFileDialog::getOpenFileName(this, qt("Contents of " + argument), folder.path());
    if (path.isEmpty() || !m_arguments.contains(argument))
        return;
    auto* edit = m_arguments.at(argument);
    edit->setText(path.startsWith(folder.absolutePath() + '/') ? "./" + folder.relativeFilePath(path) : path);
    Q_EMIT edit->textEdited(edit->text());
}

void KernelForm::remember(const std::string& argument, const QString& text)
{
    m_typed[argument] = text.toStdString();
    QStringList all;
    for (const auto& [name, setting] : m_typed)
        if (!setting.empty())
            all << qt(name + "=" + setting);
    if (m_remembers)
        QSettings().setValue(keyOfKernel(m_file), all);
}

void KernelForm::applyTo(KernelSetup& setup) const
{
    const auto textOf = [](const QLineEdit* edit) { return edit->text().trimmed().toStdString(); };
    for (const auto& [member, edit] : m_texts)
        setup.*member = textOf(edit);
    setup.kernel = m_chosen;
    setup.defines = words(replaced(join(words(textOf(m_defines)), " "), ", ", ","));
    setup.tolerance =
        textOf(m_tolerance).empty()
            ? defaultTolerance
            : parseParameter({.name = "The tolerance", .kind = ParameterKind::Real, .most = 1}, textOf(m_tolerance));
    setup.longestLaunch =
        textOf(m_longestLaunch).empty()
            ? 0
            : parseParameter({.name = "The longest launch", .kind = ParameterKind::Real, .least = 0.001, .most = 3600},
                             textOf(m_longestLaunch));
    setup.conditions = {textOf(m_conditions)};
    setup.expected =
        mapped(split(textOf(m_expected), ';'), [](const std::string& one) { return std::string(trimmed(one)); });
    for (auto* list : {&setup.conditions, &setup.expected})
        std::erase(*list, "");
    setup.arguments.clear();
    for (const auto& [name, edit] : m_arguments)
        if (!textOf(edit).empty())
            setup.arguments.push_back(
                name + "=" +
                (edit->actions().empty() ? textOf(edit) : withFileResolved(textOf(edit), QFileInfo(qt(m_file)).dir())));
}

void KernelForm::showDefaults(const KernelSetup& setup, const KernelSignature& kernel)
{
    for (const auto& [member, edit] : m_texts)
        if (member == &KernelSetup::global || member == &KernelSetup::workGroups)
            edit->setPlaceholderText(qt(setup.*member));
    const auto macros = macrosToSweep(setup);
    m_defines->setPlaceholderText(macros.empty() ? "such as TILE=8,16" : qt("it has " + join(macros, " ")));
    for (const auto& argument : kernel.arguments)
        m_arguments.at(argument.name)->setPlaceholderText(qt(defaultSetting(setup, kernel, argument)));
}

} // namespace clscope
