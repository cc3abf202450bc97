#include "trace/recorder/uploads.h"

#include "trace/recorder/thread.h"

#include <map>
#include <mutex>

namespace clscope::recorder {
namespace {

constexpr Word sampleCount = 16;
constexpr Word sampleSize = 32;

constexpr Word largestWholeHash = Word{64} << 20;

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

Word sampledHash(const char* bytes, Word size)
{
    if (size <= sampleCount * sampleSize)
        return hashOf(bytes, size);
    Word hash = size;
    for (Word i = 0; i < sampleCount; ++i)
        hash = hashOf(bytes + (size - sampleSize) * i / (sampleCount - 1), sampleSize, hash);
    return hash;
}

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

std::array<Word, 2> UploadHashes::of(Word buffer, Word offset, Word host, Word size)
{
    if (!host || isDeviceAddress(host))
        return {};
    const auto* bytes = reinterpret_cast<const char*>(host);
    const Word sampled = sampledHash(bytes, size);
    if (size <= sampleCount * sampleSize)
        return {sampled, sampled};
    const Word key = buffer + offset;
    auto& last = m_last[key % m_last.size()];
    if (last.key != key)
        last = {key};
    const bool confirm = last.sampled == sampled && std::has_single_bit(++last.repeats) && size <= largestWholeHash;
    last.sampled = sampled;
    return {sampled, confirm ? hashOf(bytes, size) : 0};
}

} // namespace clscope::recorder
