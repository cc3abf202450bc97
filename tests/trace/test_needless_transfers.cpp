// Seeded programs see the same data without the transfers that are called needless.
#include "support.h"

#include "model/formatted.h"
#include "trace/flow/data_flow.h"
#include "trace/made_up_trace.h"

#include <random>

using namespace clscope;
using namespace clscope::trace;

namespace {

/// A word stands for what a KiB holds.
using Data = std::array<Word, 2>;

Word mixed(Word one, Word other)
{
    return std::rotl(one * 0x9e3779b97f4a7c15, 29) + other + 1;
}

Word hashOf(std::span<const Word> words)
{
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(words.data()), words.size_bytes()});
}

/// Runs a seed's program, over three buffers and three blocks of the host. Commands run as late as they may.
class Interpreter {
public:
    /// `leftOut` is by call, from an earlier run of the same seed.
    Interpreter(unsigned seed, std::map<Index, Needless> leftOut) : m_random(seed), m_leftOut(std::move(leftOut))
    {
        for (Index memory = 0; memory < m_device.size(); ++memory)
            run.buffer(2 * KiB), m_device[memory] = {100 + memory, 200 + memory};
        for (auto steps = 5 + below(40); steps > 0; --steps)
            step();
        run.finish(), drain();
    }

    MadeUpTrace run;
    std::vector<Data> seen; ///< by the host, after each wait

private:
    Index below(std::size_t limit) { return static_cast<Index>(m_random() % limit); }
    std::span<Word> bytesOf(const Range& range)
    {
        return std::span(m_device[range.memory]).subspan(range.offset / KiB, range.size / KiB);
    }

    Range anyRange()
    {
        const auto memory = below(m_device.size());
        return below(2) ? run.whole(memory) : Range{memory, true, below(2) * KiB, KiB};
    }

    void step()
    {
        const auto block = below(m_host.size());
        switch (below(9)) {
        case 0: run.finish(), drain(); break;
        case 1:
            if (const Word value = below(2); !m_inUse[block])
                m_host[block] = {value, value}, m_changedAt[block] = static_cast<Index>(run.trace->calls.size());
            break;
        case 2: launch(); break;
        case 8: copy(); break;
        case 3:
        case 4: transfer(Direction::Download, block); break;
        default: transfer(Direction::Upload, block);
        }
    }

    void launch()
    {
        const auto read = anyRange();
        const auto written = anyRange();
        run.launch(us, 1, {{read, written}, {written}});
        m_queue.emplace_back([=, this] {
            for (auto& word : bytesOf(written))
                word = mixed(word, mixed(bytesOf(read).front(), bytesOf(read).back()));
        });
    }

    /// Of a rectangle's copy, the trace shows only the buffers.
    void copy()
    {
        const Range from{below(m_device.size()), true, below(2) * KiB, KiB};
        const Range to{below(m_device.size()), true, below(2) * KiB, KiB};
        run.enqueue({WorkKind::Transfer, Direction::Copy, Route::Device, Function::clEnqueueCopyBuffer}, us);
        run.trace->commands.back().moves = true;
        run.trace->commands.back().data = static_cast<Index>(run.trace->moves.size());
        run.trace->moves.push_back(below(2) ? Move{from, to}
                                            : Move{{from.memory, false, 0, 2 * KiB}, {to.memory, false, 0, 2 * KiB}});
        m_queue.emplace_back([=, this] { bytesOf(to).front() = bytesOf(from).front(); });
    }

    void transfer(Direction direction, Index block)
    {
        const auto range = anyRange();
        const bool blocks = below(2);
        const auto host = std::span(m_host[block]).first(range.size / KiB);
        const auto call = run.transfer(direction, range, us, 0, blocks);
        const auto needless = m_leftOut.find(call);
        m_inUse[block] = true;
        if (needless == m_leftOut.end()) {
            m_queue.emplace_back([=, this] {
                std::ranges::copy(direction == Direction::Upload ? host : bytesOf(range),
                                  (direction == Direction::Upload ? bytesOf(range) : host).begin());
                m_kept[call] = m_host[block];
            });
        } else if (needless->second.why == Needless::Why::AlreadyOnHost) {
            m_queue.emplace_back([=, this, origin = needless->second.origin, changedAt = m_changedAt[block]] {
                std::copy_n((m_kept[call] = m_kept[origin]).begin(), changedAt > origin ? host.size() : 0,
                            host.begin());
            });
        } else if (const auto origin = needless->second.origin; origin != none) { // the data is on the device
            const auto move = run.trace->moves[run.trace->commandOf(run.trace->calls[origin]).data];
            const auto source = move.source.memory != none ? move.source : move.target;
            if (source != range)
                m_queue.emplace_back([=, this] { std::ranges::copy(bytesOf(source), bytesOf(range).begin()); });
        }
        if (blocks)
            drain();
        const Word hash = blocks || direction == Direction::Upload ? hashOf(host) : 0;
        run.trace->moves.back().host = (block + 1) * MiB;
        run.trace->moves.back().hashes = {hash, hash};
    }

    void drain()
    {
        for (const auto& command : std::exchange(m_queue, {}))
            command();
        m_inUse = {};
        seen.insert(seen.end(), m_host.begin(), m_host.end());
    }

    std::mt19937 m_random;
    std::map<Index, Needless> m_leftOut;
    std::array<Data, 3> m_device{};
    std::array<Data, 3> m_host{};
    std::array<bool, 3> m_inUse{};
    std::array<Index, 3> m_changedAt{}; ///< by the host itself, before this call
    std::map<Index, Data> m_kept;       ///< the host's second copies, by call
    std::vector<std::function<void()>> m_queue;
};

} // namespace

class NeedlessTransfersTest : public QObject {
    Q_OBJECT

private Q_SLOTS:
    void theHostSeesTheSameWithoutAnyOfThem()
    {
        std::map<Needless::Why, int> found;
        for (unsigned seed = 0; seed < 20'000; ++seed) {
            const Interpreter original(seed, {});
            std::map<Index, Needless> all;
            for (const auto& one : dataFlowOf(*original.run.trace).needless) {
                ++found[one.why];
                all.emplace(one.call, one);
                QVERIFY2(Interpreter(seed, {{one.call, one}}).seen == original.seen,
                         formatted("With seed {}, call {} is needed.", seed, one.call).c_str());
            }
            QVERIFY2(Interpreter(seed, all).seen == original.seen,
                     formatted("With seed {}, they cannot all go.", seed).c_str());
        }
        QCOMPARE(found.size(), 6U);
    }
};

REGISTER_TEST(NeedlessTransfersTest)
#include "test_needless_transfers.moc"
