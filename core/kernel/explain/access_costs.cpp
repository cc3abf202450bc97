// What loads, stores and atomics ask of the memory, the caches and the local memory.
#include "kernel/explain/costs.h"

#include <cmath>

namespace clscope::explain {
namespace {

/// Working sets that lie in the first cache, in the second, and in none.
constexpr Bytes inFirstCache = 16 * KiB;
constexpr Bytes inSecondCache = 4 * MiB;
constexpr Bytes inMemory = 256 * MiB;
/// Data that a group uses this often repays a copy in local memory, with its barriers.
constexpr double worthATile = 4;
/// A texture unit fetches for four lanes a turn.
constexpr double lanesOfAFetch = 4;

double ratio(double part, double whole)
{
    return whole > 0 ? part / whole : 1;
}

double rowsOfAWarp(const Counts& counts, const Architecture& architecture)
{
    return std::min(4.0, std::ceil(architecture.lanes / static_cast<double>(counts.group.front())));
}

/// One buffer's loads, or its stores and atomics.
struct Stream {
    double bytes = 0;
    double newBytes = 0;
    double moved = 0; ///< by all groups, if none found what another had fetched
    double span = 0;

    /// Groups that share data find it in the cache.
    double fromMemory() const { return std::min(moved, span); }
};

class AccessPricer {
public:
    explicit AccessPricer(const Model& model) : m_model(model), m_rates(model.rates), m_device(model.architecture)
    {
        for (const auto& access : model.counts.accesses) {
            if (access.space == Space::Local || access.space == Space::Private)
                continue;
            auto& stream = m_streams[{access.buffer, access.kind == AccessKind::Load}];
            const auto* use = findBy(model.counts.buffers, &BufferUse::name, access.buffer);
            stream.bytes += access.bytes;
            stream.newBytes += access.newBytes;
            stream.moved += movedBy(access);
            stream.span = use ? static_cast<double>(roundUp(use->span, burst)) : inFirstCache;
        }
        std::array<double, 2> bytes{};
        for (const auto& [key, stream] : m_streams)
            bytes[key.second] += stream.fromMemory();
        // Before each launch its outputs are restored from a copy, which passes through the cache too.
        m_footprint = static_cast<Bytes>(bytes[true] + bytes[false]);
        model.costs.memoryRate = m_rates.memory(8 * bytes[false] > bytes[true] ? "copy" : "read",
                                                m_footprint + static_cast<Bytes>(bytes[false]));
    }

    void price(const Access& access)
    {
        m_access = &access;
        m_isSpread = isUncoalesced(access, m_model.counts, m_device);
        const bool isOnChip = access.space == Space::Local || access.space == Space::Private;
        if (!isOnChip)
            priceMemory();
        priceIssuing();
        if (m_device.isCpu)
            return priceOnCpu();
        if (access.space == Space::Private)
            return pricePrivate();
        if (access.space == Space::Local)
            return ofWarps(Limit::LocalMemory, access.passes * passSeconds(),
                           {{access.kind == AccessKind::Atomic ? Cause::AtomicContention : Cause::BankConflicts,
                             ratio(access.leastPasses, access.passes)}});
        if (access.kind == AccessKind::Atomic)
            return priceAtomics();
        priceFirstCache();
        priceSecondCache();
    }

    /// A group waits for the loads on its longest chain, and the groups that do not fit wait for it.
    void priceWaiting()
    {
        const auto& [counts, costs] = std::tie(m_model.counts, m_model.costs);
        double requests = 0;
        double fetches = 0;
        for (const auto& access : counts.accesses)
            if (access.kind != AccessKind::Store) {
                requests += access.requests;
                fetches += std::min(access.requests, access.newSectors);
            }
        for (const auto& access : counts.accesses) {
            if (access.kind == AccessKind::Store || m_device.isCpu)
                continue;
            m_access = &access;
            const double near = counts.chain.nearLoads * access.requests / requests * m_rates.latency(inFirstCache);
            double far = 0;
            if (access.newSectors > 0) {
                const auto& stream = this->stream();
                const double missed = m_footprint < 8 * inSecondCache ? 0 : ratio(stream.fromMemory(), stream.moved);
                far = counts.chain.farLoads * std::min(access.requests, access.newSectors) / fetches *
                      std::lerp(m_rates.latency(inSecondCache), missed > 0 ? m_rates.latency(inMemory) : 0, missed);
            }
            ofWarps(Limit::Latency, m_model.waves() * (near + far),
                    {{Cause::PrivateMemory, access.space != Space::Private}, {Cause::RepeatedLoads, 1 - repeated()}});
        }
    }

private:
    double movedBy(const Access& access) const
    {
        return access.kind == AccessKind::Load ? access.newBursts * burst
                                               : access.newSectors * static_cast<double>(m_device.sector);
    }
    const Stream& stream() const { return m_streams.at({m_access->buffer, m_access->kind == AccessKind::Load}); }
    double passSeconds() const { return 4.0 * m_device.banks / m_rates.localBytes(); }
    /// The share that only uses the address of the time before.
    double repeated() const
    {
        return m_access->space == Space::Global && m_access->kind != AccessKind::Atomic
                   ? ratio(m_access->repeats, m_access->lanes)
                   : 0;
    }
    double ifSpread(double left) const { return m_isSpread ? left : 1; }

    void shared(Limit limit, double seconds, std::map<Cause, double> left, std::optional<Cause> comesWith = {}) const
    {
        m_model.costs.all.push_back({m_access->line, limit, seconds, std::move(left), comesWith, m_access});
    }

    void ofWarps(Limit limit, double seconds, std::map<Cause, double> left, std::optional<Cause> comesWith = {}) const
    {
        // Packing the lanes joins only requests that had room for more.
        const double packing = ratio(m_access->leastRequests, m_access->requests);
        m_model.addOfWarps({m_access->line, limit, seconds, std::move(left), comesWith, m_access},
                           limit == Limit::Latency || m_access->passes <= m_access->requests ? packing : 1);
    }

    /// Each request takes a turn of the arithmetic units' time too.
    void priceIssuing() const
    {
        const auto& access = *m_access;
        const double asVectors = std::max(access.requests * m_device.lanes, m_device.isCpu ? access.bytes / 4 : 0) /
                                 m_rates.peak(operation::fp32);
        const double seconds = m_device.isCpu && m_model.resources.isVectorised == false
                                   ? std::max(asVectors, access.requests / m_rates.peak(operation::fp32, true))
                                   : asVectors;
        if (access.space != Space::Private || m_model.resources.privateBytes != 0)
            m_model.addOfWarps({access.line,
                                Limit::Arithmetic,
                                seconds,
                                {{Cause::PrivateMemory, access.space != Space::Private || m_device.isCpu},
                                 {Cause::RepeatedLoads, 1 - repeated()},
                                 {Cause::NotVectorised, asVectors / seconds}},
                                {},
                                m_access},
                               ratio(access.leastRequests, access.requests));
    }

    void priceMemory() const
    {
        const auto& all = stream();
        const double useful = std::min(all.newBytes, all.span);
        // A sector that is only partly written is read first.
        const bool isFilledIn = m_access->kind != AccessKind::Load && 1.5 * useful < all.fromMemory() &&
                                !m_streams.contains({m_access->buffer, true});
        const double bytes = all.fromMemory() * (isFilledIn ? 2 : 1);
        const double share = ratio(movedBy(*m_access), all.moved);
        const bool wastes = m_device.isCpu ? 1.5 * useful < bytes : m_isSpread;
        m_model.costs.memoryBytes += share * bytes;
        shared(Limit::Memory, share * bytes / m_model.costs.memoryRate,
               {{Cause::Uncoalesced, wastes ? ratio(useful, bytes) : 1}});
        // Lines that follow no order are seldom still in the cache when another group wants them.
        if (const auto span = static_cast<Bytes>(all.span); m_access->irregularLines > 0 && span > inSecondCache) {
            const double each = 1 / m_rates.scattered("load", span) - 1 / m_rates.scattered("load", inSecondCache);
            const double seconds = m_access->irregularLines * each * (m_access->kind == AccessKind::Load ? 1 : 2);
            const double more = std::max(0.0, seconds - share * bytes / m_model.costs.memoryRate);
            m_model.costs.memoryBytes += more * m_rates.scattered("load", inMemory) * burst;
            shared(Limit::Memory, more, {{Cause::Uncoalesced, ifSpread(0)}});
        }
    }

    void priceFirstCache() const
    {
        const auto& access = *m_access;
        if (access.space == Space::Image)
            return ofWarps(Limit::Images, access.requests * m_device.lanes / lanesOfAFetch * passSeconds(), {});
        if (access.space == Space::Constant) // one address for all lanes is only an operand
            return ofWarps(Limit::CacheLines, (access.passes - access.requests) * passSeconds(),
                           {{Cause::Uncoalesced, ratio(access.requests, access.passes)}});
        const double passes =
            std::max(access.passes, access.lines / m_rates.scattered("load", inFirstCache) / passSeconds());
        const double natural =
            std::min(passes, std::max(access.leastPasses, rowsOfAWarp(m_model.counts, m_device) * access.requests));
        const bool suitsATile = access.kind == AccessKind::Load && stream().bytes >= worthATile * stream().newBytes;
        const double packed = m_isSpread ? natural : passes;
        ofWarps(Limit::CacheLines, packed * passSeconds(),
                {{Cause::RepeatedLoads, (1 - repeated()) * (suitsATile ? ratio(access.leastPasses, packed) : 1)}});
        if (m_isSpread)
            ofWarps(Limit::CacheLines, (passes - natural) * passSeconds(),
                    {{Cause::Uncoalesced, 0}, {Cause::RepeatedLoads, 1 - repeated()}});
    }

    void priceSecondCache() const
    {
        const auto& access = *m_access;
        const auto sector = static_cast<double>(m_device.sector);
        if (access.kind == AccessKind::Store) {
            const auto secondsOf = [&](double sectors, double lines) {
                return std::max(sectors * sector / m_rates.memory("write", inSecondCache),
                                lines / m_rates.scattered("store", inSecondCache));
            };
            const double seconds = secondsOf(access.sectors, access.lines);
            shared(Limit::CacheWrites, seconds,
                   {{Cause::Uncoalesced, ifSpread(secondsOf(access.leastSectors, access.leastLines) / seconds)},
                    {Cause::RepeatedLoads, 1 - repeated()}});
        } else if (2 * stream().span > m_device.firstCache) {
            const double rate = m_rates.memory("read", inSecondCache);
            const double seconds =
                std::max(access.newSectors * sector / rate, access.newSectors * ratio(access.lines, access.sectors) /
                                                                m_rates.scattered("load", inSecondCache));
            const double useful = stream().newBytes * ratio(movedBy(access), stream().moved);
            shared(Limit::CacheReads, seconds, {{Cause::Uncoalesced, ifSpread(ratio(useful / rate, seconds))}});
        }
    }

    /// The fix sums in local memory first, and then changes each word once for a group.
    void priceAtomics() const
    {
        const auto& access = *m_access;
        // The curve begins at one word, which is as slow as one line.
        const double spread = std::min<double>(inSecondCache, 4 + static_cast<double>(m_device.line) *
                                                                      (1 / std::max(access.crowding, 1e-9) - 1));
        const double each = 1 / m_rates.scattered("atomic", static_cast<Bytes>(spread));
        const double left = ratio(access.newSectors, access.passes);
        shared(Limit::Atomics, access.passes * each, {{Cause::AtomicContention, left}});
        ofWarps(Limit::LocalMemory, access.passes * (1 - left) * passSeconds(), {}, Cause::AtomicContention);
    }

    void pricePrivate() const
    {
        const auto& access = *m_access;
        const double frame = m_model.resources.privateBytes.value_or(static_cast<double>(m_model.counts.privateBytes));
        if (frame == 0) // the real compiler found registers for it
            return;
        const double held = frame * m_model.costs.occupancy.share * m_device.items;
        const double missed = access.kind == AccessKind::Store ? 1 : std::max(0.0, 1 - m_device.firstCache / held);
        const bool isIndexedByData = access.passes > 1.5 * access.leastPasses; // it then belongs in local memory
        ofWarps(Limit::CacheLines, access.passes * passSeconds(),
                {{Cause::PrivateMemory, isIndexedByData ? ratio(access.leastPasses, access.passes) : 0}});
        const double bytes = missed * std::max(access.bytes, access.passes * static_cast<double>(m_device.sector));
        const auto* curve = access.kind == AccessKind::Store ? "write" : "read";
        if (bytes > 0)
            shared(access.kind == AccessKind::Store ? Limit::CacheWrites : Limit::CacheReads,
                   bytes / m_rates.memory(curve, std::max(inSecondCache, static_cast<Bytes>(held * m_model.units))),
                   {{Cause::PrivateMemory, 0}});
    }

    void priceOnCpu() const
    {
        const auto& access = *m_access;
        if (access.kind == AccessKind::Atomic) {
            const double alone = 1 / m_rates.scattered("atomic", inSecondCache);
            const double crowded = std::max(alone, 1 / m_rates.scattered("atomic", 4));
            // Cores take a line from each other whichever of its words they change.
            const double contended =
                access.space == Space::Global ? access.lanes * std::min(1.0, access.crowding * m_model.units) : 0;
            ofWarps(Limit::Atomics, access.lanes * alone, {});
            ofWarps(Limit::Atomics, contended * (crowded - alone),
                    {{Cause::AtomicContention, ratio(access.newBytes, access.bytes)}});
        } else if (access.space == Space::Image) { // its driver does them in software
            ofWarps(Limit::Images, access.lanes / m_rates.pixels(), {});
        } else if (access.jumps > 0) {
            const auto span = std::max(inSecondCache, static_cast<Bytes>(stream().span));
            // Each group begins somewhere new, whatever its order.
            const double starts = rowsOfAWarp(m_model.counts, m_device) * m_model.counts.groupItems() /
                                  static_cast<double>(m_model.counts.group.front()) *
                                  static_cast<double>(m_model.counts.groups);
            ofWarps(Limit::CacheLines,
                    access.jumps / std::min(m_rates.scattered("load", span),
                                            access.kind == AccessKind::Store ? m_rates.scattered("store", inSecondCache)
                                                                             : INFINITY),
                    {{Cause::Uncoalesced, ifSpread(std::min(starts, access.newBytes / burst) / access.jumps)}});
        }
    }

    const Model& m_model;
    Rates& m_rates;
    const Architecture& m_device;
    std::map<std::pair<std::string, bool>, Stream> m_streams; ///< by buffer, and whether it is read
    Bytes m_footprint = 0;
    const Access* m_access = nullptr;
    bool m_isSpread = false;
};

} // namespace

bool isUncoalesced(const Access& access, const Counts& counts, const Architecture& architecture)
{
    if (architecture.isCpu)
        return 4 * access.jumps > access.requests;
    return access.space == Space::Global && access.sectors > 1.5 * access.leastSectors &&
           access.sectors > access.leastSectors + rowsOfAWarp(counts, architecture) * access.requests;
}

void addAccessCosts(const Model& model)
{
    AccessPricer pricer(model);
    for (const auto& access : model.counts.accesses)
        pricer.price(access);
    pricer.priceWaiting();
}

} // namespace clscope::explain
