#include "runs/simulator.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "runs/engine.h"
#include "system/process.h"

#include <QProcess>

#include <filesystem>
#include <utility>

#include <sys/resource.h>

namespace clscope {
namespace {

/// It gives up by itself before this, unless its compiler hangs.
constexpr int longestSimulation = 18;
/// Beyond its buffers, which are mapped but hardly touched.
constexpr Bytes simulatorsMemory = 4 * GiB;
constexpr int loaderFailed = 127;
constexpr const char* absent =
    "the simulator needs Oclgrind. Install the package oclgrind; to build CLScope with it, liboclgrind-dev";

} // namespace

Simulator::Simulator(const explain::Simulation& simulation, std::function<void(const explain::Counts&)> finished)
    : m_finished(std::move(finished)), m_process(new QProcess)
{
    QObject::connect(&m_deadline, &QTimer::timeout, &m_deadline, [this] {
        finish({.problem = formatted("the simulator had not ended after {} s", longestSimulation)});
    });
    QObject::connect(m_process, &QProcess::finished, &m_deadline, [this] { exited(); });
    QObject::connect(
        m_process, &QProcess::errorOccurred, &m_deadline,
        [this](QProcess::ProcessError error) {
            if (error == QProcess::FailedToStart)
                finish({.problem = absent});
        },
        Qt::QueuedConnection);
    m_deadline.start(1000 * longestSimulation);
    const rlim_t memory = simulatorsMemory + 2 * simulation.kernel.arguments.size() *
                                                 std::max({simulation.size, simulation.setup.capturedSize, 256 * MiB});
    m_process->setChildProcessModifier([memory] {
        tieToParent();
        const rlimit data{memory, memory};
        const rlimit core{0, 0};
        ::setrlimit(RLIMIT_DATA, &data);
        ::setrlimit(RLIMIT_CORE, &core);
    });
    m_process->start(std::filesystem::path(localEnginePath()).replace_filename("clscope-simulator").c_str(), {});
    m_process->write(encode(simulation).c_str());
    m_process->closeWriteChannel();
}

Simulator::~Simulator()
{
    m_process->disconnect(&m_deadline);
    if (m_process->state() == QProcess::NotRunning) {
        m_process->deleteLater();
        return;
    }
    killGroup(m_process->processId());
    QObject::connect(m_process, &QProcess::finished, m_process, &QObject::deleteLater);
}

void Simulator::exited()
{
    explain::Counts counts;
    try {
        counts = explain::decodeCounts(m_process->readAllStandardOutput().toStdString());
    } catch (const InputError&) {
        const auto lastWords =
            oneLine(split(trimmed(m_process->readAllStandardError().toStdString()), '\n').back()).substr(0, 300);
        const bool crashed = m_process->exitStatus() == QProcess::CrashExit;
        counts.problem = !crashed && m_process->exitCode() == loaderFailed
                             ? absent
                             : formatted("the simulator {}{}",
                                         crashed ? "crashed (" + signalName(m_process->exitCode()) + ")" : "failed",
                                         lastWords.empty() ? "" : ": " + lastWords);
    }
    finish(counts);
}

void Simulator::finish(const explain::Counts& counts)
{
    m_deadline.stop();
    if (m_finished)
        std::exchange(m_finished, nullptr)(counts);
}

} // namespace clscope
