// A program whose habits, queues, threads, sizes and kernel lengths a seed chooses.
//
//     generated SEED [FIX,FIX,...]...
//
// Each further argument is one timed run, with the fixes that it names as CODE@LINE. With "-", each line of input is.
// A fix does what the finding says, at that line, right or not: some lines only look like a habit, and following such
// advice changes the checksum. Each run prints its seconds, its checksum, and how many of its fixes it knew.
#include "../../../examples/trace/example.h"

#include <algorithm>
#include <iostream>
#include <memory>
#include <mutex>
#include <random>
#include <set>
#include <span>
#include <sstream>
#include <thread>

#include <malloc.h>

namespace {

using Clock = std::chrono::steady_clock;

struct Fixes {
    std::set<std::pair<std::string, int>> wanted;
    std::set<std::pair<std::string, int>> known;
};

/// What one thread does in each frame. A size of 0 leaves that part out.
struct Recipe {
    Recipe(std::mt19937& random, bool onCpu)
    {
        const auto among = [&](int least, int most) { return least + static_cast<int>(random() % (most - least + 1)); };
        const auto chance = [&](int percent) { return among(1, 100) <= percent; };
        const auto words = [&](int least, int most) {
            return std::size_t{256} * among(4, 7) << (among(least, most) - 2);
        };
        const int largest = onCpu ? 11 : 13;
        frameWords = words(8, largest);
        pagedFrame = chance(60);
        copyQueue = chance(35);
        tableWords = chance(55) ? words(8, largest - 1) : 0;
        pagedTable = chance(60);
        newTables = chance(30);
        tableChanges = chance(20);
        launches = among(2, 40);
        items = onCpu ? 1 << 13 : 1 << 18;
        loops = (onCpu ? 4 : 50) << among(0, 6);
        waits = chance(60);
        readsEachStep = waits && chance(20);
        pieces = chance(50) ? among(16, 200) : 0;
        pieceWords = 8 << among(0, 6);
        rows = chance(40);
        readsPieces = chance(50);
        scratchWords = chance(35) ? words(10, largest + 1) : 0;
        stateWords = chance(35) ? words(8, largest) : 0;
        pokesState = chance(25);
        unusedWords = chance(20) ? words(9, largest) : 0;
        tiles = chance(25) ? among(30, 300) : 0;
        resultWords = words(4, largest - 1);
        hostMicroseconds = chance(35) ? among(300, 2500) : 0;
        frames = among(30, 60);
    }

    std::size_t frameWords, tableWords, items, pieceWords, scratchWords, stateWords, unusedWords, resultWords;
    int launches, loops, pieces, tiles, hostMicroseconds, frames;
    bool pagedFrame, copyQueue, pagedTable, newTables, tableChanges, waits, readsEachStep, rows, readsPieces,
        pokesState;
};

/// Made at its first use, as a program would have only the one kind.
class HostData {
public:
    cl_uint* get(cl_context context, cl_command_queue queue, std::size_t words, bool pinned)
    {
        if (m_data)
            return m_data;
        if (pinned) {
            m_queue = queue;
            m_pinned = clCreateBuffer(context, CL_MEM_ALLOC_HOST_PTR, 4 * words, nullptr, nullptr);
            m_data = static_cast<cl_uint*>(clEnqueueMapBuffer(queue, m_pinned, CL_TRUE, CL_MAP_WRITE_INVALIDATE_REGION,
                                                              0, 4 * words, 0, nullptr, nullptr, nullptr));
        } else {
            m_paged.reset(m_data = new cl_uint[words]);
        }
        for (std::size_t i = 0; i < words; ++i)
            m_data[i] = static_cast<cl_uint>(i * words);
        return m_data;
    }

    void release() const
    {
        if (!m_pinned)
            return;
        clEnqueueUnmapMemObject(m_queue, m_pinned, m_data, 0, nullptr, nullptr);
        clFinish(m_queue);
        clReleaseMemObject(m_pinned);
    }

private:
    cl_uint* m_data = nullptr;
    std::unique_ptr<cl_uint[]> m_paged;
    cl_mem m_pinned = nullptr;
    cl_command_queue m_queue = nullptr;
};

/// Frames take turns on three sets of data, so that they can also take turns on three queues.
struct DataSet {
    cl_command_queue ownQueue;
    cl_mem frame, table, work, grid, state, unused, scratch;
    HostData hostFrame, hostTable, hostState, hostUnused, hostResult, hostGrid;
    const cl_uint* result = nullptr;
    int uses = 0;
};

#define FIX(code) isFixed(code, __LINE__)
/// no-overlap names the line of any of a frame's transfers.
#define BLOCKING (FIX("no-overlap"), m_overlaps ? CL_FALSE : CL_TRUE)
#define HOST(data, words, paged)                                                                                       \
    data.get(m_cl.context, m_queue, words, FIX("paged-transfers") || m_overlaps || !(paged))

class Worker {
public:
    Worker(Example& cl, cl_program program, const Recipe& recipe, const Fixes& fixes)
        : fixes(fixes), m_cl(cl), m_is(recipe), m_stir(clCreateKernel(program, "stir", nullptr)),
          m_fold(clCreateKernel(program, "fold", nullptr)), m_tile(clCreateKernel(program, "tile", nullptr)),
          m_copies(clCreateCommandQueue(cl.context, cl.device, 0, nullptr))
    {
        for (auto& set : m_sets) {
            set.ownQueue = clCreateCommandQueue(cl.context, cl.device, 0, nullptr);
            for (const auto& [buffer, words] : {std::pair{&set.frame, m_is.frameWords},
                                                {&set.table, m_is.tableWords},
                                                {&set.work, workWords()},
                                                {&set.grid, 2 * m_is.pieces * m_is.pieceWords},
                                                {&set.state, m_is.stateWords},
                                                {&set.unused, m_is.unusedWords}})
                m_buffers.push_back(*buffer = cl.buffer(std::max<std::size_t>(words, 64)));
            set.scratch = nullptr;
        }
        for (const auto& [code, line] : fixes.wanted)
            m_overlaps |= code == "no-overlap";
        m_queue = m_sets[0].ownQueue;
        Example::bind(m_tile, m_sets[0].work, m_sets[0].work, 1);
        launch(m_tile, 64);
        stir(m_sets[0].work);
        fold(m_sets[0].frame, m_is.frameWords, m_sets[0].work);
        check(clFinish(m_queue));
    }

    ~Worker()
    {
        for (auto& set : m_sets)
            for (const auto* data :
                 {&set.hostFrame, &set.hostTable, &set.hostState, &set.hostUnused, &set.hostResult, &set.hostGrid})
                data->release();
        for (auto& set : m_sets) {
            clReleaseCommandQueue(set.ownQueue);
            if (set.scratch)
                clReleaseMemObject(set.scratch);
        }
        for (auto* buffer : m_buffers)
            clReleaseMemObject(buffer);
        clReleaseCommandQueue(m_copies);
    }

    void run()
    {
        for (int frame = 0; frame < m_is.frames + 3; ++frame) {
            auto& set = m_sets[frame % 3];
            m_queue = m_overlaps ? set.ownQueue : m_sets[0].ownQueue;
            if (m_overlaps)
                check(clFinish(m_queue));
            if (set.result)
                checksum = checksum * 31 + set.result[0] + set.result[m_is.resultWords - 1] +
                           (m_is.pieces && m_is.readsPieces ? gridOf(set).back() : 0);
            if (frame >= m_is.frames)
                continue;
            upload(set, frame);
            compute(set);
            download(set, frame);
            ++set.uses;
        }
    }

    Fixes fixes;
    cl_uint checksum = 0;

private:
    std::size_t workWords() const
    {
        return std::max<std::size_t>({m_is.items, m_is.resultWords, std::size_t{64} * m_is.tiles});
    }

    std::span<cl_uint> gridOf(DataSet& set)
    {
        const std::size_t words = m_is.pieces * m_is.pieceWords;
        return {set.hostGrid.get(m_cl.context, m_queue, words, m_overlaps), words};
    }

    /// Once a frame: where the device has all of its kernels, or else at its end.
    void workOnHost(bool early)
    {
        if (early != m_worksEarly)
            return;
        check(clFlush(m_queue));
        for (const auto end = Clock::now() + std::chrono::microseconds(m_is.hostMicroseconds); Clock::now() < end;) {
        }
    }

    bool isFixed(const char* code, int line)
    {
        for (const auto& fix : fixes.wanted)
            if (fix.second == line && fix.first == code) {
                fixes.known.insert(fix);
                return true;
            }
        return false;
    }

    void launch(cl_kernel kernel, std::size_t items, std::size_t offset = 0)
    {
        check(clEnqueueNDRangeKernel(m_queue, kernel, 1, &offset, &items, nullptr, 0, nullptr, nullptr));
    }

    void stir(cl_mem buffer)
    {
        Example::bind(m_stir, buffer, buffer, m_is.loops);
        launch(m_stir, m_is.items);
    }

    /// Every word of the input shows in the first 64 of the output, over enough frames; its first word, always.
    void fold(cl_mem in, std::size_t words, cl_mem out)
    {
        Example::bind(m_fold, in, out, static_cast<cl_uint>(words));
        launch(m_fold, 64);
    }

    // Each finding must name the line that tests for its fix, so these lines are long.
    // clang-format off
    void upload(DataSet& set, int frame)
    {
        auto* copies = m_is.copyQueue && !m_overlaps ? m_copies : m_queue;
        const auto stamped = [&](cl_uint* data) { return data[0] = frame, data; };
        check(clEnqueueWriteBuffer(copies, set.frame, BLOCKING, 0, 4 * m_is.frameWords, stamped(HOST(set.hostFrame, m_is.frameWords, m_is.pagedFrame)), 0, nullptr, nullptr));
        if (m_is.unusedWords && set.hostUnused.get(m_cl.context, m_queue, m_is.unusedWords, true)) // the fix leaves its memory
            if (!FIX("unused-transfer")) check(clEnqueueWriteBuffer(m_queue, set.unused, BLOCKING, 0, 4 * m_is.unusedWords, stamped(HOST(set.hostUnused, m_is.unusedWords, false)), 0, nullptr, nullptr));
        const auto table = [&](cl_uint* data) { return data[77] += m_is.tableChanges, data; };
        if (m_is.tableWords && m_is.newTables) {
            auto* made = set.uses && (FIX("repeated-upload") || m_keepsTables) ? nullptr : FIX("buffer-churn") ? set.table : clCreateBuffer(m_cl.context, CL_MEM_READ_WRITE, 4 * m_is.tableWords, nullptr, nullptr);
            if (made && made != set.table)
                replace(set.table, made);
        }
        if (m_is.tableWords)
            if (!(m_keepsTables = FIX("repeated-upload")) || !set.uses) check(clEnqueueWriteBuffer(m_queue, set.table, BLOCKING, 0, 4 * m_is.tableWords, table(HOST(set.hostTable, m_is.tableWords, m_is.pagedTable)), 0, nullptr, nullptr));
        const auto poked = [&](cl_uint* data) { return data[33] += m_is.pokesState, data; };
        if (m_is.stateWords)
            if (!(m_keepsState = FIX("round-trip")) || !set.uses) check(clEnqueueWriteBuffer(m_queue, set.state, BLOCKING, 0, 4 * m_is.stateWords, poked(HOST(set.hostState, m_is.stateWords, false)), 0, nullptr, nullptr));
        if (m_is.pieces && !m_is.readsPieces) {
            std::ranges::fill(gridOf(set), frame);
            movePieces(set);
        }
    }

    void movePieces(DataSet& set)
    {
        const std::size_t size = 4 * m_is.pieceWords, pitch = m_is.rows ? 2 * size : size;
        const std::size_t zero[3]{}, region[3]{size, static_cast<std::size_t>(m_is.pieces), 1};
        const cl_bool blocking = !m_overlaps;
        auto* host = gridOf(set).data();
        for (int piece = 0; piece < m_is.pieces; ++piece)
            if (m_is.readsPieces) {
                if (FIX("small-transfers")) break; else check(clEnqueueReadBuffer(m_queue, set.grid, blocking, piece * pitch, size, host + piece * m_is.pieceWords, 0, nullptr, nullptr));
                if (piece + 1 == m_is.pieces) return;
            } else {
                if (FIX("small-transfers")) break; else check(clEnqueueWriteBuffer(m_queue, set.grid, blocking, piece * pitch, size, host + piece * m_is.pieceWords, 0, nullptr, nullptr));
                if (piece + 1 == m_is.pieces) return;
            }
        if (m_is.rows && m_is.readsPieces)
            check(clEnqueueReadBufferRect(m_queue, set.grid, blocking, zero, zero, region, pitch, 0, size, 0, host, 0, nullptr, nullptr));
        else if (m_is.rows)
            check(clEnqueueWriteBufferRect(m_queue, set.grid, blocking, zero, zero, region, pitch, 0, size, 0, host, 0, nullptr, nullptr));
        else if (m_is.readsPieces)
            check(clEnqueueReadBuffer(m_queue, set.grid, blocking, 0, size * m_is.pieces, host, 0, nullptr, nullptr));
        else
            check(clEnqueueWriteBuffer(m_queue, set.grid, blocking, 0, size * m_is.pieces, host, 0, nullptr, nullptr));
    }

    void compute(DataSet& set)
    {
        fold(set.frame, m_is.frameWords, set.work);
        if (m_is.tableWords)
            fold(set.table, m_is.tableWords, set.work);
        if (m_is.pieces)
            m_is.readsPieces ? fold(set.frame, m_is.frameWords, set.grid) : fold(set.grid, m_is.pieces * m_is.pieceWords, set.work);
        if (m_is.stateWords) {
            fold(set.work, 64, set.state);
            fold(set.state, m_is.stateWords, set.work);
        }
        for (int step = 0; step < m_is.launches; ++step) {
            stir(set.work);
            if (m_is.readsEachStep)
                check(clEnqueueReadBuffer(m_queue, set.work, CL_FALSE, 0, 4, &m_value, 0, nullptr, nullptr));
            if (step + 1 == m_is.launches && !m_is.tiles && !m_is.scratchWords)
                workOnHost(true);
            if (m_is.waits && (!m_overlaps || m_is.readsEachStep))
                if (!FIX("finish-per-launch")) check(clFinish(m_queue));
            m_stepSum += m_value;
        }
        Example::bind(m_tile, set.work, set.work, 1);
        for (std::size_t size = 64, at = 0; at < 64U * m_is.tiles; at += size)
            check(clEnqueueNDRangeKernel(m_queue, m_tile, 1, &at, &(size = FIX("tiny-kernels") ? 64 * m_is.tiles : 64), nullptr, 0, nullptr, nullptr));
        if (!m_is.scratchWords)
            return m_is.tiles ? workOnHost(true) : void();
        auto*& kept = (m_overlaps ? set : m_sets[0]).scratch;
        auto* scratch = kept ? kept : FIX("buffer-churn") ? kept = newScratch() : clCreateBuffer(m_cl.context, CL_MEM_READ_WRITE, 4 * m_is.scratchWords, nullptr, nullptr);
        check(clEnqueueCopyBuffer(m_queue, set.work, scratch, 0, 0, 256, 0, nullptr, nullptr));
        fold(scratch, 64, set.work);
        workOnHost(true);
        if (!kept)
            check(clReleaseMemObject(scratch));
    }

    void download(DataSet& set, int frame)
    {
        if (m_is.pieces && m_is.readsPieces)
            movePieces(set);
        if (m_is.stateWords && !m_keepsState)
            check(clEnqueueReadBuffer(m_queue, set.state, BLOCKING, 0, 4 * m_is.stateWords, HOST(set.hostState, m_is.stateWords, false), 0, nullptr, nullptr));
        check(clEnqueueReadBuffer(m_queue, set.work, BLOCKING, 0, 4 * m_is.resultWords, const_cast<cl_uint*>(set.result = HOST(set.hostResult, m_is.resultWords, m_is.pagedFrame)), 0, nullptr, nullptr));
        workOnHost(false);
        check(clFlush(m_queue));
        for (const auto& fix : fixes.wanted)
            m_worksEarly |= fix.first == "idle-device" && isFixed("idle-device", fix.second);
        if (frame + 1 == m_is.frames)
            checksum += m_stepSum;
    }
    // clang-format on

    cl_mem newScratch() const
    {
        return clCreateBuffer(m_cl.context, CL_MEM_READ_WRITE, 4 * m_is.scratchWords, nullptr, nullptr);
    }

    void replace(cl_mem& buffer, cl_mem made)
    {
        check(clReleaseMemObject(buffer));
        for (auto*& known : m_buffers)
            known = known == buffer ? made : known;
        buffer = made;
    }

    Example& m_cl;
    const Recipe& m_is;
    cl_kernel m_stir, m_fold, m_tile;
    cl_command_queue m_copies;
    cl_command_queue m_queue = nullptr;
    DataSet m_sets[3];
    std::vector<cl_mem> m_buffers;
    bool m_overlaps = false;
    bool m_keepsTables = false;
    bool m_keepsState = false;
    bool m_worksEarly = false;
    cl_uint m_value = 0;
    cl_uint m_stepSum = 0;
};

Fixes fixesIn(const std::string& argument)
{
    Fixes fixes;
    std::istringstream list(argument);
    for (std::string fix; std::getline(list, fix, ',');)
        if (const auto at = fix.find('@'); at != std::string::npos)
            fixes.wanted.emplace(fix.substr(0, at), std::stoi(fix.substr(at + 1)));
    return fixes;
}

} // namespace

int main(int argc, char** argv)
{
    ::mallopt(M_MMAP_THRESHOLD, 128 << 10); // or later runs would be spared the fresh pages that the first pays for
    Example cl(0, argv);
    const auto tile = std::string(stirSource).replace(stirSource.find("stir"), 4, "tile");
    auto* program = cl.build(stirSource + tile + R"(
        kernel void fold(global const uint* in, global uint* out, uint words)
        {
            const uint i = get_global_id(0);
            out[i] = out[i] * 3 + in[0] + in[i % words] + in[77 % words] + in[33] + in[words - 1 - i % words];
        })");
    auto* spare = cl.buffer(1);
    Example::bind(cl.kernel, spare, spare, 1);
    const std::size_t one = 1; // so that the example's own program is no unused build
    check(clEnqueueNDRangeKernel(cl.queue, cl.kernel, 1, nullptr, &one, nullptr, 0, nullptr, nullptr));
    check(clFinish(cl.queue));
    std::mt19937 random(std::stoul(argv[1]));
    const Recipe recipe(random, cl.onCpu);
    const std::size_t threads = random() % 4 == 0 ? 2 : 1;
    const bool takeTurns = random() % 2;
    const auto timeWith = [&](const std::string& names) {
        const auto fixes = fixesIn(names);
        std::vector<std::unique_ptr<Worker>> workers;
        while (workers.size() < threads)
            workers.push_back(std::make_unique<Worker>(cl, program, recipe, fixes));
        const auto start = Clock::now();
        std::vector<std::thread> running;
        for (auto& worker : workers) {
            running.emplace_back(&Worker::run, worker.get());
            if (takeTurns)
                running.back().join();
        }
        for (auto& thread : running)
            if (thread.joinable())
                thread.join();
        std::printf("%.6f %08x %zu\n", std::chrono::duration<double>(Clock::now() - start).count(),
                    workers.front()->checksum * 3 + workers.back()->checksum, workers.front()->fixes.known.size());
        std::fflush(stdout);
    };
    if (argc == 3 && argv[2] == std::string("-"))
        for (std::string line; std::getline(std::cin, line);)
            timeWith(line);
    else
        for (int run = 2; run < std::max(argc, 3); ++run)
            timeWith(run < argc ? argv[run] : "");
}
