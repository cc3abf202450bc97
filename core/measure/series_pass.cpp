#include "measure/series_pass.h"

#include "measure/one_off.h"
#include "measure/sampler.h"
#include "measure/tuning.h"
#include "model/formatted.h"

#include <fmt/format.h>

namespace clscope {
namespace {

/// A curve may overrun its share this many times to get its first few points.
constexpr std::size_t leastPoints = 3;
constexpr double overrun = 4;

} // namespace

SeriesPass::SeriesPass(BenchRegistry& benches, const Experiments& experiments, const Job& job, Emit emit)
    : m_benches(benches), m_experiments(experiments), m_job(job), m_emit(std::move(emit))
{
    m_experiment = findBy(m_experiments, [](const Experiment& one) { return one.info.id; }, job.experiment);
    if (!m_experiment)
        return;
    m_variant = findBy(m_experiment->variants, [](const Variant& one) { return one.info.name; }, job.variant);
    for (const auto& parameter : m_experiment->info.parameters)
        m_job.parameters.emplace(parameter.name, parameter.initial);
}

event::Verdict SeriesPass::attempt(const std::function<void(DeviceBench&)>& work)
{
    event::Verdict verdict;
    try {
        if (!m_variant)
            throw Unsupported("this engine does not have the experiment");
        auto& bench = m_benches.benchFor(m_job.devices);
        try {
            work(bench);
        } catch (const ClockFailed&) {
            m_benches.endTrial();
            work(bench);
        }
    } catch (const Cancelled&) {
        m_benches.endTrial();
        throw;
    } catch (const Unsupported& error) {
        verdict = {Status::Unsupported, error.what()};
    } catch (const Unsuited& error) {
        verdict = {Status::Skipped, error.what(), {{note::unsuited, "Its output was wrong."}}};
    } catch (const Skipped& error) {
        verdict = {Status::Skipped, error.what()};
    } catch (const StagedTransfer::Error& error) {
        verdict = {Status::Failed, cl::ClError(error.status, error.call).what()};
    } catch (const cl::BuildError& error) {
        verdict = {Status::Failed, error.what()};
        m_buildFailed = true; // it would at every other point too
    } catch (const cl::ClError& error) {
        verdict = {Status::Failed, error.what()};
        if (error.code == CL_MEM_OBJECT_ALLOCATION_FAILURE || error.code == CL_OUT_OF_HOST_MEMORY)
            verdict.notes = {{note::outOfMemory, "The driver had too little memory."}};
    } catch (const std::bad_alloc&) {
        verdict = {Status::Skipped, "the host has too little memory"};
    } catch (const std::exception& error) {
        verdict = {Status::Failed, error.what()};
    }
    m_benches.endTrial(verdict.status == Status::Failed);
    m_contextLost = verdict.status == Status::Failed && !m_benches.answers();
    return verdict;
}

void SeriesPass::outline()
{
    std::vector<X> points;
    const auto verdict = attempt([&](DeviceBench& bench) {
        if (m_variant->needs)
            m_variant->needs(bench);
        const auto axis = m_experiment->info.axis;
        if (axis == Axis::None) {
            points = {X()};
            return;
        }
        const auto places = axis == Axis::Size && !m_job.sizes.empty() ? m_job.sizes
                            : m_experiment->points                     ? m_experiment->points(bench, m_job)
                                                                       : presetSizes(bench, m_job);
        points.assign(places.begin(), places.end());
        if (bench.foundToCrawl && m_experiment->points && m_job.sizes.empty())
            m_emit(event::Verdict{
                .notes = {{note::cutDown, "The device is as slow as a simulator, so only small sizes are tried."}}});
        if (points.empty())
            throw Skipped("the device has too little memory");
    });
    m_emit(verdict.status == Status::Ok ? Event(event::Outlined{points}) : verdict);
}

event::Visit SeriesPass::measure(DeviceBench& bench, X x, double allowanceSeconds, bool firstPass)
{
    if (m_variant->verdict)
        return {.notes = {{note::passed, m_variant->verdict(bench)}}};
    const auto trial = m_variant->prepare(bench, {m_job, x.value_or(0)});
    auto visit = sample(bench, trial, {presetInfo(m_job.preset).mostSamples, allowanceSeconds});
    if (trial.isReference)
        visit.metrics[fixedShapeMetric] = valueOf(m_variant->info.unit, visit.work, median(visit.seconds));
    if (trial.reference && (firstPass || m_job.preset != Preset::Quick)) {
        const auto fixed = sample(bench, trial.reference(), {3, 0});
        visit.metrics[fixedShapeMetric] = valueOf(m_variant->info.unit, fixed.work, median(fixed.seconds));
    }
    if (visit.clock == fallbackClock) {
        visit.clock = timed_by::host;
        m_emit(
            event::Verdict{.notes = {{note::hostClock, "Timed on the host's clock, launch overhead included, because " +
                                                           *bench.clockProblem + "."}}});
    }
    return visit;
}

event::Visit SeriesPass::visit(X x, double allowanceSeconds, bool firstPass)
{
    event::Visit visit;
    const auto verdict = attempt([&](DeviceBench& bench) { visit = measure(bench, x, allowanceSeconds, firstPass); });
    if (verdict.status != Status::Ok)
        visit = {.status = verdict.status, .reason = verdict.reason, .notes = verdict.notes};
    visit.x = x;
    return visit;
}

void SeriesPass::sweep(const request::Sweep& request)
{
    if (!m_variant)
        return outline();
    if (request.firstPass && m_variant->probe) {
        const OneOff once;
        Notes notes;
        auto verdict = attempt([&](DeviceBench& bench) { notes = m_variant->probe(bench); });
        verdict.notes = notes;
        m_emit(verdict);
        if (verdict.status != Status::Ok)
            return;
    }

    const auto& info = m_experiment->info;
    const bool named = info.axis == Axis::Size && !m_job.sizes.empty();
    const bool mayDrop = request.firstPass && m_experiment->grows && !named;
    const double allowance = request.allowanceSeconds * m_experiment->effort;
    const auto& points = request.points;
    double committed = 0; // the least that a pass over the points so far can cost
    double secondsPerX = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
        const auto x = static_cast<double>(points[i].value_or(1));
        const double expected = secondsPerX * x;
        const bool essential = i == 0 || (info.headline == Headline::Uncached && i + 1 == points.size()) ||
                               (m_experiment->essential && m_experiment->essential(m_job, points[i].value_or(0)));
        if (mayDrop && !essential && committed + expected > allowance * (i < leastPoints ? overrun : 1)) {
            m_emit(event::Dropped{points[i]});
            continue;
        }
        const auto result = visit(points[i], allowance / static_cast<double>(points.size()), request.firstPass);
        m_emit(result);
        if (request.firstPass && info.headline == Headline::Uncached && i + 1 == points.size() &&
            hasNote(result.notes, note::cached))
            m_emit(event::Verdict{
                .notes = {{"no-headline", formatted("There is no headline, for no size lies past the caches: {}.",
                                                    named ? "none was asked for"
                                                          : "the device is too slow, or has too little memory")}}});
        if (m_buildFailed)
            return m_emit(event::Verdict{Status::Failed, result.reason});
        if (m_contextLost)
            return;
        committed += result.costSeconds;
        if (result.status == Status::Ok)
            secondsPerX = result.costSeconds / x;
    }
}

} // namespace clscope
