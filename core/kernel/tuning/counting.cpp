#include "kernel/tuning/counting.h"

#include "kernel/answers/ranking.h"
#include "kernel/counts/traffic.h"
#include "model/formatted.h"
#include "model/selection.h"

#include <utility>

namespace clscope {
namespace {

/// Bytes need fewer work-groups than the ranking of causes does.
constexpr double effortForBytes = 0.1;
constexpr double mostOutputsCounted = 4;

Note noRateBecause(const std::string& reason)
{
    return {note::noRate,
            formatted("There is no rate, because {}. Give the bytes per launch (option --traffic).", reason)};
}

} // namespace

void Counting::takeSignatures(const Run& run, const std::vector<KernelSignature>& kernels)
{
    m_wasInspected = true;
    m_unfitted = run.plan.kernels[m_kernel];
    const auto* signature = findBy(kernels, &KernelSignature::name, m_unfitted.kernel);
    if (!signature || m_unfitted.isBinary) {
        m_problem = signature ? "a binary cannot be simulated" : "the kernel's arguments are not known";
        return;
    }
    m_signature = *signature;
    m_needsFitting = explain::hasGuesses(m_unfitted, *signature);
}

std::optional<explain::Simulation> Counting::next(const Run& run)
{
    const auto& setup = run.plan.kernels[m_kernel];
    for (const auto* series : m_problem.empty() ? configurationsOf(run, setup) : Configurations()) {
        const auto simulation = [&] {
            return explain::Simulation{.setup = setup,
                                       .kernel = *m_signature,
                                       .architecture = explain::architectureOf(run.deviceOf(*series).properties)};
        };
        if (m_needsFitting) {
            auto fitting = simulation();
            fitting.fitsGuesses = fitting.allowsHalos = true;
            return fitting;
        }
        for (const auto& point : series->points) {
            m_asked = {point.x, Contender{series, &point}.group()};
            if (point.status != Status::Ok || m_counted.contains(m_asked))
                continue;
            if (static_cast<double>(std::ranges::count(
                    m_counted, point.x, [](const auto& entry) { return entry.first.first; })) >= mostOutputsCounted) {
                m_counted[m_asked].notes = {noRateBecause("the configurations give too many different outputs")};
                continue;
            }
            auto counting = simulation();
            counting.size = point.x.value_or(0);
            counting.configuration = series->variant;
            counting.effort = effortForBytes;
            return counting;
        }
    }
    return {};
}

void Counting::take(Run& run, const explain::Counts& counts)
{
    if (std::exchange(m_needsFitting, false))
        m_fit = explain::adoptFit(run.plan.kernels[m_kernel], counts);
    else
        m_counted[m_asked] = countedOf(counts);
    if (counts.errors.empty() && !m_counted.empty())
        m_problem = counts.problem;
}

Counting::Counted Counting::countedOf(const explain::Counts& counts) const
{
    Counted counted;
    if (const auto doubt = explain::doubtAbout(m_unfitted, *m_signature, counts))
        counted.notes.push_back(
            {doubt->kind == explain::Doubt::Kind::OutOfBounds ? note::outOfBounds : note::doubtful,
             formatted("Do not trust this figure: with these settings the kernel {}.", doubt->text)});
    const double bytes = explain::bytesMoved(counts);
    const double items = static_cast<double>(counts.groups) * counts.groupItems();
    if (!counts.problem.empty())
        counted.notes.push_back(noRateBecause("its bytes could not be counted: " + oneLine(counts.problem)));
    else if (8 * bytes < items)
        counted.notes.push_back(
            noRateBecause(formatted("{} work-items are seen to touch only {} bytes", items, bytes)));
    else
        counted.bytes = bytes;
    if (counts.problem.empty()) {
        counted.unread.emplace();
        for (const auto& buffer : explain::trafficOf(counts))
            if (buffer.read == 0 && buffer.written >= buffer.size)
                counted.unread->push_back(buffer.name);
    }
    return counted;
}

Strings Counting::unread() const
{
    std::optional<Strings> always;
    for (const auto& [key, counted] : m_counted) {
        always = always.value_or(counted.unread.value_or(Strings()));
        std::erase_if(*always,
                      [&, here = counted.unread](const std::string& name) { return !here || !contains(*here, name); });
    }
    return always.value_or(Strings());
}

std::vector<std::size_t> Counting::settle(Run& run, bool isTheEnd) const
{
    const auto& setup = run.plan.kernels[m_kernel];
    const auto places = mapped(configurationsOf(run, setup),
                               [&](const Series* one) { return static_cast<std::size_t>(one - run.series.data()); });
    const Counted uncounted{
        .notes = {noRateBecause(m_problem.empty() ? "its bytes have not been counted"
                                                  : "its bytes could not be counted: " + oneLine(m_problem))}};
    const auto countedAt = [&](const Series& series, const Point& point) {
        const auto found = m_counted.find({point.x, Contender{&series, &point}.group()});
        auto counted = found == m_counted.end() ? uncounted : found->second;
        if (!setup.traffic.empty() && point.metrics.contains(trafficMetric)) {
            counted.bytes = point.metrics.at(trafficMetric);
            std::erase_if(counted.notes, [](const Note& one) { return one.code == note::noRate; });
        }
        return std::pair(counted, found != m_counted.end() || !m_problem.empty() || isTheEnd);
    };

    bool anyRate = false;
    bool anyTime = false;
    for (const auto place : places) {
        const auto& points = run.series[place].points;
        if (const auto last = std::ranges::find(points.rbegin(), points.rend(), Status::Ok, &Point::status);
            last != points.rend()) {
            const auto [counted, isKnown] = countedAt(run.series[place], *last);
            anyRate |= counted.bytes.has_value();
            anyTime |= isKnown;
        }
    }
    std::vector<std::size_t> changed;
    for (const auto place : places) {
        auto& series = run.series[place];
        auto& info = *findBy(run.catalogue, &ExperimentInfo::id, series.experiment);
        info.unit = anyRate ? "GB/s" : anyTime ? "ms" : info.unit;
        findBy(info.variants, &VariantInfo::name, series.variant)->unit = info.unit;
        const bool hasNewUnit = std::exchange(series.unit, info.unit) != info.unit;
        for (auto& point : series.points) {
            if (point.status != Status::Ok)
                continue;
            auto [counted, isKnown] = countedAt(series, point);
            auto notes = point.notes;
            std::erase_if(notes, [](const Note& one) { return one.code == note::noRate; });
            if (counted.bytes)
                append(counted.notes, cacheNotes(run.deviceOf(series).properties,
                                                 static_cast<Bytes>(point.metrics[trafficMetric] = *counted.bytes)));
            if (!m_fit.empty())
                counted.notes.push_back({note::fitted, m_fit});
            for (const auto& one : counted.notes)
                setNote(notes, one);
            const double work = isRate(series.unit) ? counted.bytes.value_or(1) : 1;
            if (!hasNewUnit && work == point.work && std::ranges::is_permutation(notes, point.notes))
                continue;
            std::tie(point.work, point.notes) = std::tie(work, notes);
            summarise(series, point);
            addOnce(changed, place);
        }
        if (hasNewUnit)
            addOnce(changed, place);
    }
    return changed;
}

} // namespace clscope
