#include "system/host.h"

#include "model/formatted.h"
#include "system/files.h"

#include <charconv>
#include <filesystem>
#include <fstream>

#include <sched.h>
#include <sys/utsname.h>

namespace clscope {
namespace {

namespace fs = std::filesystem;

/// What follows the key in a file of "key: value" or "key value" lines.
std::string entry(const fs::path& path, std::string_view key)
{
    std::ifstream in(path);
    for (std::string line; std::getline(in, line);)
        if (line.starts_with(key))
            return line.substr(std::min(line.size(), line.find_first_not_of(" \t:=", key.size())));
    return {};
}

std::optional<std::uint64_t> leadingNumber(std::string_view text)
{
    std::uint64_t number = 0;
    if (std::from_chars(text.data(), text.data() + text.size(), number).ec != std::errc{})
        return {};
    return number;
}

/// This process's cgroup folders for a controller, with their ancestors, whose limits also apply.
std::vector<fs::path> cgroups(const std::string& controller)
{
    std::vector<fs::path> folders;
    std::ifstream in("/proc/self/cgroup");
    for (std::string line; std::getline(in, line);) {
        const auto parts = split(line, ':');
        if (parts.size() < 3 || !(parts[1].empty() || contains(split(parts[1], ','), controller)))
            continue;
        folders.push_back(fs::path("/sys/fs/cgroup") / (parts[1].empty() ? "" : controller));
        for (const auto& step : fs::path(parts[2]).relative_path())
            folders.push_back(folders.back() / step);
    }
    return folders;
}

} // namespace

Host describeHost()
{
    utsname names{};
    ::uname(&names);
    return {.name = names.nodename,
            .system = formatted("{}, {} {} {}", replaced(entry("/etc/os-release", "PRETTY_NAME"), "\"", ""),
                                names.sysname, names.release, names.machine),
            .processor = entry("/proc/cpuinfo", "model name"),
            .cores = usableCores(),
            .affinity = entry("/proc/self/status", "Cpus_allowed_list"),
            .memory = leadingNumber(entry("/proc/meminfo", "MemTotal")).value_or(0) * KiB,
            .load = loadAverage()};
}

unsigned usableCores()
{
    cpu_set_t set;
    std::uint64_t cores = ::sched_getaffinity(0, sizeof set, &set) == 0 ? CPU_COUNT(&set) : CPU_SETSIZE;
    for (const auto& folder : cgroups("cpu")) {
        auto limit = words(firstLine(folder / "cpu.max"));
        if (limit.size() != 2)
            limit = {firstLine(folder / "cpu.cfs_quota_us"), firstLine(folder / "cpu.cfs_period_us")};
        if (const auto quota = leadingNumber(limit[0]), period = leadingNumber(limit[1]); quota && period > 0U)
            cores = std::min(cores, divideUp(*quota, *period));
    }
    return static_cast<unsigned>(std::max<std::uint64_t>(cores, 1));
}

Bytes availableMemory()
{
    Bytes available = leadingNumber(entry("/proc/meminfo", "MemAvailable")).value_or(0) * KiB;
    for (const auto& folder : cgroups("memory"))
        for (const auto& [limitFile, usageFile, cacheKey] :
             {std::tuple{"memory.max", "memory.current", "inactive_file"},
              std::tuple{"memory.limit_in_bytes", "memory.usage_in_bytes", "total_inactive_file"}})
            if (const auto limit = leadingNumber(firstLine(folder / limitFile))) {
                const Bytes used = leadingNumber(firstLine(folder / usageFile)).value_or(0);
                const Bytes cache = leadingNumber(entry(folder / "memory.stat", cacheKey)).value_or(0);
                available = std::min(available, *limit - std::min(*limit, used - std::min(used, cache)));
            }
    return available;
}

Bytes residentMemory()
{
    return leadingNumber(entry("/proc/self/status", "VmRSS")).value_or(0) * KiB;
}

std::optional<double> loadAverage()
{
    double load = 0;
    return ::getloadavg(&load, 1) == 1 ? std::optional(load) : std::nullopt;
}

} // namespace clscope
