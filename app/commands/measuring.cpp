#include "commands/measuring.h"

#include "model/formatted.h"
#include "runs/run_executor.h"

#include <unistd.h>
#include <utility>

namespace clscope {
namespace {

/// One line that is redrawn on a terminal; in a log, a line for each tenth.
class ProgressLine {
public:
    ~ProgressLine() { std::fputs(m_terminal ? "\r\033[K" : "", stderr); }

    void show(const RunExecutor& executor)
    {
        if (secondsSince(m_shown) < 0.25)
            return;
        m_shown = Clock::now();
        const auto progress = executor.progress();
        const int percent = static_cast<int>(progress.fraction * 100);
        const auto text = formatted("{:3}% {}", percent, progress.text());
        if (m_terminal)
            std::fprintf(stderr, "\r\033[K\033[?7l%s\033[?7h", text.c_str());
        else if (std::exchange(m_tenth, percent / 10) != percent / 10)
            std::fprintf(stderr, "%s\n", text.c_str());
    }

private:
    bool m_terminal = ::isatty(STDERR_FILENO);
    Clock::time_point m_shown = Clock::now();
    int m_tenth = -1;
};

} // namespace

Measured carryOut(Run planned, Discovery& discovery, RunPtr base)
{
    bool finished = false;
    RunExecutor executor(
        std::move(planned), discovery.inventory().host, discovery.takeEngines(), [&] { finished = true; },
        std::move(base));
    waitUntil(
        [&, line = std::make_shared<ProgressLine>()] {
            line->show(executor);
            return finished;
        },
        [&] { executor.stop(); });
    if (!executor.historyProblem().empty())
        complain(executor.historyProblem());
    return {std::make_shared<const Run>(executor.run()), executor.historyProblem().empty()};
}

} // namespace clscope
