// What the subcommands share: how they are declared, their exit statuses, and finding devices.
#pragma once

#include "analysis/comparison.h"
#include "runs/discovery.h"

#include <CLI/App.hpp>

namespace clscope {

namespace status {
inline constexpr int fine = 0;
inline constexpr int failed = 1;
inline constexpr int usage = 2;
inline constexpr int regression = 3;
inline constexpr int unclear = 4;
inline constexpr int interrupted = 130;
} // namespace status

struct Command {
    CLI::App* parser;
    std::function<int()> run; ///< may throw InputError and SaveError
    /// Runs before Qt is set up, and so with the environment and the signals as we were given them.
    std::function<void()> prelude;
};

/// Ctrl-C came before there was anything to save.
struct Interrupted {};

std::vector<Command> listingCommands(CLI::App& app);
std::vector<Command> runCommands(CLI::App& app);
std::vector<Command> exportCommands(CLI::App& app);
std::vector<Command> answerCommands(CLI::App& app);
Command adviseCommand(CLI::App& app);
Command explainCommand(CLI::App& app);
/// `program` is what followed "--", which no parser may touch.
std::vector<Command> traceCommands(CLI::App& app, const std::optional<Strings>& program);

/// An option that takes one value each time that it is given.
CLI::Option* addList(CLI::App& parser, const std::string& name, Strings& values, const std::string& type,
                     const std::string& help);
/// An option whose value is a number within bounds.
CLI::Option* addNumber(CLI::App& parser, const std::string& name, double& value, double least, double most,
                       const std::string& help);
/// --driver, --host, --copy-engine and --timeout.
struct Whereabouts {
    void addTo(CLI::App& parser);
    /// Waits for every driver, and says on standard error what is wrong with any. Throws Interrupted.
    std::unique_ptr<Discovery> discover(Discovery::Depth depth) const;

    Plan plan;
    bool copyEngine = false;
};

/// Runs the event loop until `done`, calling `interrupt` on Ctrl-C, SIGTERM or SIGHUP.
void waitUntil(const std::function<bool()>& done, const std::function<void()>& interrupt);
/// By one of those signals.
bool wasInterrupted();
/// With `strict`, what could not be told is no success.
int statusOf(const Comparison& comparison, bool strict);
Runs loadAll(const Strings& paths);
/// Throws SaveError if standard output cannot take it.
void print(const std::string& text);
void complain(const std::string& line);

} // namespace clscope
