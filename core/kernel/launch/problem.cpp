#include "kernel/launch/problem.h"

#include "kernel/launch/growth.h"
#include "kernel/launch/sizing.h"
#include "kernel/setup/expression.h"
#include "kernel/setup/grid.h"
#include "kernel/setup/source_text.h"
#include "measure/own_program.h"
#include "model/formatted.h"

#include <cmath>
#include <filesystem>
#include <utility>

namespace clscope {
namespace {

/// Each holds a copy of the outputs. Further outputs are taken to agree with none.
constexpr std::size_t mostWitnesses = 4;

/// Sides that the user has given may ask for more work-items than a buffer of this size has elements.
void requireRoom(const KernelSetup& setup, const KernelSignature& signature, const Numbers& problem, Bytes size)
{
    const auto isOfN = [&](const KernelArgument& one) {
        return !isMemory(one) || !givenFor(setup.arguments, signature, one);
    };
    const Bytes stated = statedSize(setup, signature);
    if (size >= stated || hasFixedSize(setup) || setup.global != defaultGlobal(setup, signature) ||
        !std::ranges::all_of(signature.arguments, isOfN))
        return;
    double items = 1;
    for (const auto& side : split(setup.global, ','))
        items *= evaluate(side, problem);
    if (items > problem.at("n"))
        throw Skipped(formatted("the sides that are given make {} work-items, and a buffer has {} elements. Try a size "
                                "of {} (option --sizes)",
                                items, problem.at("n"), formatBytesExactly(stated)));
}

/// Picking the least or the greatest rounds nothing. And any tolerance would hide a fault there, for the greatest of
/// a few of our random numbers is very nearly that of all.
bool picksExtremes(const std::vector<OwnBuffer*>& buffers)
{
    return std::ranges::all_of(buffers, [&](const OwnBuffer* output) {
        return output->expected().changed == 0 ||
               std::ranges::any_of(buffers, [&](const OwnBuffer* input) { return output->holdsExtremesOf(*input); });
    });
}

/// The set-up of the kernel that the reference names. Its global size is its own, unless that is given too.
KernelSetup referenceSetup(KernelSetup setup, const KernelSignature& reference)
{
    const auto colon = setup.reference.find(':');
    setup.global = colon == std::string::npos ? "" : setup.reference.substr(colon + 1);
    setup.kernel = reference.name;
    setup.workGroups = "auto";
    setup.reference = setup.offset = setup.operations = setup.traffic = {};
    setup.conditions.clear();
    std::erase_if(setup.arguments, [&](const std::string& given) {
        return !findBy(reference.arguments, &KernelArgument::name, trimmed(given.substr(0, given.find('='))));
    });
    return completed(setup, reference);
}

/// Another kernel gets the buffers of the same names, or else of the same places.
OwnBuffers buffersFor(const KernelSignature& other, const KernelSignature& own, const OwnBuffers& buffers)
{
    const auto namesIn = [](const KernelSignature& kernel) {
        Strings names;
        for (const auto& argument : kernel.arguments)
            if (isMemory(argument))
                names.push_back(argument.name);
        return names;
    };
    const auto theirs = namesIn(other);
    const auto ours = namesIn(own);
    if (std::ranges::all_of(theirs, [&](const std::string& name) { return buffers.contains(name); }))
        return buffers;
    if (theirs.size() != ours.size())
        throw Skipped(formatted("the reference {} has other buffers than {}: {}", other.name, own.name, join(theirs)));
    OwnBuffers matched;
    for (std::size_t i = 0; i < ours.size(); ++i)
        matched[theirs[i]] = buffers.at(ours[i]);
    return matched;
}

} // namespace

OwnProblem& OwnProblem::at(DeviceBench& bench, const std::shared_ptr<const KernelSetup>& setup, Bytes size)
{
    using Kept = std::map<Bytes, std::shared_ptr<OwnProblem>>;
    auto& kept = bench.remember("problems of " + setup->kernel, [] { return Kept(); });
    // A search adds configurations as it goes, which leaves the problem what it was.
    std::erase_if(kept, [&](const auto& entry) {
        auto known = *entry.second->m_setup;
        if (!known.chosen.empty() && std::ranges::mismatch(known.chosen, setup->chosen).in1 == known.chosen.end())
            known.chosen = setup->chosen;
        return known != *setup;
    });
    if (kept.contains(size)) {
        auto& problem = *kept.at(size);
        if (std::exchange(problem.m_setup, setup)->chosen != setup->chosen)
            problem.m_configurations = configurationsOf(*setup);
        return problem;
    }
    const auto& problem = *bench.keep<std::shared_ptr<OwnProblem>>(std::make_shared<OwnProblem>(bench, setup, size));
    kept[size] = problem;
    Bytes held = 0;
    for (const auto& [x, one] : kept)
        for (const auto* buffer : one->m_buffers)
            held += buffer->size();
    // With their copies they take several times as much, and other experiments need room too.
    if (held > std::min(bench.deviceMemory() / 16, 2 * GiB))
        kept.erase(size);
    return *problem;
}

OwnProblem::OwnProblem(DeviceBench& bench, std::shared_ptr<const KernelSetup> setup, Bytes size)
    : m_bench(bench), m_setup(std::move(setup)), m_configurations(configurationsOf(*m_setup)),
      m_signature(chosenKernel(*m_setup, kernelsOf(bench, *m_setup))), m_bytes(size),
      m_size(sizeOfProblem(*m_setup, m_signature, size)), m_hasMany(clscope::hasManyConfigurations(*m_setup))
{
    requireRoom(*m_setup, m_signature, m_size, size);
    const auto mentions = [&](const char* word) {
        return m_setup->isBinary || kernelText(m_setup->source, m_setup->kernel).mentions(word);
    };
    for (const auto& argument : m_signature.arguments) {
        const auto setting = isMemory(argument) ? memorySettingOf(*m_setup, m_signature, argument) : BufferSetting();
        if (!isMemory(argument))
            continue;
        auto& buffer = m_byName[argument.name];
        for (const auto& other : m_signature.arguments)
            if (setting.filling == Filling::Same && givenFor({setting.file + "="}, m_signature, other))
                buffer = m_byName.at(other.name);
        if (setting.filling == Filling::Same || setting.filling == Filling::Null)
            continue;
        auto declared = argument;
        declared.readOnly &= !sharesMemory(*m_setup);
        buffer = std::make_shared<OwnBuffer>(bench, declared, setting,
                                             valuesForCount(setting.count, m_size, m_configurations));
        if (mentions("get_group_id"))
            buffer->allowPartialResults(std::ranges::any_of(std::array{"min", "max", "fmin", "fmax"}, mentions));
        m_buffers.push_back(buffer.get());
    }
}

OwnLaunch OwnProblem::launchOf(const Configuration& configuration) const
{
    return launchFor(m_bench, *m_setup, configuration, m_size, m_byName);
}

void OwnProblem::restore() const
{
    std::ranges::for_each(m_buffers, &OwnBuffer::restore);
    m_bench.queue().finish();
}

double OwnProblem::run(const OwnLaunch& launch) const
{
    m_bench.tick();
    const auto start = Clock::now();
    m_bench.queue().launch(*launch.kernel, launch.range);
    m_bench.queue().finish();
    return secondsSince(start);
}

double OwnProblem::tryOut(const KernelSetup& setup, const Configuration& configuration, const OwnBuffers& buffers)
{
    const auto launch = launchFor(m_bench, setup, configuration, m_size, buffers);
    expectGroupsOf(launch);
    // PoCL compiles a kernel again for small launches, which for many configurations takes longer than measuring.
    const bool shareGrowth = m_grown && hasManyConfigurations() && m_bench.sharesHostMemory();
    // A program's own launch has run before, and on a CPU no watchdog minds what another configuration takes.
    const bool isOwn = setup.isCaptured() && setup.defines.empty() && !configuration.offered;
    const bool isSafe = setup.isCaptured() && setup.longestLaunch == 0 && (isOwn || isCpu(m_bench));
    if (!isSafe && !shareGrowth)
        growTowards(m_bench, setup, configuration, m_bytes, buffers, m_ownSeconds);
    m_grown = true;
    double seconds = INFINITY;
    for (const bool zeros : {true, false}) {
        for (auto* buffer : m_buffers)
            buffer->armGuards(zeros);
        restore();
        seconds = std::min(seconds, run(launch));
        std::ranges::for_each(m_buffers, &OwnBuffer::checkGuards);
    }
    m_ownSeconds = isOwn ? seconds : m_ownSeconds;
    return seconds;
}

void OwnProblem::tryOutFirst(const KernelSetup& setup, const Configuration& configuration, const OwnBuffers& buffers)
{
    tryOut(setup, configuration, buffers);
    const auto isRandom = [](const OwnBuffer* buffer) { return buffer->filling() == Filling::Random; };
    if (m_drawsWidely || std::ranges::any_of(m_buffers, &OwnBuffer::adoptOutput) ||
        std::ranges::none_of(m_buffers, isRandom))
        return;
    m_drawsWidely = true;
    for (auto* buffer : m_buffers)
        if (isRandom(buffer))
            buffer->widen();
    tryOut(setup, configuration, buffers);
}

void OwnProblem::expectGroupsOf(const OwnLaunch& launch) const
{
    // With a group for each row, or the like, each result has its one right value.
    std::uint64_t groups = !m_setup->isCaptured() && !globalDependsOnSize(*m_setup, launch.values);
    for (std::size_t i = 0; i < launch.range.dimensions; ++i)
        groups *= launch.range.local[i] ? launch.range.global[i] / launch.range.local[i] : 0;
    for (auto* buffer : m_buffers)
        buffer->expectGroups(groups);
}

Notes OwnProblem::notes(const Witness& witness) const
{
    if (std::ranges::none_of(witness.outputs, &OwnBuffer::Output::changed))
        return {{note::unchecked, "Like the program's own launch, it leaves no output that can be checked. So a "
                                  "configuration that skips its work would pass."}};
    Strings sentences;
    if (m_drawsWidely)
        sentences.emplace_back(
            "Floats from 0.5 to 1 left every buffer as it was, so they were drawn from -512 to 512.");
    for (const auto* buffer : m_buffers)
        if (buffer->wasComparedInTotal())
            sentences.push_back(formatted("{} seems to hold a result for each work-group, so it was compared by its "
                                          "total or its extremes, which is a weaker check.",
                                          buffer->argument().name));
    return sentences.empty() ? Notes() : Notes{{note::assumed, join(sentences, " ")}};
}

Witness OwnProblem::witnessOfBuffers(const std::string& title) const
{
    Witness witness{title, mapped(m_buffers, &OwnBuffer::expected), m_setup->tolerance};
    const auto written = mapped(witness.outputs, &OwnBuffer::Output::changed);
    const Bytes results = written.empty() ? 0 : std::ranges::max(written);
    if (results == 0 && m_setup->isCaptured())
        return witness;
    if (results == 0)
        throw Mismatch(m_setup->expected.empty()
                           ? "the kernel changes no buffer, so nothing shows that it ran"
                           : "what is expected was there before the launch, so nothing would show that it ran");
    // Rounding errors add up as a random walk. Few results of much input are sums of that many terms.
    const auto terms =
        static_cast<double>(std::ranges::max(mapped(m_buffers, &OwnBuffer::size))) / static_cast<double>(results);
    if (witness.tolerance == defaultTolerance)
        witness.tolerance =
            terms > 4 && picksExtremes(m_buffers) ? 0 : std::max(defaultTolerance, 1e-6 * std::sqrt(terms));
    return witness;
}

Witness OwnProblem::statedWitness()
{
    const auto& setup = *m_setup;
    if (!setup.expected.empty()) {
        for (const auto& argument : m_signature.arguments)
            if (const auto file = givenFor(setup.expected, m_signature, argument); file && m_byName.at(argument.name))
                m_byName.at(argument.name)->adoptFile(*file);
        return witnessOfBuffers(setup.isCaptured() ? "the program's own launch" : "the expected output");
    }
    const auto configuration = referenceConfigurationOf(setup);
    if (setup.isSteady && setup.reference.empty()) {
        tryOut(configuration);
        for (auto* buffer : m_buffers) {
            restore();
            buffer->clearWhatIsRewritten([&] { run(launchOf(configuration)); }, setup.tolerance);
        }
        return witnessOfBuffers("the program's own launch");
    }
    const auto* other = findBy(kernelsOf(m_bench, setup), &KernelSignature::name, referenceKernelOf(setup));
    const auto its = other ? referenceSetup(setup, *other) : setup;
    if (other)
        tryOutFirst(its, {.options = configuration.options, .macros = configuration.macros},
                    buffersFor(*other, m_signature, m_byName));
    else
        tryOutFirst(setup, configuration, m_byName);
    std::ranges::for_each(m_buffers, &OwnBuffer::adoptOutput);
    return witnessOfBuffers(other ? formatted("the reference, {}:{},", other->name, its.global)
                                  : "the reference, \"" + configuration.info.title + "\",");
}

void OwnProblem::expect(const Witness& witness) const
{
    for (std::size_t i = 0; i < m_buffers.size(); ++i)
        m_buffers[i]->expect(witness.outputs[i]);
}

void OwnProblem::check(const Witness& witness, bool whole) const
{
    for (const auto* buffer : m_buffers) {
        if (whole)
            buffer->checkGuards();
        buffer->checkOutput(whole, witness.tolerance, witness.title);
    }
}

void OwnProblem::dump(const Configuration& configuration, bool first)
{
    if (m_setup->dumpTo.empty() || (!first && ++m_dumps > mostWitnesses))
        return;
    std::error_code ignored; // saving says what is wrong
    std::filesystem::create_directories(m_setup->dumpTo, ignored);
    for (const auto* buffer : m_buffers) {
        const auto stem = m_setup->dumpTo + "/" + buffer->argument().name;
        if (first && (buffer->filling() == Filling::Random || buffer->isImage()) && !buffer->argument().writeOnly)
            buffer->dump(stem + ".input", true);
        if (!buffer->argument().readOnly)
            buffer->dump(first ? stem : stem + "." + replaced(configuration.info.name, "/", "_"), false);
    }
}

std::shared_ptr<Witness> OwnProblem::witnessFor(const Configuration& configuration)
{
    const bool stated = !m_setup->expected.empty() || !m_setup->reference.empty() || m_setup->isSteady;
    if (stated && m_witnesses.empty())
        m_witnesses.push_back(std::make_shared<Witness>(statedWitness()));
    if (m_witnesses.empty())
        tryOutFirst(*m_setup, configuration, m_byName);
    else
        tryOut(configuration);

    std::shared_ptr<Witness> found;
    for (auto witness = m_witnesses.begin(); witness != m_witnesses.end() && !found; ++witness)
        try {
            expect(**witness);
            check(**witness, true);
            found = *witness;
        } catch (const Mismatch&) {
            if (stated) {
                dump(configuration, false);
                throw;
            }
        }
    if (found && found->hash)
        return found;

    dump(configuration, m_judged.empty());
    std::ranges::for_each(m_buffers, &OwnBuffer::adoptOutput); // to the last bit, for its hash
    if (!found) {
        found = std::make_shared<Witness>(witnessOfBuffers("\"" + configuration.info.title + "\""));
        found->group = static_cast<std::size_t>(
            findBy(
                m_configurations, [](const Configuration& one) { return one.info.name; }, configuration.info.name) -
            m_configurations.data());
    }
    found->hash = hashOfAdopted();
    if (!stated && m_witnesses.size() < mostWitnesses)
        m_witnesses.push_back(found);
    return found;
}

std::uint32_t OwnProblem::hashOfAdopted() const
{
    std::uint32_t hash = 0;
    for (const auto* buffer : m_buffers)
        if (buffer->expected().changed > 0)
            hash =
                patternWord(hash, std::hash<std::string_view>()(
                                      {reinterpret_cast<const char*>(buffer->expected().bytes.get()), buffer->size()}));
    return hash;
}

std::uint32_t OwnProblem::hashAfterTrying(const Configuration& configuration)
{
    tryOut(configuration);
    std::ranges::for_each(m_buffers, &OwnBuffer::adoptOutput);
    return hashOfAdopted();
}

const Witness& OwnProblem::judge(const Configuration& configuration, const Strings& earlier)
{
    const auto judged = [&](const Configuration& one) {
        auto witness = m_judged.contains(one.info.name) ? m_judged.at(one.info.name) : witnessFor(one);
        if (contains(m_witnesses, witness))
            m_judged[one.info.name] = witness;
        return witness;
    };
    // They were seen before the engine was restarted, or before this problem had to make room.
    for (const auto& one : m_configurations)
        if (contains(earlier, one.info.name) && m_witnesses.size() < mostWitnesses)
            judged(one);
    const auto& witness = **m_bench.keep<std::shared_ptr<Witness>>(judged(configuration));
    for (auto* buffer : m_buffers)
        buffer->armGuards(false); // another configuration may have written to them
    expect(witness);
    expectGroupsOf(launchOf(configuration));
    return witness;
}

} // namespace clscope
