#include "trace/flow/contents.h"

#include "trace/flow/parts.h"

namespace clscope::trace {

Contents::Contents(const Trace& trace, const WaitAudit& waits)
    : m_trace(trace), m_waits(waits), m_states(trace.memories.size()), m_arrivals(trace, waits)
{
}

void Contents::take(const Call& call)
{
    const auto index = m_trace.indexOf(call);
    const auto action = call.info().action;
    if (call.hasCommand())
        return takeCommand(call);
    // Through any event, the host may learn that a download has arrived.
    if (action == Action::EventInfo || action == Action::EventCallback || action == Action::WaitForEvents)
        m_arrivals.mayLook(action == Action::EventCallback ? none : index);
    m_openEvents +=
        (action == Action::CreateEvent) - (static_cast<Function>(call.function) == Function::clSetUserEventStatus);
    if (static_cast<Function>(call.function) == Function::clEnqueueWaitForEvents) // whose list is not followed
        m_heldUntil = none;
    if (call.memory() == none)
        return;
    const auto& memory = m_trace.memories[call.memory()];
    if (copiedFromHostBy(m_trace, call)) {
        const auto device =
            memory.firstUse == none ? none : m_trace.deviceIndexOf(m_trace.commandOf(m_trace.calls[memory.firstUse]));
        upload({index, {call.memory(), true, 0, memory.bytes}, memory.hashes, device, memory.host, memory.bytes}, true);
    }
    for (auto gone = call.memory(); gone != none && m_trace.memories[gone].released == index;
         gone = m_trace.memories[gone].parent)
        discard(gone);
}

void Contents::takeCommand(const Call& call)
{
    const auto index = m_trace.indexOf(call);
    const auto& command = m_trace.commandOf(call);
    const auto& work = m_trace.workOf(command);
    const auto footprint = footprintOf(m_trace, command);
    const auto action = call.info().action;
    // Behind an event that the program has yet to set, a command may run at any later time, and find other data.
    const bool isHeld = isHeldBack(index);
    if (isHeld && !footprint.unknown && action == Action::Marker)
        return m_arrivals.mayLook(index);
    if (footprint.unknown || isHeld) {
        m_unknown.push_back(index);
        if (isHeld && !work.blocking && work.crossesTheLink())
            m_unsettled.push_back(index);
        m_arrivals.mayLook(index);
        return work.blocking ? void() : m_arrivals.expect(call, 0, everywhere);
    }
    const bool isShared = m_waits.sharesWithHost(command);
    if (m_waits.followsOtherQueues(call) || isShared ||
        (!m_trace.awaitedBy(index).empty() &&
         m_trace.queues[static_cast<std::size_t>(command.queue)].outOfOrder)) // so may a command
        m_arrivals.mayLook(index);
    for (const auto& range : footprint.reads)
        if (action != Action::Map || work.kind == WorkKind::Transfer)
            read(range, index);
    if (command.moves && work.crossesTheLink() && action != Action::CopyAddresses) {
        const auto& move = m_trace.moves[command.data];
        const auto writesTo = [&](const Range& range) {
            return range.memory == none ? 0 : m_states[range.memory].writes;
        };
        const bool isUpload = work.direction == Direction::Upload;
        const auto extent = move.source.exact && move.target.exact && !work.image ? work.bytes : everywhere;
        if (const auto origin =
                action == Action::Write ? m_arrivals.downloadReturnedBy(command, writesTo(move.target)) : none;
            origin != none) {
            m_arrivals.isUnsettled(move.host, extent);
            m_unsettled.push_back(index);
            return m_suspects.found.push_back(
                {{Needless::Why::CameFromThere, true, index, move.target.memory, origin}});
        }
        const bool isSettled =
            !isUpload || work.blocking ||
            !m_arrivals.isUnsettled(hostAddressOf(m_trace, move), action == Action::Unmap ? work.bytes : extent);
        if (!isSettled)
            m_unsettled.push_back(index);
        const Crossing crossing{index,
                                isUpload ? move.target : move.source,
                                isSettled ? move.hashes : Hashes(),
                                m_trace.deviceIndexOf(command),
                                hostAddressOf(m_trace, move),
                                work.bytes};
        if (crossing.range.memory != none)
            isUpload ? upload(crossing, action == Action::Write) : download(crossing);
        if (!isUpload && !work.blocking)
            m_arrivals.expect(call, move.host, extent, writesTo(move.source));
        return;
    }
    for (const auto& range : footprint.writes)
        write(range, index, command.moves);
    if (!work.blocking && (action == Action::CopyAddresses || (!footprint.writes.empty() && isShared) ||
                           (!command.moves && m_trace.bindings[command.data].reachesHost)))
        m_arrivals.expect(call, 0, everywhere);
}

bool Contents::isHeldBack(Index call)
{
    if (m_openEvents <= 0)
        return false;
    const auto awaited = m_trace.awaitedBy(call);
    for (const auto& [waiter, made] : awaited)
        if (made == none || !m_trace.calls[made].hasCommand() || awaited.size() >= mostWaits) {
            const auto set = m_trace.userEvents.find(made);
            m_heldUntil = std::max(m_heldUntil, made == none || set == m_trace.userEvents.end() ? none : set->second);
        }
    return call < m_heldUntil;
}

bool Contents::isCurrent(Index memory, const Version& version) const
{
    return version.overwritten == none && version.call >= m_states[memory].allOverwritten &&
           (m_unknown.empty() || version.call > m_unknown.back());
}

Contents::Version* Contents::versionAt(const Range& range, const Hashes& hashes)
{
    auto& versions = m_states[range.memory].versions;
    const auto found = versions.find(range.offset);
    return hashes.sampled && found != versions.end() && found->second.hashes.sampled == hashes.sampled &&
                   found->second.size == range.size
               ? &found->second
               : nullptr;
}

bool Contents::confirm(const Crossing& upload, Version& version, Needless::Why why, Index source)
{
    const bool compared = upload.hashes.whole && version.hashes.whole;
    if (compared) {
        auto& site = m_suspects.comparisons[m_trace.calls[upload.call].site];
        const bool differs = upload.hashes.whole != version.hashes.whole;
        site.misled |= differs;
        (differs ? site.different : site.equal) += version.lastWasWhole;
        if (differs) {
            m_suspects.edited.emplace(Index{m_trace.calls[upload.call].site}, upload.hashes.sampled);
            return false;
        }
    }
    m_suspects.found.push_back({{why, compared, upload.call, upload.range.memory, version.call},
                                compared && version.lastWasWhole,
                                source,
                                upload.hashes.sampled});
    return true;
}

bool Contents::passesOnANewResult(const Crossing& upload)
{
    const auto last = m_byHash.find(upload.hashes.sampled);
    if (last == m_byHash.end() || last->second.host != upload.host || last->second.range.memory == upload.range.memory)
        return false;
    const auto source = last->second.range.memory;
    const auto* result = versionAt(last->second.range, upload.hashes);
    const auto* held = versionAt(upload.range, upload.hashes);
    return result && held && result->downloaded && isCurrent(source, *result) &&
           m_states[source].lastWrite > held->call;
}

void Contents::upload(const Crossing& given, bool mayBeLeftOut)
{
    using enum Needless::Why;
    auto upload = given;
    const auto& range = upload.range;
    const auto& memory = m_trace.memories[range.memory];
    const Index site = m_trace.calls[upload.call].site;
    const bool isFollowed = !memory.needsNoCommand && !memory.byAddress && !m_waits.isMapped(range.memory);
    upload.hashes = isFollowed ? upload.hashes : Hashes();

    const bool isNewResult = passesOnANewResult(upload);
    auto* held = isNewResult ? nullptr : versionAt(range, upload.hashes);
    const Word data = upload.hashes.sampled;
    const bool sendsAgain =
        data && std::exchange(m_states[range.memory].lastSent[{range.offset, site}], data) == data && !isNewResult;
    if (held ? !isCurrent(range.memory, *held) : sendsAgain) {
        m_suspects.restoring.emplace(site, range.memory);
    } else if (held) {
        // What is reset for each step comes back unchanged only for as long as nothing sets it.
        if (held->downloaded && sendsAgain && (upload.bytes <= fewBytes || held->host != upload.host))
            m_suspects.restoring.emplace(site, range.memory);
        if (confirm(upload, *held, held->downloaded ? CameFromThere : AlreadyThere, none)) {
            *held = {range.size,
                     {upload.hashes.sampled, upload.hashes.whole ? upload.hashes.whole : held->hashes.whole},
                     upload.hashes.whole != 0,
                     false,
                     upload.call,
                     upload.host,
                     held->isPlain};
            return;
        }
    }
    Word inherited = 0;
    if (const auto other = m_byHash.find(upload.hashes.sampled);
        other != m_byHash.end() && !other->second.range.overlaps(range) && other->second.device == upload.device &&
        m_trace.memories[other->second.range.memory].context == memory.context) {
        const auto source = other->second.range.memory;
        auto* version = versionAt(other->second.range, upload.hashes);
        const bool isNew = m_states[range.memory].writes == 0 && range.offset == 0 && other->second.range.offset == 0;
        if (version && isNew && !isCurrent(source, *version) && m_trace.calls[version->call].site == site)
            m_suspects.copied.emplace(site, data);
        if (version && isCurrent(source, *version) && (version->downloaded || isNew) &&
            confirm(upload, *version, version->downloaded ? CameFromThere : InAnotherBuffer, source))
            inherited = version->hashes.whole;
    }
    write(range, upload.call, true);
    hold(upload, false);
    if (auto* version = versionAt(range, upload.hashes); version && !version->hashes.whole)
        version->hashes.whole = inherited;
    if (mayBeLeftOut && isFollowed && range.exact)
        m_states[range.memory].unread[range.offset] = {range.size, upload.call};
}

void Contents::download(const Crossing& download)
{
    const auto& memory = m_trace.memories[download.range.memory];
    auto& state = m_states[download.range.memory];
    if (const auto known = state.versions.find(download.range.offset);
        known != state.versions.end() && known->second.size == download.range.size && known->second.isPlain &&
        isPlain(download.range) && isCurrent(download.range.memory, known->second))
        state.changesUnseen |= known->second.hashes.differFrom(download.hashes);
    if (m_trace.calls[download.call].info().action == Action::Read)
        compareWithLastFetched(download);
    const auto* held = versionAt(download.range, download.hashes);
    bool isALook = false; // at a part of what is known
    overlapping(state.versions, download.range, [&](Bytes offset, const Version& version) {
        const bool liesWithin = version.isPlain && version.size > download.range.size &&
                                offset <= download.range.offset &&
                                download.range.offset + download.range.size <= offset + version.size;
        isALook |= (liesWithin || (!download.range.exact && !held)) && isCurrent(download.range.memory, version);
        return false;
    });
    // What was uploaded and only looked at since is no result of the device's.
    if (!memory.needsNoCommand && !memory.byAddress && !isALook &&
        !(held && !held->downloaded && isCurrent(download.range.memory, *held)))
        hold(download, true);
}

void Contents::compareWithLastFetched(const Crossing& download)
{
    const auto& [call, range, hashes, device, host, bytes] = download;
    const auto& source = m_trace.memories[range.memory];
    const auto writes = m_states[range.memory].writes;
    const auto last = m_fetched.find(host);
    const bool repeats = last != m_fetched.end() && last->second.range == range && last->second.writes == writes &&
                         last->second.hashes.sampled == hashes.sampled && isCurrent(range.memory, last->second) &&
                         m_trace.calls[last->second.call].site == m_trace.calls[call].site &&
                         confirm(download, last->second, Needless::Why::AlreadyOnHost, none);
    const Word whole = hashes.whole || !repeats ? hashes.whole : last->second.hashes.whole;
    // Pixels that were hashed, and leave no gaps, fill no more than their image. Other rows may lie anywhere.
    const bool isPacked = isPlain(range) || (source.image && hashes.sampled &&
                                             !m_trace.moves[m_trace.commandOf(m_trace.calls[call]).data].leavesGaps);
    overlapping(m_fetched, {.offset = host, .size = isPacked ? range.size : everywhere - host},
                [](Word, const Fetched&) { return true; });
    if (isPacked && hashes.sampled && bytes > fewBytes && !source.needsNoCommand && !source.byAddress &&
        !m_waits.isMapped(range.memory))
        m_fetched[host] = {
            {range.size, {hashes.sampled, whole}, hashes.whole != 0, true, call, host, isPlain(range)}, range, writes};
}

void Contents::hold(const Crossing& crossing, bool downloaded)
{
    if (!crossing.hashes.sampled)
        return;
    auto& versions = m_states[crossing.range.memory].versions;
    overlapping(versions, crossing.range, [&](Bytes, const Version& old) {
        if (const auto known = m_byHash.find(old.hashes.sampled);
            known != m_byHash.end() && known->second.range.memory == crossing.range.memory)
            m_byHash.erase(known);
        return true;
    });
    versions[crossing.range.offset] = {crossing.range.size, crossing.hashes, crossing.hashes.whole != 0, downloaded,
                                       crossing.call,       crossing.host,   isPlain(crossing.range)};
    if (crossing.bytes > fewBytes)
        m_byHash.insert_or_assign(crossing.hashes.sampled, crossing);
}

void Contents::read(const Range& range, Index call)
{
    m_states[range.memory].lastRead = call;
    if (auto& unread = m_states[range.memory].unread; !unread.empty())
        overlapping(unread, range, [&](Bytes, const Unread& one) { return lose(range.memory, one, false), true; });
}

void Contents::write(const Range& range, Index call, bool surely)
{
    auto& state = m_states[range.memory];
    ++state.writes;
    state.lastWrite = call;
    if (range.offset == 0 && range.size >= m_trace.memories[range.memory].bytes)
        state.allOverwritten = call;
    else
        overlapping(state.versions, range, [&](Bytes, Version& version) { return version.overwritten = call, false; });
    cutOut(state.unread, range, [&](Bytes offset, Unread& unread) {
        unread.isPart |= offset < range.offset || offset + unread.size > range.offset + range.size;
        lose(range.memory, unread, surely && range.exact);
    });
}

void Contents::discard(Index memory)
{
    m_states[memory].lastSent.clear();
    for (const auto& [offset, unread] : std::exchange(m_states[memory].unread, {}))
        lose(memory, unread, true);
}

void Contents::lose(Index memory, const Unread& unread, bool surely)
{
    if (surely && (m_unknown.empty() || unread.call > m_unknown.back()))
        m_suspects.found.push_back({{Needless::Why::NeverRead, true, unread.call, memory}});
    else if (unread.isPart)
        m_suspects.partlyRead.insert(unread.call);
}

bool Contents::isNeverWritten(Index memory) const
{
    const auto unknown = std::ranges::upper_bound(m_unknown, m_trace.memories[memory].created);
    return m_states[memory].writes == 1 && (unknown == m_unknown.end() || *unknown > m_trace.memories[memory].released);
}

std::vector<Needless> Contents::finish()
{
    std::vector<Fate> fates;
    for (Index memory = 0; memory < m_states.size(); ++memory) {
        const auto& state = m_states[memory];
        // What is missing from a trace may have read the rest.
        for (const auto& [offset, unread] : state.unread)
            lose(memory, unread, m_trace.status == TraceStatus::Complete);
        fates.push_back({state.lastRead, state.changesUnseen, isNeverWritten(memory)});
    }
    m_suspects.neverSeen = std::move(m_arrivals.neverSeen);
    return needlessAmong(std::move(m_suspects), m_trace, fates);
}

} // namespace clscope::trace
