// A kernel object that is made anew for each launch.
#include "trace/rules/rule.h"

namespace clscope::trace {

namespace {

/// The time between making a kernel and setting its first argument, in which a binding such as PyOpenCL wraps it.
double secondsOfWrapping(std::span<const Call> from)
{
    constexpr Time shortest = 2000; // less may be the tracing itself
    constexpr std::size_t mostCalls = 64;
    const auto& made = from.front();
    for (const auto& call : from.subspan(1, std::min(mostCalls, from.size() - 1))) {
        const auto action = call.info().action;
        using enum Action;
        if (call.thread != made.thread ||
            contains(std::array{Other, Query, CountedQuery, ReleaseOwner, ProgramInfo}, action))
            continue;
        const bool isItsOwn = action == Action::SetArgument && call.kernel() == made.kernel();
        return isItsOwn && call.start - made.end > shortest ? inSeconds(call.start - made.end) : 0;
    }
    return 0;
}

struct Made {
    Instances all;
    std::set<Index> names;
    Instances wrapped;

    /// A binding wraps every one. A pause now and then is something else.
    double wrapping() const { return 2 * wrapped.count > all.count ? wrapped.seconds : 0; }
};

/// The recorder's work around a call slows it too, by once or twice as much again as reading the clock.
Amount savingOf(const Facts& facts, const Made& made)
{
    const double clocks = 2 * inSeconds(facts.trace.clockCost) * static_cast<double>(made.all.count);
    return Amount{made.all.seconds + made.wrapping(), made.all.seconds} - Amount{clocks, 0, 2 * clocks};
}

} // namespace

Findings kernelChurn(Facts& facts)
{
    std::map<Index, Made> places;
    std::vector<Made*> makers(facts.trace.kernelNames.size()); ///< where each name was made last
    std::vector<bool> released(makers.size());
    for (const auto& call : facts.calls()) {
        const auto action = call.info().action;
        if (call.kernel() == none || (action != Action::CreateKernel && action != Action::ReleaseKernel))
            continue;
        // These calls are so short that timing them is part of their length.
        const double seconds = inSeconds(std::max<Time>(0, call.span().length() - facts.trace.clockCost));
        auto*& maker = makers[call.kernel()];
        if (action == Action::ReleaseKernel) {
            released[call.kernel()] = true;
            if (maker)
                maker->all.seconds += seconds;
        } else if (released[call.kernel()]) { // several at once, as for threads, are no churn
            maker = &places[call.site];
            maker->all.add(facts.indexOf(call), seconds);
            if (const double wrapping = secondsOfWrapping(std::span(facts.trace.calls).subspan(facts.indexOf(call)));
                wrapping > 0)
                maker->wrapped.add(none, wrapping);
            maker->names.insert(call.kernel());
        }
    }
    Findings findings;
    for (const auto& [site, made] : places)
        if (made.all.count >= 16)
            findings.push_back(made.all.finding(
                formatted("{} are made at {} for {} that had been made and released before, at {} each.",
                          many(made.all.count, "kernel object"), facts.where(made.all.call),
                          made.names.size() == 1 ? facts.trace.kernelNames[*made.names.begin()] + ", a kernel"
                                                 : many(made.names.size(), "kernel"),
                          formatSeconds((made.all.seconds + made.wrapping()) / static_cast<double>(made.all.count))),
                savingOf(facts, made),
                "Make each kernel once, and only set its arguments again. In PyOpenCL, every `program.name` makes a "
                "new one.",
                "cl_kernel kernel = clCreateKernel(program, name, &error); /* once */\n"
                "for (int step = 0; step < steps; ++step) {\n"
                "    clSetKernelArg(kernel, 0, sizeof step, &step);\n"
                "    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, NULL, 0, NULL, NULL);\n}"));
    return findings;
}

} // namespace clscope::trace
