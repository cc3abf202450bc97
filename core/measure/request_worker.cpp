#include "measure/request_worker.h"

#include "measure/one_off.h"
#include "measure/own_program.h"
#include "system/host.h"
#include "system/icd.h"
#include "system/pci.h"

namespace clscope {

Catalogue describe(const Experiments& experiments)
{
    return mapped(experiments, [](const Experiment& experiment) {
        auto info = experiment.info;
        info.variants = mapped(experiment.variants, &Variant::info);
        return info;
    });
}

RequestWorker::RequestWorker(Experiments experiments, Emit emit, FromKernel fromKernel)
    : m_experiments(std::move(experiments)), m_emit(std::move(emit)), m_fromKernel(std::move(fromKernel)),
      m_worker([this](const std::stop_token& stop) { work(stop); })
{
}

RequestWorker::~RequestWorker()
{
    submit(request::Cancel{});
}

void RequestWorker::submit(Request request)
{
    const std::lock_guard lock(m_mutex);
    if (std::holds_alternative<request::Cancel>(request)) {
        m_cancelled = m_submitted;
        return;
    }
    ++m_submitted;
    m_requests.push_back(std::move(request));
    m_wake.notify_one();
}

void RequestWorker::work(const std::stop_token& stop)
{
    std::unique_lock lock(m_mutex);
    while (m_wake.wait(lock, stop, [&] { return !m_requests.empty(); })) {
        const auto request = std::move(m_requests.front());
        m_requests.pop_front();
        lock.unlock();
        ++m_begun;
        event::Done done;
        try {
            tick();
            done = answer(request);
        } catch (const Cancelled&) {
        } catch (const std::exception& error) {
            m_emit(event::Verdict{Status::Failed, error.what()});
        }
        m_emit(done);
        lock.lock();
    }
}

void RequestWorker::tick()
{
    if (m_begun <= m_cancelled)
        throw Cancelled();
    if (secondsSince(m_lastSign) > 0.1) {
        m_lastSign = Clock::now();
        m_emit(event::Alive{});
    }
}

event::Done RequestWorker::answer(const Request& request)
{
    const auto withPass = [&](const Job& job, auto use) {
        if (!m_benches)
            throw std::runtime_error("no driver is loaded");
        // A request comes for each of hundreds of configurations, and listing them all takes milliseconds.
        if (job.kernel && m_fromKernel && job.kernel != m_ownKernel) {
            m_ownExperiments = m_fromKernel(*job.kernel);
            m_ownKernel = job.kernel;
        }
        SeriesPass pass(*m_benches, job.kernel ? m_ownExperiments : m_experiments, job, m_emit);
        const double before = OneOff::secondsSoFar();
        use(pass);
        return event::Done{.contextLost = pass.contextLost(), .oneOffSeconds = OneOff::secondsSoFar() - before};
    };
    return std::visit(Overloaded{[&](const request::Describe& describing) {
                                     m_emit(event::Described{describeHost(), describe(m_experiments),
                                                             listDrivers(describing.extraDrivers), adviceForGpus()});
                                     return event::Done{};
                                 },
                                 [&](const request::Load& load) {
                                     if (!m_benches)
                                         m_benches.emplace(load.libraries, load.details, [this] { tick(); });
                                     m_emit(event::Loaded{m_benches->drivers()});
                                     return event::Done{.load = loadAverage()};
                                 },
                                 [&](const request::Outline& outline) {
                                     return withPass(outline.job, [](SeriesPass& pass) { pass.outline(); });
                                 },
                                 [&](const request::Sweep& sweep) {
                                     return withPass(sweep.job, [&](SeriesPass& pass) { pass.sweep(sweep); });
                                 },
                                 [&](const request::Inspect& inspect) {
                                     return withPass({}, [&](SeriesPass&) {
                                         m_emit(event::Inspected{kernelsOf(m_benches->benchFor(inspect.job.devices),
                                                                           inspect.job.kernel.value())});
                                     });
                                 },
                                 [](const auto&) { return event::Done{}; }},
                      request);
}

} // namespace clscope
