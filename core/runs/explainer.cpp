#include "runs/explainer.h"

#include "kernel/counts/traffic.h"
#include "kernel/setup/arguments.h"
#include "kernel/setup/space.h"
#include "model/errors.h"
#include "model/formatted.h"
#include "model/kernel_profile.h"
#include "model/selection.h"

#include <filesystem>
#include <utility>

namespace clscope {
namespace {

/// A kernel that is silent for this long is taken to be endless, unless the user has given a timeout.
constexpr double longestSilence = 12;
constexpr double timingSeconds = 0.2;
/// One short timing tells no smaller change from noise.
constexpr double clearChange = 1.15;
constexpr std::size_t mostRunsRead = 24;
/// PoCL makes its remarks only when it compiles, and past this size that takes too long to repeat.
constexpr std::size_t largestRecompiled = 16 * KiB;

std::optional<double> metricOf(const event::Visit& visit, const char* name)
{
    return visit.metrics.contains(name) ? std::optional(visit.metrics.at(name)) : std::nullopt;
}

std::vector<Paragraph> changeSince(const std::string& what, const Best& last, const Samples& samples,
                                   std::optional<double> hash)
{
    const double seconds = median(samples);
    const double ratio = last.seconds / seconds;
    const auto [fastest, slowest] = std::ranges::minmax(last.passes);
    const bool isClear =
        quantile(samples, 0.1) > clearChange * slowest || clearChange * quantile(samples, 0.75) < fastest;
    std::vector<Paragraph> change{{formatted(
        "{} took {} before the edit, and takes {} now: {}.", what, formatSeconds(last.seconds), formatSeconds(seconds),
        !isClear ? "no clear change"
                 : formatted("about {:.2g}× as {}", std::max(ratio, 1 / ratio), ratio > 1 ? "fast" : "slow"))}};
    if (hash && last.outputHash)
        change.push_back(hash == last.outputHash ? Paragraph{"Its output is the same to the last bit."}
                                                 : Paragraph{"ITS OUTPUT HAS CHANGED. Unless the edit meant that, or "
                                                             "only rounds differently, the kernel is now wrong.",
                                                             true});
    return change;
}

} // namespace

Strings simulatorsDrivers()
{
    const std::string library = "/usr/lib/oclgrind/liboclgrind-rt-icd.so";
    return std::filesystem::exists(library) ? Strings{library} : Strings();
}

Explainer::Explainer(ExplainRequest request) : m_request(std::move(request)), m_rates(m_request.example)
{
    auto& setup = m_request.setup;
    if (m_request.best) {
        setup.chosen.clear();
        m_request.plan.sizes = {m_request.best->size};
    } else if (trimmed(setup.workGroups).empty())
        setup.workGroups = setup.capturedGroup.empty() ? "auto" : setup.capturedGroup;
    buildOptionsOf(setup);
    chooseTarget();

    const auto& plan = m_request.plan;
    const bool wantsRemarks =
        runsOnTheDevice() && m_subject.architecture.isCpu && !setup.isBinary && setup.source.size() < largestRecompiled;
    m_engine.emplace(plan.host, plan.timeoutSeconds,
                     wantsRemarks ? Strings{"POCL_VECTORIZER_REMARKS=1", "POCL_KERNEL_CACHE=0"} : Strings());
    m_engine->onEvent = [this](const Event& event) { handle(event); };
    m_engine->onDeath = [this](const EngineDeath& death) {
        if (m_kernels.empty())
            return refuse("While building it, the driver " + death.text + ".");
        m_subject.timingProblem = "the driver " + death.text;
        simulate();
    };
    m_engine->send(request::Load{{m_request.device.address.library}});
    m_next = [this] {
        auto inspection = job();
        if (m_request.best)
            inspection.kernel = narrowedTo(m_request.setup, split(m_request.best->configuration, '+'));
        m_engine->send(request::Inspect{inspection});
        m_next = [this] { built(); };
    };
}

void Explainer::chooseTarget()
{
    const auto& [vendor, example] = std::tie(m_request.vendor, m_request.example);
    auto results = m_request.results;
    if (!results && !vendor.empty() && explain::architectureOf(vendor).isTried)
        results = {example, example->devices.front().id};
    const auto& device = results          ? *findBy(results->run->devices, &Device::id, results->deviceId)
                         : vendor.empty() ? m_request.device
                                          : example->devices.front();
    m_subject.architecture =
        vendor.empty() ? explain::architectureOf(device.properties) : explain::architectureOf(vendor);
    m_subject.device = vendor.empty() || results ? nameForPeople(device.properties)
                                                 : "a GPU of " + m_subject.architecture.vendor + "'s";
    m_subject.units = std::max(1.0, static_cast<double>(device.properties.number("CL_DEVICE_MAX_COMPUTE_UNITS")));
    if (results)
        m_rates.add(*results);
    else if (runsOnTheDevice())
        for (const auto& source : earlierRunsOf(
                 m_request.inventory.host.name, device, [](const Run& run) { return explain::hasRates(run.catalogue); },
                 mostRunsRead))
            m_rates.add(source);
    else // it stands for one of the example's size
        m_subject.units *= explain::architectureOf(device.properties).items / m_subject.architecture.items;
}

Job Explainer::job() const
{
    return {.experiment = profiled::experiment,
            .variant = m_request.best ? profiled::checkedVariant : profiled::variant,
            .devices = {m_request.device.address},
            .sizes = m_request.plan.sizes,
            .kernel = m_request.setup};
}

void Explainer::handle(const Event& event)
{
    if (const auto* inspected = std::get_if<event::Inspected>(&event))
        m_kernels = inspected->kernels;
    else if (const auto* verdict = std::get_if<event::Verdict>(&event); verdict && verdict->status != Status::Ok)
        m_problem = verdict->reason;
    else if (const auto* outlined = std::get_if<event::Outlined>(&event))
        m_sizes = outlined->points;
    else if (const auto* visit = std::get_if<event::Visit>(&event))
        timed(*visit);
    else if (std::holds_alternative<event::Done>(event))
        std::exchange(m_next, nullptr)();
}

void Explainer::built()
{
    auto& setup = m_request.setup;
    if (!m_problem.empty())
        return refuse(oneLine(setup.file) + " does not build. " + join(mapped(split(m_problem, '\n'), oneLine), "\n"));
    try {
        m_simulation.kernel = chosenKernel(setup, m_kernels);
        setup = completed(setup, m_simulation.kernel);
        if (m_request.best && !Space(setup).named(m_request.best->configuration))
            m_request.best.reset();
        if (m_request.best) {
            const auto reference = referenceConfigurationOf(setup).info.name;
            setup.chosen = {m_simulation.configuration = m_request.best->configuration};
            addOnce(setup.chosen, reference);
        }
    } catch (const InputError& error) {
        return refuse(error.what());
    }
    if (const auto all = configurationsOf(setup);
        !m_request.best && std::ranges::count(all, false, &Configuration::offered) > 1)
        m_notes.push_back(formatted("Of its configurations, \"{}\" is explained. To explain another, make it the "
                                    "reference (option --reference).",
                                    referenceConfigurationOf(setup).info.title));
    if (!m_request.plan.sizes.empty() && !setup.isCaptured())
        m_simulation.size = std::ranges::max(m_request.plan.sizes);
    fit();
}

void Explainer::fit()
{
    if (m_request.setup.isBinary || !explain::hasGuesses(m_request.setup, m_simulation.kernel))
        return outline();
    m_activity = "Checking the guesses";
    auto fitting = m_simulation;
    std::tie(fitting.setup, fitting.architecture) = std::tie(m_request.setup, m_subject.architecture);
    fitting.fitsGuesses = true;
    fitting.allowsHalos = m_request.best.has_value(); // as in the run that it is compared with
    m_simulator = std::make_unique<Simulator>(fitting, [this](const explain::Counts& counts) {
        m_subject.refitted = explain::adoptFit(m_request.setup, counts);
        outline();
    });
}

void Explainer::outline()
{
    const auto& setup = m_request.setup;
    if (!runsOnTheDevice())
        return simulate();
    m_activity = "Timing the kernel";
    if (m_request.plan.timeoutSeconds == defaultTimeoutSeconds && setup.source.size() < largestRecompiled)
        m_engine->setTimeout(longestSilence + 4 * setup.longestLaunch);
    auto sized = job();
    sized.sizes.assign(m_simulation.size ? 1 : 0, m_simulation.size);
    m_engine->send(request::Outline{sized});
    m_next = [this] { timeNextSize(); };
}

void Explainer::timeNextSize()
{
    if (m_subject.seconds || m_sizes.empty()) {
        m_subject.timingProblem = m_subject.seconds ? "" : m_problem;
        return simulate();
    }
    m_simulation.size = m_sizes.back().value_or(0);
    m_engine->send(request::Sweep{job(), {m_sizes.back()}, false, timingSeconds});
    m_sizes.pop_back();
    m_next = [this] { timeNextSize(); };
}

void Explainer::timed(const event::Visit& visit)
{
    if (visit.status != Status::Ok) {
        m_problem = visit.reason;
        m_sizes.resize(visit.status == Status::Skipped ? m_sizes.size() : 0); // one that is too large, or too slow
        return;
    }
    m_subject.seconds = median(m_subject.samples = visit.seconds);
    m_subject.outputHash = metricOf(visit, outputHashMetric);
    if (m_request.best && m_request.wasEdited)
        append(m_subject.change, changeSince("The last best configuration, " + m_request.best->configuration + ",",
                                             *m_request.best, visit.seconds, m_subject.outputHash));
    else if (const auto& before = m_request.beforeEdit; before && before->counts.size == m_simulation.size)
        append(m_subject.change,
               changeSince("It",
                           {.seconds = *before->seconds,
                            .outputHash = before->outputHash,
                            .passes = {quantile(before->samples, 0.1), quantile(before->samples, 0.75)}},
                           visit.seconds, m_subject.outputHash));
    const bool isCpu = m_subject.architecture.isCpu;
    const auto vectorised = isCpu ? metricOf(visit, profiled::vectorised) : std::nullopt;
    m_subject.resources = {metricOf(visit, profiled::registers), metricOf(visit, profiled::frameBytes),
                           metricOf(visit, profiled::spilledBytes), metricOf(visit, limit::localMemory),
                           vectorised ? std::optional(*vectorised > 0) : std::nullopt};
    for (const char* side : groupCoordinates)
        if (const auto length = metricOf(visit, side))
            m_simulation.group.push_back(static_cast<std::uint64_t>(*length));
    for (const auto& [code, text] : visit.notes)
        if (code == profiled::macros)
            m_subject.architecture.macros = words(text);
        else if (code == note::guessed && text.find("Guessed") != std::string::npos)
            m_notes.push_back(text);
}

void Explainer::simulate()
{
    m_engine.reset();
    m_activity = "Simulating the kernel";
    m_simulation.setup = m_subject.setup = m_request.setup;
    m_simulation.architecture = m_subject.architecture;
    m_simulator = std::make_unique<Simulator>(m_simulation, [this](const explain::Counts& counts) {
        m_subject.counts = counts;
        append(m_subject.counts.notes, m_notes);
        measureRates();
    });
}

void Explainer::measureRates()
{
    auto asked = m_rates;
    explain::explain(m_subject, asked);
    auto plan =
        runsOnTheDevice() && !(m_request.wasEdited && m_rates.hasPeaks()) ? asked.planForLacking() : std::nullopt;
    if (!plan)
        return finish();
    m_activity = "Measuring the device's rates, for this and later explanations";
    const auto& [inventory, given] = std::tie(m_request.inventory, m_request.plan);
    std::tie(plan->host, plan->drivers, plan->timeoutSeconds) =
        std::tie(given.host, given.drivers, given.timeoutSeconds);
    plan->devices = {m_request.device.id};
    auto planned = planRun(*plan, inventory.catalogue, inventory.devices());
    planned.title = "Rates for explaining " + m_request.setup.kernel;
    m_executor.emplace(std::move(planned), inventory.host, Engines(), [this] {
        m_rates.add({std::make_shared<const Run>(m_executor->run()), m_request.device.id});
        finish();
    });
}

void Explainer::finish()
{
    QTimer::singleShot(0, &m_context,
                       [this] { std::exchange(onExplained, nullptr)(explain::explain(m_subject, m_rates)); });
}

void Explainer::refuse(const std::string& problem)
{
    m_engine.reset();
    QTimer::singleShot(0, &m_context, [this, problem] { std::exchange(onRefused, nullptr)(problem); });
}

} // namespace clscope
