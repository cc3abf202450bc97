#include "commands/command.h"

#include "model/errors.h"
#include "model/sizes.h"
#include "runs/history.h"
#include "runs/remote.h"

#include <QCoreApplication>
#include <QFileInfo>

#include <csignal>
#include <cstring>

namespace clscope {
namespace {

volatile std::sig_atomic_t interrupted = 0;

} // namespace

CLI::Option* addList(CLI::App& parser, const std::string& name, Strings& values, const std::string& type,
                     const std::string& help)
{
    return parser.add_option(name, values, help)->type_name(type)->allow_extra_args(false);
}

CLI::Option* addNumber(CLI::App& parser, const std::string& name, double& value, double least, double most,
                       const std::string& help)
{
    const ParameterInfo parameter{.name = name, .kind = ParameterKind::Real, .least = least, .most = most};
    return parser
        .add_option_function<std::string>(
            name,
            [&value, parameter](const std::string& text) {
                const auto number = trimmed(text);
                value = parseParameter(parameter, number.substr(0, number.size() - (parameter.name == "--threshold" &&
                                                                                    number.ends_with('%'))));
            },
            help)
        ->type_name("NUMBER");
}

void Whereabouts::addTo(CLI::App& parser)
{
    addList(parser, "--driver", plan.drivers, "ICD_OR_LIBRARY", "Also load a driver that is not installed");
    parser.add_option("--host", plan.host, "Use the devices of another machine, through ssh")->type_name("SSH_HOST");
    parser.add_flag("--copy-engine", copyEngine, "Copy the engine into your cache on that machine, if it has none");
    addNumber(parser, "--timeout", plan.timeoutSeconds, 0.1, 86400,
              "Seconds that a driver may go without progress (60)");
}

std::unique_ptr<Discovery> Whereabouts::discover(Discovery::Depth depth) const
{
    if (!plan.host.empty())
        checkHostName(plan.host);
    for (const auto& driver : plan.drivers)
        if (plan.host.empty() && (driver.find('/') != std::string::npos || driver.find(".so") == std::string::npos) &&
            !QFileInfo(QString::fromStdString(driver)).isFile())
            throw InputError("--driver takes an .icd file or a library, and there is no file " + oneLine(driver) + ".");
    const auto once = [&] {
        auto discovery = std::make_unique<Discovery>(plan, depth, [] {});
        waitUntil([&] { return discovery->finished(); }, [] { throw Interrupted(); });
        return discovery;
    };
    auto discovery = once();
    if (discovery->inventory().needsEngine && copyEngine) {
        copyEngineTo(plan.host, plan.timeoutSeconds);
        discovery = once();
    }
    const auto& inventory = discovery->inventory();
    if (depth != Discovery::Depth::Catalogue || !inventory.problem.empty())
        std::ranges::for_each(inventory.advice(), complain);
    if (inventory.needsEngine)
        complain("Add --copy-engine to copy ours into ~/.cache/clscope there.");
    return discovery;
}

void waitUntil(const std::function<bool()>& done, const std::function<void()>& interrupt)
{
    for (const int number : {SIGINT, SIGTERM, SIGHUP})
        if (std::signal(number, [](int) { interrupted = 1; }) == SIG_IGN && number == SIGHUP)
            std::signal(number, SIG_IGN); // under nohup
    QTimer wake;
    wake.start(50);
    while (!done()) {
        QCoreApplication::processEvents(QEventLoop::WaitForMoreEvents);
        if (interrupted)
            interrupt();
    }
}

bool wasInterrupted()
{
    return interrupted != 0;
}

int statusOf(const Comparison& comparison, bool strict)
{
    return comparison.regressions()        ? status::regression
           : strict && comparison.untold() ? status::unclear
           : comparison.curves.empty()     ? status::failed
                                           : status::fine;
}

Runs loadAll(const Strings& paths)
{
    return mapped(paths, loadResults);
}

void print(const std::string& text)
{
    if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0)
        throw SaveError(std::string("Cannot write to standard output: ") + std::strerror(errno) + ".");
}

void complain(const std::string& line)
{
    std::fprintf(stderr, "clscope: %s\n", line.c_str());
}

} // namespace clscope
