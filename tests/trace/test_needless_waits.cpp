// Seeded programs on three queues keep all of their order without the waits that are called needless.
#include "support.h"

#include "model/formatted.h"
#include "trace/flow/data_flow.h"
#include "trace/made_up_trace.h"

#include <bitset>
#include <random>

using namespace clscope;
using namespace clscope::trace;

namespace {

constexpr Index queueCount = 3;
constexpr std::size_t mostCalls = 64;
using Calls = std::bitset<mostCalls>;

std::shared_ptr<Trace> programOf(unsigned seed)
{
    std::mt19937 random(seed);
    const auto below = [&](std::size_t limit) { return static_cast<Index>(random() % limit); };
    MadeUpTrace run;
    const Index queues = 2 + below(queueCount - 1);
    const Index memories = 1 + below(4);
    for (Index memory = 0; memory < memories; ++memory)
        run.buffer(2 * KiB);
    run.on(1, queueCount - 1).trace->queues[0].outOfOrder = seed % 4 == 0;
    run.trace->memories[0].needsNoCommand = seed % 7 == 0;
    const auto half = [&] { return Range{below(memories), true, below(2) * KiB, KiB}; };
    const auto anyCommand = [&] { return run.trace->commands[below(run.trace->commands.size())].call; };
    run.launch(us);
    for (const auto calls = 8 + below(mostCalls - 8); run.trace->calls.size() < calls;) {
        run.queue = below(queues);
        run.thread = seed % 5 == 0 ? below(2) : 0; // they take turns
        const auto earlier = anyCommand();
        const auto [read, written] = std::pair(half(), half());
        switch (below(10)) {
        case 0: run.transfer(Direction(below(2)), read, us, 0, below(3) > 0); break;
        case 1: run.waitFor(below(2) ? earlier : run.trace->commands.back().call); continue;
        case 2:
        case 3:
        case 4: run.finish(); continue;
        case 5: run.launch(us, 1, {.reads = {read}, .unknown = below(20) == 0}); break;
        default: run.launch(us, 1, {{read, written}, {written}});
        }
        if (below(8) == 0)
            run.trace->awaited.emplace_back(run.trace->commands.back().call, earlier);
    }
    return run.trace;
}

/// By call: the commands that are sure to have ended before its command starts, and those when it returns.
struct Order {
    std::vector<Calls> before;
    std::vector<Calls> known;

    /// Out of order, a barrier takes the place of a wait that is dropped, or of a transfer with a wait list.
    Order(const Trace& trace, const Calls& dropped) : before(trace.calls.size()), known(trace.calls.size())
    {
        Calls host;
        std::array<Calls, queueCount> enqueued{};
        std::array<Calls, queueCount> barriers{};
        const auto queueOf = [&](Index call) {
            return static_cast<std::size_t>(trace.commandOf(trace.calls[call]).queue);
        };
        for (const auto& call : trace.calls) {
            const auto index = trace.indexOf(call);
            Calls awaited;
            for (const auto& [waiter, made] : trace.awaitedBy(index))
                awaited |= Calls(before[made]).set(made);
            if (call.hasCommand()) {
                const auto queue = queueOf(index);
                before[index] = host | awaited | (trace.queues[queue].outOfOrder ? barriers : enqueued)[queue];
                enqueued[queue] |= Calls(before[index]).set(index);
                if (dropped[index])
                    barriers[queue] |= awaited;
                else if (isWait(trace, call))
                    host |= Calls(before[index]).set(index);
            } else if (isWait(trace, call)) {
                const auto queue =
                    call.finishedQueue() != none ? call.finishedQueue() : queueOf(trace.awaitedBy(index)[0].second);
                if (dropped[index])
                    barriers[queue] = enqueued[queue];
                else
                    host |= call.finishedQueue() != none ? enqueued[queue] : awaited;
            }
            known[index] = host;
        }
    }
};

bool conflict(const Trace& trace, const Command& one, const Command& other)
{
    const auto spoils = [](const Footprint& writer, const Footprint& user) {
        return writer.unknown || std::ranges::any_of(writer.writes, [&](const Range& range) {
                   const auto overlaps = [&](const Range& used) { return used.overlaps(range); };
                   return std::ranges::any_of(user.reads, overlaps) || std::ranges::any_of(user.writes, overlaps);
               });
    };
    return spoils(footprintOf(trace, one), footprintOf(trace, other)) ||
           spoils(footprintOf(trace, other), footprintOf(trace, one));
}

bool concernsTheHost(const Trace& trace, const Command& command)
{
    const auto footprint = footprintOf(trace, command);
    return command.moves || footprint.unknown || std::ranges::any_of(footprint.reads, [&](const Range& range) {
               return trace.memories[range.memory].needsNoCommand;
           });
}

/// Empty if there is none. A blocking transfer that is dropped goes altogether.
std::string lostOrderIn(const Trace& trace, const Calls& dropped)
{
    const Order was(trace, {});
    const Order now(trace, dropped);
    for (const auto& one : trace.commands) {
        if (dropped[one.call])
            continue;
        for (const auto& later : trace.commands)
            if (!dropped[later.call] && was.before[later.call][one.call] && !now.before[later.call][one.call] &&
                conflict(trace, one, later))
                return formatted("call {} may overtake call {}", later.call, one.call);
        for (Index call = 0; concernsTheHost(trace, one) && call < trace.calls.size(); ++call)
            if (was.known[call][one.call] && !now.known[call][one.call])
                return formatted("call {} no longer delivers call {}", call, one.call);
    }
    return {};
}

} // namespace

class NeedlessWaitsTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void noCommandOvertakesAnotherAndTheHostGetsItsDataAsSoon()
    {
        std::size_t droppedInAll = 0;
        for (unsigned seed = 0; seed < 20'000; ++seed) {
            const auto trace = programOf(seed);
            const auto flow = dataFlowOf(*trace);
            Calls dropped;
            for (const auto& call : trace->calls)
                dropped[trace->indexOf(call)] = isWait(*trace, call) && !flow.isNeededWait[trace->indexOf(call)] &&
                                                (!call.hasCommand() || seed % 3 == 0);
            droppedInAll += dropped.count();
            const auto lost = lostOrderIn(*trace, dropped);
            QVERIFY2(lost.empty(), formatted("With seed {}, {}.", seed, lost).c_str());
        }
        QVERIFY(droppedInAll > 20'000);
    }
};

REGISTER_TEST(NeedlessWaitsTest)
#include "test_needless_waits.moc"
