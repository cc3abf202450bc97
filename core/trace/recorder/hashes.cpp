#include "trace/recorder/hashes.h"

#include "trace/recorder/thread.h"

#include <map>
#include <mutex>

#include <sys/random.h>

namespace clscope::recorder {
namespace {

constexpr Word sampleCount = 16;
constexpr Word sampleSize = 32;
/// Up to here, hashing every byte is quicker than taking samples and deciding about the rest.
constexpr Word largestUnsampled = 4096;
constexpr Word mostBuffersInTurn = 4;
/// A helper's line moves data that crosses only once, between that which crosses again.
constexpr Word mostCrossingsInTurn = 8;
/// The processor's own prefetching stops at the end of each page.
constexpr Word prefetchedAhead = 2048;

/// The share of the time that whole hashes may take, and how much of it may be saved up.
struct Ration {
    double share;
    double mostNanoseconds;
};
constexpr Ration scarce{0.025, 1e6};
constexpr Ration generous{0.125, 100e6};
std::atomic<bool> isGenerous{false};

struct DeviceAddresses {
    std::atomic<bool> any{false};
    std::mutex mutex;
    std::map<Word, Word> firstByEnd;
};

bool isDeviceAddress(Word address)
{
    auto& known = ofProcess<DeviceAddresses>();
    if (!known.any)
        return false;
    const std::lock_guard lock(known.mutex);
    const auto found = known.firstByEnd.upper_bound(address);
    return found != known.firstByEnd.end() && found->second <= address;
}

Word folded(Word a, Word b)
{
    __extension__ const auto product = static_cast<unsigned __int128>(a) * b;
    return static_cast<Word>(product) ^ static_cast<Word>(product >> 64);
}

/// Four chains of multiplications, which keep up with the memory.
Word keyedHash(const char* bytes, Word size, Word seed)
{
    static const auto key = [] {
        std::array<Word, 8> drawn{};
        const Unnoticed unnoticed;
        if (::getrandom(drawn.data(), sizeof drawn, GRND_NONBLOCK) != sizeof drawn)
            std::ranges::generate(drawn, [state = now()]() mutable { return state = hashOf(&state, sizeof state); });
        return drawn;
    }();
    Word chains[4]{key[4] + seed, key[5] + size, key[6], key[7]};
    const auto take = [&](const char* block) {
        Word words[8];
        std::memcpy(words, block, sizeof words);
#pragma GCC unroll 4
        for (int i = 0; i < 4; ++i)
            chains[i] = folded(words[2 * i] ^ key[i], words[2 * i + 1] ^ chains[i]);
    };
    for (; size >= 64; bytes += 64, size -= 64) {
        __builtin_prefetch(bytes + std::min(prefetchedAhead, size - 1));
        take(bytes);
    }
    char rest[64]{};
    std::memcpy(rest, bytes, size);
    take(rest);
    return (folded(chains[0] ^ key[0], chains[1] ^ key[1]) ^ folded(chains[2] ^ key[2], chains[3] ^ key[3])) | 1;
}

Word wholeHash(const HostRows& rows)
{
    Word hash = 0;
    for (Word row = 0; row < rows.count(); ++row)
        hash = keyedHash(rows[row], rows.width, hash);
    return hash;
}

/// Along the diagonal.
Word sampledHash(const HostRows& rows)
{
    char samples[sampleCount * sampleSize];
    const Word size = std::min(sampleSize, rows.width);
    for (Word i = 0; i < sampleCount; ++i) {
        const auto along = [&](Word last) { return last * i / (sampleCount - 1); };
        std::memcpy(samples + i * size, rows[along(rows.count() - 1)] + along(rows.width - size), size);
    }
    return keyedHash(samples, sampleCount * size, rows.width * rows.count());
}

/// Chooses the transfers of which every byte is hashed.
class Rationing {
public:
    bool wantsWhole(Crossing crossing, std::uint32_t siteNumber, Word sampled, Word buffer)
    {
        const std::lock_guard lock(m_mutex);
        auto& site = m_sites[siteNumber % m_sites.size()];
        auto& seen = m_seen[sampled / 2 % m_seen.size()];
        if (crossing == Crossing::Download) {
            // Many a program computes the same result each time, so no spare time goes into those.
            const bool whole =
                mayCrossAgain(site) || (seen.sampled == sampled && seen.origin == &site && isDueAsRepeat(site, buffer));
            seen = {sampled, &site, crossing, whole};
            return whole;
        }
        if (seen.sampled != sampled) {
            const bool isFirst = isGenerous && site.uploads++ == 0 && m_credit >= 0; // for a repeat to be held against
            seen = {sampled, &site, crossing, mayCrossAgain(site) || isFirst};
            return seen.whole;
        }
        auto* origin = std::exchange(seen.origin, nullptr);
        if (origin) {
            const Word returns = ++origin->returns;
            origin->likely = std::min(returns, mostCrossingsInTurn);
            origin->owed = isDue(returns) ? origin->likely : seen.whole ? 0 : origin->owed;
        }
        if (origin && seen.crossing == Crossing::Download)
            return seen.whole;
        return isDueAsRepeat(site, buffer) || (origin && seen.whole) || hasTime();
    }

    void charge(std::uint64_t nanoseconds)
    {
        const std::lock_guard lock(m_mutex);
        m_credit -= static_cast<double>(nanoseconds);
    }

private:
    struct AtSite {
        Word uploads = 0;
        Word repeats = 0;
        Word returns = 0;
        Word firstBuffer = 0;
        Word likely = 0; ///< of its next crossings, so many may have data that is uploaded later
        Word owed = 0;   ///< of those, to be hashed whole however short time is, until one has been
        bool hasPair = false;
    };
    struct Seen {
        Word sampled = 0;
        AtSite* origin = nullptr; ///< of its last download or first upload, until it is uploaded after that
        Crossing crossing{};
        bool whole = false;
    };

    /// However short time is: the first, the 16th, the 256th and so on.
    static bool isDue(Word count) { return std::has_single_bit(count) && std::countr_zero(count) % 4 == 0; }

    static bool countDown(Word& count) { return count > 0 && count-- > 0; }

    static bool isDueAsRepeat(AtSite& site, Word buffer)
    {
        // One whole hash says nothing without a second: for the same buffer, unless each is a new one.
        if (++site.repeats == 1)
            site.firstBuffer = buffer;
        else if ((buffer == site.firstBuffer || site.repeats > mostBuffersInTurn) && !std::exchange(site.hasPair, true))
            return true;
        return isDue(site.repeats);
    }

    bool mayCrossAgain(AtSite& site)
    {
        const bool isLikely = countDown(site.likely);
        return countDown(site.owed) || (isLikely && hasTime());
    }

    bool hasTime()
    {
        const auto& ration = isGenerous ? generous : scarce;
        const auto time = now();
        m_credit = std::min(ration.mostNanoseconds,
                            m_credit + ration.share * static_cast<double>(time - std::exchange(m_asked, time)));
        // When time is short, the clock's last bits keep the choice from falling into the program's rhythm.
        return m_credit > ration.mostNanoseconds / 4 || (m_credit > 0 && folded(time, 0x9e3779b97f4a7c15) % 2);
    }

    std::mutex m_mutex;
    std::array<AtSite, 509> m_sites;
    std::array<Seen, 4093> m_seen;
    std::uint64_t m_asked = 0;
    double m_credit = 0;
};

} // namespace

Word hashOf(const void* bytes, std::size_t size, Word seed)
{
    const Word own = std::hash<std::string_view>()({static_cast<const char*>(bytes), size});
    return (std::rotl(seed, 23) * 0x9e3779b97f4a7c15 + own) | 1;
}

void addDeviceAddresses(Word first, Word size)
{
    auto& known = ofProcess<DeviceAddresses>();
    const std::lock_guard lock(known.mutex);
    known.firstByEnd[first + size] = first;
    known.any = true;
}

void removeDeviceAddresses(Word first)
{
    auto& known = ofProcess<DeviceAddresses>();
    const std::lock_guard lock(known.mutex);
    if (const auto found = known.firstByEnd.upper_bound(first);
        found != known.firstByEnd.end() && found->second == first)
        known.firstByEnd.erase(found);
}

void hashGenerously()
{
    isGenerous = true;
}

std::array<Word, 2> hashesOf(Crossing crossing, std::uint32_t site, const HostRows& rows, Word buffer)
{
    const Word size = rows.width * rows.count();
    if (!rows.first || !size || isDeviceAddress(rows.first))
        return {};
    if (size <= largestUnsampled) {
        const Word hash = wholeHash(rows);
        return {hash, hash};
    }
    const Word sampled = sampledHash(rows);
    auto& rationing = ofProcess<Rationing>();
    if (!rationing.wantsWhole(crossing, site, sampled, buffer))
        return {sampled, 0};
    const auto start = now();
    const Word whole = wholeHash(rows);
    rationing.charge(now() - start);
    return {sampled, whole};
}

} // namespace clscope::recorder
