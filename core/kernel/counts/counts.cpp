#include "kernel/counts/counts.h"

#include "model/json_fields.h"

#include <numeric>

template <>
struct clscope::json::Names<clscope::explain::Space> {
    static constexpr std::array all{"global", "constant", "local", "private", "image"};
};

template <>
struct clscope::json::Names<clscope::explain::AccessKind> {
    static constexpr std::array all{"load", "store", "atomic"};
};

namespace clscope::explain {

#define MEMBER(name) io(#name, value.name);
#define MEMBERS(Type, ...)                                                                                             \
    void fields(auto& io, Type& value)                                                                                 \
    {                                                                                                                  \
        NLOHMANN_JSON_EXPAND(NLOHMANN_JSON_PASTE(MEMBER, __VA_ARGS__))                                                 \
    }

// clang-format off
MEMBERS(Architecture, vendor, isCpu, isTried, lanes, sector, line, banks, items, groups, registers, localMemory,
        firstCache, dependentSlots, macros)
MEMBERS(Simulation, setup, kernel, size, group, architecture, configuration, effort, fitsGuesses, allowsHalos)
MEMBERS(Access, line, buffer, space, kind, requests, leastRequests, lanes, bytes, sectors, leastSectors, lines,
        leastLines, passes, leastPasses, newBytes, newSectors, newBursts, irregularLines, repeats, jumps, crowding,
        width, pattern)
MEMBERS(Arithmetic, line, operation, function, hasPlainForm, instructions, leastInstructions, lanes, elements,
        flops)
MEMBERS(BufferUse, name, size, span, first, reach, isStoredAlike)
MEMBERS(Chain, arithmetic, nearLoads, farLoads)
MEMBERS(KernelError, code, line, text, otherLine)
MEMBERS(Counts, problem, problemLine, notes, size, global, group, groups, simulatedGroups, loopsWereCut,
        storesDoubles, kernelLine, localBytes, privateBytes, accesses, arithmetic, buffers, chain, errors,
        busyShare, fittedArguments, fittedGlobal)
// clang-format on

namespace {

template <class Value>
Value decoded(std::string_view text)
{
    Value value;
    json::read(json::In::parse(text, nullptr, false), value);
    return value;
}

} // namespace

double Counts::groupItems() const
{
    return std::accumulate(group.begin(), group.end(), 1.0, std::multiplies());
}

std::string encode(const Simulation& simulation)
{
    return json::dump(json::write(simulation));
}

std::string encode(const Counts& counts)
{
    return json::dump(json::write(counts));
}

Simulation decodeSimulation(std::string_view text)
{
    return decoded<Simulation>(text);
}

Counts decodeCounts(std::string_view text)
{
    return decoded<Counts>(text);
}

const char* nameOf(Space space)
{
    return json::Names<Space>::all[static_cast<std::size_t>(space)];
}

const char* nameOf(AccessKind kind)
{
    return json::Names<AccessKind>::all[static_cast<std::size_t>(kind)];
}

} // namespace clscope::explain
