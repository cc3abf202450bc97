#include "kernel/simulate/group_runner.h"

#include "kernel/simulate/interpreter.h"
#include "model/formatted.h"

#include <llvm/IR/Instructions.h>

#include <cmath>

namespace clscope::simulate {
namespace {

/// The budget is in instructions, so that the counts are the same on any machine. It takes about a second.
constexpr std::uint64_t usualSteps = 6'000'000;
constexpr double longestSeconds = 12;
constexpr std::size_t leastGroups = 3;

/// Rough lengths in cycles. They only choose the longest path, which is then priced from measurements.
constexpr double arithmeticCycles = 4;
constexpr double nearCycles = 30;
constexpr double farCycles = 400;

void add(Chain& to, const Chain& more, double weight)
{
    to = {to.arithmetic + weight * more.arithmetic, to.nearLoads + weight * more.nearLoads,
          to.farLoads + weight * more.farLoads};
}

} // namespace

GroupRunner::GroupRunner(const Simulation& simulation, const Code& code, const Unset& unset, Inputs& inputs,
                         std::size_t dimensions)
    : m_architecture(simulation.architecture), m_code(code), m_inputs(inputs),
      m_budget(static_cast<std::uint64_t>(simulation.effort * usualSteps)), m_requests(m_architecture, code, inputs),
      m_checks(code, inputs, errors, dimensions), m_unset(unset, inputs, errors, dimensions),
      m_warpTouches(code.steps.size())
{
    m_executions.fill(std::vector<Executions>(code.steps.size()));
}

bool GroupRunner::hasRoomAfter(std::size_t groups) const
{
    return secondsSince(m_start) < longestSeconds / 4 &&
           (groups < leastGroups ? m_steps < 3 * usualSteps : m_steps + m_steps / groups < m_budget);
}

std::uint64_t GroupRunner::turnsOfCutLoops() const
{
    return m_steps < m_budget ? 0 : m_steps < 2 * m_budget ? 16 : 4;
}

void GroupRunner::run(oclgrind::KernelInvocation& launch, oclgrind::WorkGroup& group, bool isAnEnd)
{
    m_launch = &launch;
    m_group = &group;
    m_items = group.m_workItems;
    m_next.assign(m_items.size(), 0);
    m_isBusy.assign(m_items.size(), false);
    m_warps.clear();
    for (std::size_t first = 0; first < m_items.size(); first += m_architecture.lanes)
        m_warps.push_back({first, std::min<std::size_t>(m_architecture.lanes, m_items.size() - first),
                           LoopCutter(m_code), std::vector<Depth>(m_code.steps.size()),
                           std::vector<std::uint8_t>(m_code.steps.size())});
    m_inputs.beginGroup(group);
    m_requests.beginGroup();
    m_checks.beginGroup();
    m_unset.beginGroup(m_items.size());
    for (;; passBarrier()) {
        m_turnsAtBarrier = turnsOfCutLoops();
        for (auto& warp : m_warps)
            while (runStretch(warp)) {
            }
        endEpoch(isAnEnd);
        if (!group.hasBarrier())
            break;
    }
    add(m_chains[isAnEnd], m_warps.front().floor.chain, 1);
    m_busyItems[isAnEnd] += static_cast<double>(std::ranges::count(m_isBusy, true));
    m_requests.endGroup(isAnEnd);
}

/// Runs the lanes that are furthest behind, up to their next branch or barrier. False if none can run.
bool GroupRunner::runStretch(Warp& warp)
{
    auto first = noPlace;
    std::vector<unsigned> lanes;
    for (unsigned lane = 0; lane < warp.lanes; ++lane)
        if (const auto next = m_next[warp.first + lane];
            next <= first && m_items[warp.first + lane]->getState() == oclgrind::WorkItem::READY) {
            lanes.resize(std::exchange(first, next) == next ? lanes.size() : 0);
            lanes.push_back(lane);
        }
    if (lanes.empty())
        return false;
    std::size_t last = 0;
    for (const auto lane : lanes)
        last = runLane(warp, lane, first);

    const double weight = warp.cutter.weight();
    auto& executions = m_epoch[first];
    executions.warps += weight;
    executions.lanes += weight * static_cast<double>(lanes.size());
    for (auto place = first; place <= last; ++place) {
        auto& touches = m_warpTouches[place];
        deepen(warp, place,
               !touches.empty() && m_requests.take(place, warp.first / m_architecture.lanes, touches, weight));
        touches.clear();
    }
    const auto& branch = m_code.steps[last];
    if (branch.leaves != noPlace &&
        warp.cutter.turn(branch, lanes,
                         m_code.loops[branch.leaves].hasBarrier ? m_turnsAtBarrier : turnsOfCutLoops())) {
        m_hasCut = true;
        errors.isTrusted = false;
    }
    if (branch.enters != noPlace)
        warp.cutter.enter(branch.enters);
    const auto before = std::exchange(m_steps, m_steps + lanes.size() * (last - first + 1));
    if (before >> 16 != m_steps >> 16 && secondsSince(m_start) > longestSeconds)
        throw CannotSimulate(
            formatted("a work-group had not ended after {} s, so this loop may be endless", longestSeconds),
            branch.line);
    return true;
}

/// Returns its last step.
std::size_t GroupRunner::runLane(Warp& warp, unsigned lane, std::size_t first)
{
    const auto place = warp.first + lane;
    auto& item = *m_items[place];
    auto id = item.getLocalID();
    for (unsigned i = 0; i < 3; ++i)
        id[i] += m_group->getGroupID()[i] * m_group->getGroupSize()[i];
    m_launch->switchWorkItem(id);
    m_item = &item;
    m_warp = warp.first / m_architecture.lanes;
    for (m_step = first;; ++m_step) {
        const auto& step = m_code.steps[m_step];
        if (step.leaves != noPlace)
            warp.cutter.watch(step, item, lane);
        if (llvm::isa<llvm::UnreachableInst>(step.instruction))
            throw CannotSimulate(
                "a work-item reached code whose behaviour is undefined, such as an endless loop with no effect",
                step.line);
        m_touches.clear();
        const auto state = item.step();
        m_unset.follow(place, item, step, m_touches);
        for (const auto& touch : m_touches) {
            m_warpTouches[m_step].push_back({lane, touch});
            m_isBusy[place] = m_isBusy[place] || touch.memory->getAddressSpace() != oclgrind::AddrSpacePrivate;
        }
        if (!step.endsStretch)
            continue;
        m_next[place] = state == oclgrind::WorkItem::FINISHED ? noPlace
                        : step.instruction->isTerminator()    ? m_code.firstSteps.at(item.getCurrentBlock())
                                                              : m_step + 1;
        return m_step;
    }
}

void GroupRunner::touch(const Touch& touch, bool byGroup)
{
    m_inputs.provide(touch);
    if (byGroup || !m_item) {
        if (touch.memory->isAddressValid(touch.address, touch.size))
            m_touches.push_back(touch);
    } else if (m_checks.check(*m_item, m_warp, m_code.steps[m_step], touch)) {
        m_touches.push_back(touch);
    }
}

void GroupRunner::deepen(Warp& warp, std::size_t place, bool isFar) const
{
    const auto& step = m_code.steps[place];
    const auto later = [](const Depth& a, const Depth& b) -> const Depth& { return a.length < b.length ? b : a; };
    const bool loads = !m_warpTouches[place].empty() && !step.instruction->use_empty();
    if (loads && ++warp.loads[place] % usualUnrolling == 0)
        warp.floor = later(warp.floor, warp.ready[place]);
    auto depth = step.mayAlias ? later(warp.floor, warp.lastStore) : warp.floor;
    for (const auto source : step.sources)
        depth = later(depth, warp.ready[source]);
    const bool computes = !step.operation.name.empty() && step.operation.name != operation::control &&
                          step.operation.name != operation::index && step.operation.name != operation::access &&
                          step.operation.elements > 0;
    const Chain own{computes ? 1.0 : 0, loads && !isFar ? 1.0 : 0, loads && isFar ? 1.0 : 0};
    add(depth.chain, own, warp.cutter.weight());
    depth.length += warp.cutter.weight() *
                    (own.arithmetic * arithmeticCycles + own.nearLoads * nearCycles + own.farLoads * farCycles);
    warp.ready[place] = depth;
    if (step.mayAlias && step.instruction->mayWriteToMemory())
        warp.lastStore = depth;
    warp.deepest = later(warp.deepest, depth);
    if (step.endsStretch)
        warp.floor = depth;
}

void GroupRunner::endEpoch(bool isAnEnd)
{
    for (const auto& [first, seen] : std::exchange(m_epoch, {})) {
        auto& all = m_executions[isAnEnd][first];
        all = {all.warps + seen.warps, all.lanes + seen.lanes,
               all.leastWarps +
                   std::min(seen.warps, std::ceil(seen.lanes / static_cast<double>(m_warps.front().lanes)))};
    }
    const auto deepest =
        std::ranges::max_element(m_warps, {}, [](const Warp& warp) { return warp.deepest.length; })->deepest;
    for (auto& warp : m_warps)
        warp.floor = deepest;
}

void GroupRunner::requireOneBarrier()
{
    const auto next = std::ranges::min(m_next);
    const auto waiting = static_cast<std::size_t>(std::ranges::count(m_next, next));
    const auto line = m_code.steps[next - 1].line;
    if (waiting == m_next.size() || !errors.isNew("barrier-divergence", line))
        return;
    const auto other = *std::ranges::find_if(m_next, [&](std::size_t one) { return one != next; });
    errors.add(
        {"barrier-divergence", line,
         formatted(
             "Only {} of a work-group's {} work-items reach this barrier. Others {}. All must reach the same one.",
             waiting, m_next.size(), other == noPlace ? "have ended" : "wait at the one on {}"),
         other == noPlace ? 0 : m_code.steps[other - 1].line});
}

void GroupRunner::passBarrier()
{
    requireOneBarrier();
    m_checks.passBarrier();
    // Waiting for an asynchronous copy carries it out, element by element. Neighbouring lanes take neighbouring ones.
    m_item = nullptr;
    m_touches.clear();
    m_group->clearBarrier();
    std::ranges::stable_sort(m_touches, {}, &Touch::kind);
    std::vector<LaneTouch> request;
    for (std::size_t i = 0; i < m_touches.size(); ++i) {
        m_unset.set(m_touches[i]);
        request.push_back({static_cast<unsigned>(request.size()), m_touches[i]});
        if (request.size() == m_architecture.lanes || i + 1 == m_touches.size())
            m_requests.take(std::ranges::min(m_next) - 1, 0, std::exchange(request, {}),
                            m_warps.front().cutter.weight());
    }
}

void GroupRunner::report(Counts& counts, double insideWeight) const
{
    std::map<std::tuple<unsigned, std::string, std::string>, Arithmetic> kinds;
    std::vector<double> packing;
    Executions whole;
    for (std::size_t place = 0; place < m_code.steps.size(); ++place) {
        if (const auto &inside = m_executions[0][place], &ends = m_executions[1][place];
            place == 0 || m_code.steps[place - 1].endsStretch)
            whole = {insideWeight * inside.warps + ends.warps, insideWeight * inside.lanes + ends.lanes,
                     insideWeight * inside.leastWarps + ends.leastWarps};
        packing.push_back(whole.warps > 0 ? whole.leastWarps / whole.warps : 1);
        const auto& [line, operation] = std::tie(m_code.steps[place].line, m_code.steps[place].operation);
        if (whole.warps == 0 || operation.name.empty())
            continue;
        auto& kind = kinds
                         .try_emplace({line, operation.name, operation.function},
                                      Arithmetic{line, operation.name, operation.function, true})
                         .first->second;
        const double issued = std::min(1.0, operation.elements);
        kind.hasPlainForm &= operation.hasPlainForm;
        kind.instructions += issued * whole.warps;
        kind.leastInstructions += issued * whole.leastWarps;
        kind.lanes += issued * whole.lanes;
        kind.elements += operation.elements * whole.warps;
        kind.flops += operation.flops * whole.lanes;
    }
    counts.arithmetic = mapped(kinds, [](const auto& one) { return one.second; });
    counts.accesses = m_requests.total(insideWeight, packing);
    counts.loopsWereCut = m_hasCut;
    counts.busyShare =
        (insideWeight * m_busyItems[0] + m_busyItems[1]) / counts.groupItems() / static_cast<double>(counts.groups);
    add(counts.chain, m_chains[0], insideWeight / static_cast<double>(counts.groups));
    add(counts.chain, m_chains[1], 1 / static_cast<double>(counts.groups));
}

} // namespace clscope::simulate
