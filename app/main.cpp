// clscope: the window, or one subcommand.
#include "commands/command.h"

#include "model/errors.h"
#include "runs/launcher.h"
#include "system/child.h"
#include "ui/shell/main_window.h"

#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <QApplication>
#include <QFileInfo>
#include <QTimer>

#include <clocale>

using namespace clscope;

namespace {

int openWindow(const Strings& files)
{
    MainWindow window;
    window.show();
    window.open(files);
    QApplication::setQuitOnLastWindowClosed(false);
    // An open dialog has a loop of its own, which would keep a signal from ours.
    QTimer watch;
    watch.callOnTimeout([] {
        if (auto* dialog = QApplication::activeModalWidget(); dialog && wasInterrupted())
            dialog->close();
    });
    watch.start(100);
    waitUntil([&] { return !window.isVisible(); },
              [&] {
                  watch.stop(); // closing may ask about unsaved edits
                  window.close();
              });
    return status::fine;
}

int dispatch(int argc, char** argv)
{
    CLI::App app("CLScope profiles OpenCL devices and programs. With no subcommand it opens the window.", "clscope");
    app.set_version_flag("--version", std::string("clscope ") + toolVersion());
    app.require_subcommand(0, 1);
    Strings files;
    app.add_option("RESULTS", files, "Results or traces to open in the window");
    std::vector<Command> commands;
    for (const auto declare : {listingCommands, runCommands, exportCommands, answerCommands})
        append(commands, declare(app));
    const bool tracing = argc > 1 && argv[1] == std::string_view("trace");
    char** const end = argv + argc;
    char** const dashes = tracing ? std::find(argv, end, std::string_view("--")) : end;
    append(commands, traceCommands(app, dashes == end ? std::nullopt : std::optional(Strings(dashes + 1, end))));
    try {
        app.parse(static_cast<int>(dashes - argv), argv);
    } catch (const CLI::ParseError& error) {
        return app.exit(error) == 0 ? status::fine : tracing ? launch_status::cannotStart : status::usage;
    } catch (const InputError& error) {
        throw LaunchError(tracing ? launch_status::cannotStart : status::usage, error.what());
    }

    const auto* command = findBy(commands, [](const Command& one) { return one.parser->parsed(); }, true);
    for (const auto& file : files)
        if (command || !QFileInfo::exists(QString::fromStdString(file)))
            throw InputError(
                "\"" + oneLine(file) + "\" is neither a file to open nor a subcommand. The subcommands are " +
                sentenceList(mapped(commands, [](const Command& one) { return one.parser->get_name(); })) + ".");
    if (command && command->prelude)
        command->prelude();

    // The portable archive brings fonts, for a server may have none. Programs that we trace are not to get them.
    environmentForPrograms();
    if (qEnvironmentVariableIsSet("CLSCOPE_FONTS"))
        qputenv("FONTCONFIG_FILE", qgetenv("CLSCOPE_FONTS"));
    if (command)
        qputenv("QT_QPA_PLATFORM", "offscreen");
    else if (qEnvironmentVariableIsEmpty("DISPLAY") && qEnvironmentVariableIsEmpty("WAYLAND_DISPLAY") &&
             qEnvironmentVariableIsEmpty("QT_QPA_PLATFORM"))
        throw InputError("There is no display for the window. `clscope run` measures in the terminal, and `clscope "
                         "--help` lists the rest.");
    // Qt only looks for this folder to warn that a server has none.
    qInstallMessageHandler([](QtMsgType, const QMessageLogContext&, const QString& text) {
        if (!text.contains("XDG_RUNTIME_DIR"))
            complain(text.toStdString());
    });
    int qtArguments = 1;
    const QApplication application(qtArguments, argv);
    QApplication::setOrganizationName("clscope");
    QApplication::setApplicationName("clscope");
    QApplication::setDesktopFileName("org.clscope.CLScope");
    std::setlocale(LC_NUMERIC, "C");
    return command ? command->run() : openWindow(files);
}

} // namespace

int main(int argc, char** argv)
{
    try {
        return dispatch(argc, argv);
    } catch (const InputError& error) {
        complain(error.what());
        return status::usage;
    } catch (const LaunchError& error) {
        if (*error.what()) // or the engine has said it
            complain(error.what());
        return error.status;
    } catch (const Interrupted&) {
        return status::interrupted;
    } catch (const std::exception& error) {
        complain(error.what());
        return status::failed;
    }
}
