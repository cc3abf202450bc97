#include "kernel/counts/traffic.h"

#include "kernel/setup/grid.h"
#include "model/formatted.h"

#include <cmath>

namespace clscope::explain {
namespace {

/// A buffer that is read this many times less than another holds coefficients or the like.
constexpr double negligible = 64;

bool hasGuessedInteger(const KernelSetup& setup, const KernelSignature& kernel, bool isGuessed)
{
    return std::ranges::any_of(kernel.arguments, [&](const KernelArgument& one) {
        return isInteger(one) && givenFor(setup.arguments, kernel, one).has_value() != isGuessed;
    });
}

std::optional<Doubt> repeatedWork(const std::vector<BufferTraffic>& traffic, const Counts& counts)
{
    const auto groups = static_cast<double>(counts.groups);
    const auto output = std::ranges::max(traffic, {}, &BufferTraffic::storedByGroups);
    const auto input = std::ranges::max(traffic, {}, &BufferTraffic::read);
    // A flag or a count that many groups set is no output.
    if (findBy(counts.buffers, &BufferUse::name, output.name)->isStoredAlike &&
        negligible * output.storedByGroups > input.read)
        return Doubt{Doubt::Kind::RepeatedWork,
                     formatted("writes the same part of {} in each of its {} work-groups", output.name, counts.groups)};
    if (output.storedByGroups > 1.5 * output.written && negligible * output.storedByGroups > input.read)
        return Doubt{Doubt::Kind::RepeatedWork, formatted("writes each part of {} about {:.0f} times", output.name,
                                                          output.storedByGroups / output.written)};
    if (groups >= 4 && 2 * input.readByGroups > groups * input.read && 2 * input.read > input.size &&
        output.storedByGroups < groups * counts.groupItems() / 8)
        return Doubt{Doubt::Kind::RepeatedWork,
                     formatted("reads all of {} in each of its {} work-groups", input.name, counts.groups)};
    return {};
}

} // namespace

std::vector<BufferTraffic> trafficOf(const Counts& counts)
{
    return mapped(counts.buffers, [&](const BufferUse& use) {
        BufferTraffic one{use.name, static_cast<double>(use.size)};
        double atomic = 0;
        for (const auto& access : counts.accesses)
            if (access.buffer == use.name && access.space != Space::Local && access.space != Space::Private)
                (access.kind == AccessKind::Load    ? one.readByGroups
                 : access.kind == AccessKind::Store ? one.storedByGroups
                                                    : atomic) += access.newBytes;
        one.read = std::min(one.readByGroups + atomic, static_cast<double>(use.span));
        one.written = std::min(one.storedByGroups + atomic, static_cast<double>(use.span));
        return one;
    });
}

double bytesMoved(const Counts& counts)
{
    const auto traffic = trafficOf(counts);
    double most = 0;
    for (const auto& one : traffic)
        most = std::max({most, one.read, one.written});
    double bytes = 0;
    for (const auto& one : traffic)
        bytes += one.written + (negligible * one.read > most || one.written > 0 ? one.read : 0);
    return std::round(bytes);
}

bool hasGuessedCount(const KernelSetup& setup, const KernelSignature& kernel, const KernelArgument& argument)
{
    const auto given =
        argument.kind == ArgumentKind::Buffer ? givenFor(setup.arguments, kernel, argument).value_or("") : "null";
    const auto setting = parseBufferSetting(given);
    return setting.count.empty() && setting.filling < Filling::File;
}

bool hasGuesses(const KernelSetup& setup, const KernelSignature& kernel)
{
    return !hasFixedSize(setup) && setup.expected.empty() &&
           std::ranges::any_of(kernel.arguments, [&](const KernelArgument& one) {
               return hasGuessedCount(setup, kernel, one) ||
                      (one.kind == ArgumentKind::Image && !givenFor(setup.arguments, kernel, one));
           });
}

std::optional<Doubt> doubtAbout(const KernelSetup& unfitted, const KernelSignature& kernel, const Counts& counts)
{
    if (const auto* error = findBy(counts.errors, &KernelError::code, "out-of-bounds"))
        return Doubt{Doubt::Kind::OutOfBounds, "goes out of bounds. " + error->text.substr(0, error->text.rfind('.'))};
    const bool guessesNumbers = hasGuessedInteger(unfitted, kernel, true);
    if (!counts.problem.empty() || !hasGuesses(unfitted, kernel) ||
        (!guessesNumbers && unfitted.global != defaultGlobal(unfitted, kernel)))
        return {};
    const auto traffic = trafficOf(counts);
    if (auto doubt = traffic.empty() ? std::nullopt : repeatedWork(traffic, counts))
        return doubt;
    double covered = 0;
    for (const auto& one : traffic)
        covered = std::max(covered, std::max(one.read, one.written) / one.size);
    // Numbers that the user gave may well make a problem that is smaller than its buffers.
    if (covered < 0.7 && !hasGuessedInteger(unfitted, kernel, false))
        return Doubt{Doubt::Kind::Untouched,
                     formatted("touches at most {:.2g}% of any buffer, and leaves the rest unwritten", 100 * covered)};
    if (covered >= 0.7 && counts.busyShare < 0.3)
        return Doubt{Doubt::Kind::IdleItems,
                     formatted("has work for only {:.2g}% of its work-items", 100 * counts.busyShare)};
    return {};
}

std::string adoptFit(KernelSetup& setup, const Counts& fit)
{
    auto options = mapped(fit.fittedArguments, [](const std::string& one) { return "--arg " + shellQuoted(one); });
    for (const auto& fitted : fit.fittedArguments)
        std::erase_if(setup.arguments, [&](const std::string& one) {
            return trimmed(split(one, '=').front()) == split(fitted, '=').front();
        });
    append(setup.arguments, fit.fittedArguments);
    if (!fit.fittedGlobal.empty())
        options.push_back("--global " + shellQuoted(setup.global = fit.fittedGlobal));
    return options.empty() ? ""
                           : formatted("With the first guesses the kernel {}. So it ran with {}.", join(fit.notes),
                                       join(options, " "));
}

} // namespace clscope::explain
