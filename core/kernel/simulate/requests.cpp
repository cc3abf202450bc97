#include "kernel/simulate/requests.h"

#include "kernel/simulate/interpreter.h"

#include <bit>
#include <cmath>
#include <ranges>

namespace clscope::simulate {
namespace {

constexpr Bytes bankWidth = 4;
constexpr std::array summed{&Access::requests,     &Access::lanes,          &Access::bytes,      &Access::sectors,
                            &Access::leastSectors, &Access::lines,          &Access::leastLines, &Access::passes,
                            &Access::leastPasses,  &Access::newBytes,       &Access::newSectors, &Access::newBursts,
                            &Access::repeats,      &Access::irregularLines, &Access::jumps};

void add(Access& to, const Access& more, double weight)
{
    for (const auto member : summed)
        to.*member += weight * more.*member;
}

Space spaceOf(const Step& step, const Touch& touch)
{
    switch (touch.memory->getAddressSpace()) {
    case oclgrind::AddrSpaceLocal: return Space::Local;
    case oclgrind::AddrSpacePrivate: return Space::Private;
    default: return step.isImage ? Space::Image : step.isConstant ? Space::Constant : Space::Global;
    }
}

std::size_t bufferOf(const Touch& touch)
{
    return touch.memory->extractBuffer(touch.address) * 4 + touch.memory->getAddressSpace();
}

std::uint64_t bitsFrom(Bytes first, Bytes count)
{
    return (count >= 64 ? ~std::uint64_t{0} : (std::uint64_t{1} << count) - 1) << first;
}

/// A stride, or the rows of a two-dimensional group, make few different steps from lane to lane.
bool isIrregular(const std::vector<LaneTouch>& request)
{
    std::set<std::size_t> strides;
    for (std::size_t i = 1; i < request.size(); ++i)
        strides.insert(request[i].touch.address - request[i - 1].touch.address);
    return 2 * strides.size() > request.size() + 4;
}

} // namespace

Requests::Requests(const Architecture& architecture, const Code& code, const Inputs& inputs)
    : m_architecture(architecture), m_code(code), m_inputs(inputs), m_sitesOfSteps(code.steps.size())
{
    for (auto& cache : m_caches)
        cache.resize(static_cast<Bytes>(architecture.firstCache) / architecture.line / 8);
}

void Requests::beginGroup()
{
    m_touched = {};
}

Requests::Site& Requests::siteOf(std::size_t place, const Touch& touch)
{
    for (const auto known : m_sitesOfSteps[place])
        if (m_sites[known].buffer == bufferOf(touch) && m_sites[known].group.kind == touch.kind)
            return m_sites[known];
    const auto& step = m_code.steps[place];
    const auto space = spaceOf(step, touch);
    const Access blank{step.line, space == Space::Private ? step.privateArray : m_inputs.nameOf(touch), space,
                       touch.kind};
    const auto like = std::ranges::find_if(m_sites, [&](const Site& other) {
        return std::tie(other.group.line, other.group.buffer, other.group.space, other.group.kind) ==
               std::tie(blank.line, blank.buffer, blank.space, blank.kind);
    });
    m_sitesOfSteps[place].push_back(m_sites.size());
    return m_sites.emplace_back(
        Site{place, bufferOf(touch), static_cast<std::size_t>(like - m_sites.begin()), blank, blank, blank});
}

bool Requests::take(std::size_t place, std::size_t warp, std::span<const LaneTouch> touches, double weight)
{
    const auto& step = m_code.steps[place];
    // Each lane's first access goes with the others' first, and so on. What is too wide goes in pieces.
    const Bytes widest = m_architecture.isCpu ? m_architecture.line : step.widestAccess;
    std::map<std::tuple<std::size_t, std::size_t, AccessKind>, std::vector<LaneTouch>> requests;
    for (std::size_t i = 0, turn = 0; i < touches.size(); ++i) {
        const auto& [lane, touch] = touches[i];
        turn = i > 0 && touches[i - 1].lane == lane ? turn : 0;
        for (Bytes done = 0;
             done < touch.size && (spaceOf(step, touch) != Space::Private || !step.privateArray.empty());
             done += widest)
            requests[{step.isImage ? 0 : turn++, bufferOf(touch), touch.kind}].push_back(
                {lane, {touch.memory, touch.address + done, std::min(widest, touch.size - done), touch.kind}});
    }
    bool isNew = false;
    for (auto& [key, one] : requests) {
        m_request.swap(one);
        isNew |= request(siteOf(place, m_request.front().touch), warp, weight);
    }
    return isNew;
}

double Requests::countDistinct(Bytes unit) const
{
    const auto size = m_request.front().touch.size;
    std::size_t count = 0;
    std::size_t next = 0;
    for (const auto address : m_sorted) {
        const auto end = (address + size - 1) / unit + 1;
        count += end - std::min(end, std::max(next, address / unit));
        next = end;
    }
    return static_cast<double>(count);
}

/// Lanes that read one word share a pass. Atomics on one word do not.
double Requests::bankPasses(bool isAtomic) const
{
    std::array<unsigned, 64> passes{};
    std::size_t next = 0;
    for (const auto address : m_sorted) {
        const auto end = (address + m_request.front().touch.size - 1) / bankWidth + 1;
        for (auto word = isAtomic ? address / bankWidth : std::max(next, address / bankWidth); word < end; ++word)
            ++passes[word % m_architecture.banks];
        next = end;
    }
    return std::ranges::max(passes);
}

/// A sector's different words are changed at once, and the same word one lane after another.
double Requests::atomicPasses(Site& site, double weight) const
{
    std::map<std::size_t, double> bySector;
    for (auto one = m_sorted.begin(); one != m_sorted.end();) {
        const auto same = std::ranges::equal_range(m_sorted, *one);
        auto& passes = bySector[*one / m_architecture.sector];
        passes = std::max(passes, m_code.steps[site.step].isMergedAtomic ? 1.0 : static_cast<double>(same.size()));
        one = same.end();
    }
    double all = 0;
    for (const auto& [sector, passes] : bySector) {
        site.atomics[sector * m_architecture.sector / m_architecture.line] += weight * passes;
        all += passes;
    }
    return all;
}

bool Requests::countNew(Access& counts, double weight)
{
    const double sectorsBefore = counts.newSectors;
    auto& touched = m_touched[counts.kind != AccessKind::Load];
    const auto size = m_request.front().touch.size;
    const auto sector = std::min(m_architecture.sector, burst);
    double lines = 0;
    std::size_t lastLine = 0;
    for (const auto address : m_sorted)
        for (auto at = address; at < address + size;) {
            const auto length = std::min(address + size - at, sector - at % sector);
            auto& known = touched[at / burst];
            const auto bits = bitsFrom(at % burst, length);
            counts.newBytes += weight * std::popcount(bits & ~known);
            counts.newSectors += known & bitsFrom(at % burst / sector * sector, sector) ? 0 : weight;
            counts.newBursts += known ? 0 : weight;
            lines += !known && std::exchange(lastLine, at / m_architecture.line) != at / m_architecture.line;
            known |= bits;
            at += length;
        }
    if (lines > 4 && counts.space != Space::Image && isIrregular(m_request))
        counts.irregularLines += weight * lines;
    return counts.newSectors > sectorsBefore;
}

bool Requests::isJump(std::size_t line, bool writes)
{
    auto& cache = m_caches[writes];
    const auto holds = [&](std::size_t one) { return contains(cache[one % cache.size()], one); };
    const bool isForeseen = holds(line) || holds(line - 1) || holds(line + 1);
    auto& set = cache[line % cache.size()];
    const auto found = std::find(set.begin(), set.end() - 1, line);
    std::rotate(set.begin(), found, found + 1);
    set.front() = line;
    return !isForeseen;
}

void Requests::keepIfWorst(Site& site, double badness) const
{
    badness += static_cast<double>(m_request.size()) / (m_architecture.lanes + 1);
    if (badness <= site.worst)
        return;
    site.worst = badness;
    site.inside.width = static_cast<unsigned>(m_request.front().touch.size);
    site.inside.pattern.assign(m_architecture.lanes, {});
    for (const auto& [lane, touch] : m_request | std::views::reverse)
        site.inside.pattern[lane] = touch.memory->extractOffset(touch.address);
}

bool Requests::request(Site& site, std::size_t warp, double weight)
{
    auto& counts = site.group;
    auto& lastAddresses = m_sites[site.ofLine].lastAddresses;
    lastAddresses.resize(std::max<std::size_t>(lastAddresses.size(), (warp + 1) * m_architecture.lanes));
    m_sorted.clear();
    for (auto previous = ~0U; const auto& [lane, touch] : m_request) {
        m_sorted.push_back(touch.address);
        counts.bytes += weight * static_cast<double>(touch.size);
        if (std::exchange(previous, lane) == lane)
            continue; // a pixel's next channel
        counts.lanes += weight;
        counts.repeats +=
            std::exchange(lastAddresses[warp * m_architecture.lanes + lane], touch.address) == touch.address ? weight
                                                                                                             : 0;
    }
    std::ranges::sort(m_sorted);
    counts.requests += weight;
    const double bytes = countDistinct(1);
    const auto least = [&](Bytes unit) { return std::ceil(bytes / static_cast<double>(unit)); };
    const auto pass = [&](double passes, double leastPasses) {
        counts.passes += weight * passes;
        counts.leastPasses += weight * std::min(passes, leastPasses);
        keepIfWorst(site, counts.space == Space::Global && counts.kind != AccessKind::Atomic
                              ? countDistinct(m_architecture.sector)
                              : passes);
    };
    const auto words = static_cast<double>(divideUp(m_request.front().touch.size, bankWidth));
    const bool isAtomic = counts.kind == AccessKind::Atomic;
    if (counts.space == Space::Private) { // the lanes' words are interleaved, so each index has a line of its own
        pass(std::min(countDistinct(bankWidth), words * static_cast<double>(m_request.size())), words);
    } else if (counts.space == Space::Local) {
        pass(isAtomic && m_code.steps[site.step].isMergedAtomic ? 1 : bankPasses(isAtomic),
             least(bankWidth * m_architecture.banks));
    } else {
        const double lines = countDistinct(m_architecture.line);
        counts.sectors += weight * countDistinct(m_architecture.sector);
        counts.leastSectors += weight * least(m_architecture.sector);
        counts.lines += weight * lines;
        counts.leastLines += weight * least(m_architecture.line);
        if (isAtomic)
            pass(atomicPasses(site, weight), least(m_architecture.sector));
        else if (counts.space == Space::Constant)
            pass(countDistinct(m_request.front().touch.size), 1);
        else
            pass(m_architecture.isCpu ? 1 : bankPasses(false),
                 least(bankWidth * m_architecture.banks)); // a cache has banks too
        if (m_architecture.isCpu && isJump(m_sorted.front() / m_architecture.line, counts.kind != AccessKind::Load))
            counts.jumps += weight;
        return countNew(counts, weight) && counts.kind != AccessKind::Store;
    }
    return false;
}

void Requests::endGroup(bool isAnEnd)
{
    for (auto& site : m_sites) {
        add(isAnEnd ? site.ends : site.inside, site.group, 1);
        double earlier = 0;
        for (const auto& [line, passes] : site.earlierAtomics)
            earlier += passes;
        for (const auto& [line, passes] : std::exchange(site.atomics, {})) {
            site.pairs += passes * earlier;
            site.meetings += passes * std::exchange(site.earlierAtomics[line], site.earlierAtomics[line] + passes);
        }
        for (const auto member : summed)
            site.group.*member = 0;
        site.lastAddresses.clear();
    }
}

std::vector<Access> Requests::total(double insideWeight, const std::vector<double>& packing) const
{
    std::map<std::size_t, Access> lines;
    std::map<std::size_t, double> worst;
    for (const auto& site : m_sites) {
        auto whole = site.ends;
        add(whole, site.inside, insideWeight);
        auto& line = lines.try_emplace(site.ofLine, site.group).first->second;
        add(line, whole, 1);
        line.leastRequests += whole.requests * packing[site.step];
        line.crowding = std::max(line.crowding, site.pairs > 0 ? site.meetings / site.pairs : 0);
        if (site.worst > worst[site.ofLine])
            std::tie(worst[site.ofLine], line.width, line.pattern) =
                std::tie(site.worst, site.inside.width, site.inside.pattern);
    }
    auto accesses = mapped(lines, [](const auto& one) { return one.second; });
    std::ranges::stable_sort(accesses, {}, &Access::line);
    return accesses;
}

} // namespace clscope::simulate
