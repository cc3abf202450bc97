// What to do about each pattern. The codes are a contract.
#include "trace/rules/wording.h"

namespace clscope::trace {

Remedy remedyFor(Pattern pattern)
{
    const auto* piecesFollowEachOther = "only for pieces with no other command on their buffer between them";
    const auto* ignoresItsGroups = "only if the kernel has no barrier, local memory or reqd_work_group_size, and uses "
                                   "no group's size, id or number, nor the global size or a linear id";
    const std::string hostOfLanes =
        "The host then runs two frames ahead. So no result may decide whether to go on, and preparing a frame must "
        "share nothing with using a result, such as a random generator or a place in a file. Host memory that carries "
        "anything from frame to frame, or that a download only partly fills, must stay: copy from or to the lane's. No "
        "thread may refill or free a lane's memory before the lane has finished. Within a frame, keep any wait for a "
        "value that the host uses. After the loop, wait for the last three frames.";
    switch (pattern) {
    case Pattern::FailedCall:
        return {"failed-call", "A call fails",
                "If the program tests for a feature here, or has another way to fall back on, nothing need change. "
                "Otherwise find out why it fails, and have the program say so when it does."};
    case Pattern::RepeatedBuild:
        return {
            "build-time", "The same source is built again",
            "Build once for each context, device, source and set of options, and keep that program. A build must stay "
            "if a header that the source includes has changed, or if it is to reset variables at program scope."};
    case Pattern::SlowBuilds:
        return {"build-time", "Building from source takes much of the run",
                "Trace it again, in case a cache was cold. If this stays, save each program's binary, keyed by source, "
                "included files, options, device and driver version, and load it on later runs. The run that saves "
                "them can take far longer, for some drivers compile further when asked for a binary.",
                "one binary for each source, set of options, device and driver"};
    case Pattern::UnusedBuild:
        return {"unused-build", "Programs are built and never used",
                "Build each program when it is first needed. Asking one of its kernels for a limit is such a need. A "
                "build whose success or log decides anything, as in a test for a feature, must stay, and so must one "
                "that is there for its binary. Release only those that were built. If its kernels are made and never "
                "launched, look for a fallback that gives up on them.",
                "at the end, release only those that were built"};
    case Pattern::PagedTransfers:
        return {"paged-transfers", "Transfers use paged memory",
                "Keep the data in pinned memory: one block, made once, for each of the host's blocks that are in use "
                "at the same time, and as large. Do not refill one before its transfer has ended. It keeps its old "
                "contents, so clear it wherever a new block began with zeros. It cannot be freed or resized: unmap and "
                "release it after its last use. Memory that maps a file, or that another process shares, must be "
                "copied from or to it.",
                "once, at the largest size of the whole block; clear it where a new one was zeroed, and never free it"};
    case Pattern::AdjacentPieces:
        return {"small-transfers", "One block moves in many small transfers",
                "The pieces lie side by side on the device. Lay them out in the same way in one block on the host, and "
                "move that with one command.",
                piecesFollowEachOther};
    case Pattern::Rows:
        return {"small-transfers", "Rows move one at a time",
                "The pieces are equal rows with gaps between them. Move them with one rectangle transfer, which leaves "
                "the gaps as they are. Rows that are evenly spaced on the host too, and in the device's order, need no "
                "block: give their pitch.",
                piecesFollowEachOther};
    case Pattern::ScatteredPieces:
        return {
            "small-transfers", "Scattered pieces move one at a time",
            "Unless one piece decides which comes next, pack them into one buffer and move that with one command. "
            "They do not all lie side by side on the device, so the kernels must use the packed buffer, or a small "
            "kernel must copy between it and their places. Evenly spaced rows among them can also move as rectangles.",
            piecesFollowEachOther};
    case Pattern::UnplacedPieces:
        return {"small-transfers", "Small transfers move one at a time",
                "Unless one piece decides which comes next, move them with one command. They overlap, or the trace "
                "does not show where they lie. If together they fill a block or a rectangle, move that. If they leave "
                "gaps, pack them into one buffer, and let a small kernel copy between it and their places.",
                piecesFollowEachOther};
    case Pattern::ScalarReads:
        return {"small-transfers", "A single value is read back again and again",
                "If the host only passes the value on to a kernel of the same in-order queue, leave it in a buffer "
                "that nothing overwrites first, and move any arithmetic on it into that kernel. If it only logs it, "
                "collect the values on the device and read them once. If the value decides what the host does next, or "
                "has any other use, the read must stay.",
                "only where the host decides nothing by the value; the kernel takes over any arithmetic on it"};
    case Pattern::RepeatedUpload:
        return {"repeated-upload", "The same data is uploaded again",
                "Upload it once, and again only when the bytes that the call sends change, they go to another place, "
                "or another command has written there."};
    case Pattern::RepeatInNewBuffer:
        return {"repeated-upload", "The same data is uploaded to a new buffer",
                "Keep the first buffer and use it again. Upload again only when the data changes, or a command has "
                "written the buffer."};
    case Pattern::RepeatedDownload:
        return {"unused-transfer", "Unchanged data is downloaded again",
                "Leave out a download only where the last one to that address was of the same buffer, offset and size, "
                "and no command has written the buffer since. The trace cannot see whether the host writes to that "
                "memory in between, so the snippet keeps a second copy. The low end of the range allows for that copy.",
                "the read must block, for the copy follows it"};
    case Pattern::MapThatUploads:
        return {"round-trip", "A map for writing sends back unchanged data",
                "Wherever the host writes nothing to the mapping, map with CL_MAP_READ alone. Keep every unmap. A host "
                "that writes the same bytes again looks alike in a trace, and its map must stay as it is.",
                "only where the host writes nothing to the mapping"};
    case Pattern::RoundTrip:
        return {"round-trip", "Data is downloaded, and uploaded again unchanged",
                "Leave an upload out where it sends what was last downloaded from that place, and neither side has "
                "changed it. Download only when the host will use the data, or upload it later. The low end of the "
                "range keeps every download, and the high end none."};
    case Pattern::CopyThroughHost:
        return {
            "round-trip", "Data goes through the host to another place on the device",
            "The upload goes to another buffer or offset than the download came from, so it cannot just be left out. "
            "Put clEnqueueCopyBuffer in its place where it sends what was last downloaded, and neither side has "
            "changed that. Download only when the host will use the data, or upload it later. Swapping two whole "
            "buffers saves the copy too, but only if every kernel that writes either sets all of its elements, and "
            "reads none of them; both must then be CL_MEM_READ_WRITE. A swap leaves the result in only one of them, so "
            "whatever else reads it afterwards, such as a last download, must follow it there, before that one is "
            "written again. The low end of the range keeps every download, and the high end none.",
            "the copy's source is the buffer of the last download"};
    case Pattern::UnreadUpload:
        return {
            "unused-transfer", "Uploaded data is never read",
            "Leave an upload out only where no command can read its data, also on a rare path. The last one before a "
            "command that reads must stay. It can be put off until then only if the host still has those very bytes."};
    case Pattern::UnseenDownload:
        return {"unused-transfer", "Downloaded data is overwritten before any wait",
                "Leave out each download that a later one, to the same address and of the same size, replaces before "
                "the next wait. Keep all others.",
                "only for downloads that a later one replaces before any wait"};
    case Pattern::MapThatDownloads:
        return {"unused-transfer", "A map for writing downloads the old contents",
                "If the host writes every byte that it maps, and reads none, map with CL_MAP_WRITE_INVALIDATE_REGION. "
                "If it writes only a part, map just that part: invalidating would lose the rest.",
                "only if the host writes every byte that it maps, and reads none"};
    case Pattern::WaitAfterLaunch:
        return {"finish-per-launch", "Unnecessary wait after each launch",
                "An in-order queue keeps commands in order by itself. Wait only for a result that the host or another "
                "queue needs, for a kernel's printed lines or its time, before freeing SVM, or before reusing the "
                "memory of a transfer that does not block. A loop that runs until it is stopped must still wait every "
                "few dozen steps."};
    case Pattern::WaitAfterCopy:
        return {
            "finish-per-launch", "Unnecessary wait before each launch",
            "An in-order queue starts the kernel only after the copy or fill has ended. Wait only for a result that "
            "the host or another queue needs, before freeing SVM, or before reusing the memory of a transfer that does "
            "not block."};
    case Pattern::WaitInPlaceOfBarrier:
        return {"finish-per-launch", "Unnecessary wait after each launch",
                "This queue is out of order, so keep the kernels in order by a barrier, and not by waiting for them. "
                "Still wait every few dozen steps, for some drivers slow down badly as barriers pile up."};
    case Pattern::BufferChurn:
        return {"buffer-churn", "Buffers are made and released in a loop",
                "Make them once and reuse them, or take them from a pool. A buffer then starts with its old contents. "
                "Before another queue, or an out-of-order one, reuses a buffer, its last command must have ended.",
                "only for buffers without a host pointer; each now starts with its old contents, so keep whatever "
                "fills it"};
    case Pattern::FilledBufferChurn:
        return {"buffer-churn", "Buffers are made and released in a loop",
                "Make them once. Wherever CL_MEM_COPY_HOST_PTR also fills one, write the same data "
                "in its place. Before another queue, or an out-of-order one, reuses a buffer, its last command "
                "must have ended.",
                "not for CL_MEM_USE_HOST_PTR"};
    case Pattern::KernelChurn:
        return {"kernel-churn", "A kernel object is made again for each launch",
                "Keep each of these kernel objects for the next launch, one for each program and context, and set all "
                "of its arguments again just before each launch. Where several of one name are alive at once, each "
                "with its own arguments, keep that many. Threads must not share one. Release it before its program is "
                "built again.",
                "one for each program and context, and for each that is alive at once; set every argument before each "
                "launch"};
    case Pattern::ShortStepsOrPieces:
    case Pattern::ShortPieces:
        return {"tiny-kernels", "Kernels are shorter than the cost of a launch",
                "If no launch reads or writes what another one writes, they are separate pieces: cover them all with "
                "one range, in work-groups of the same size. If they leave gaps, pass a list of their offsets, and "
                "compute only those. A kernel that uses its global offset or size, a linear id, a dimension that it "
                "does not have yet, or the number or ids of its groups, must be changed to match, and an argument that "
                "differs by launch must become a buffer. If they are steps over one range, loop inside the kernel, but "
                "only if no work-item reads or writes what another one writes. The saving assumes that the work then "
                "takes no longer. It can take longer where each work-item walks through memory in strides.",
                pattern == Pattern::ShortPieces ? "only if no launch reads or writes what another one writes"
                                                : nullptr};
    case Pattern::ShortSteps:
        return {"tiny-kernels", "Kernels are shorter than the cost of a launch",
                "If no work-item reads or writes what another one writes, loop over the steps inside the kernel, and "
                "keep its range. End that loop wherever a scalar changes, or another command comes. Inputs that differ "
                "by step must then lie in one buffer. A display's driver ends a kernel that runs for seconds, so keep "
                "each launch well below that. The saving assumes that the work takes no longer in a loop. It can take "
                "longer where each work-item walks through memory in strides."};
    case Pattern::ShortNeighbours:
        return {
            "tiny-kernels", "Several short kernels run over one range",
            "If no work-item reads or writes what another work-item writes, in any of these kernels, fuse them into "
            "one, in that order. Keep their arithmetic in separate statements: joined, a product and a sum may be "
            "rounded only once."};
    case Pattern::NarrowLaunches:
        return {"tiny-kernels", "A launch is too narrow for the device",
                "Split the work among more work-groups, several for each compute unit: by smaller groups, if the "
                "kernel does not depend on their size, or by sharing a loop among more work-items, if its turns do not "
                "depend on each other.",
                "only if no turn of that loop uses what an earlier one computed; with the kernel rewritten to match"};
    case Pattern::SmallGroups:
        return {"tiny-kernels", "Work-groups are very small",
                "Unless the kernel depends on its groups' size, as through local memory, barriers or "
                "reqd_work_group_size, let the driver choose it, or capture a launch and tune it (option --capture).",
                ignoresItsGroups};
    case Pattern::AwkwardGlobalSize:
        return {"tiny-kernels", "The global size forces tiny work-groups",
                "Round the global size up, keep any global offset, and make the extra work-items return at once. A "
                "kernel must be changed to match if it has barriers, local memory or reqd_work_group_size, or uses the "
                "global size, a linear id, or the size, number or ids of its groups.",
                ignoresItsGroups};
    case Pattern::IdleDevice:
        return {"idle-device", "The device is idle while the host works",
                "Unless the next piece of work needs this one's result, or the program is pacing itself, do the host's "
                "work while the device works. Its steps then come in another order, so they must share nothing else, "
                "such as a random generator or a place in a file. If that result decides whether to go on, prepare "
                "nothing that cannot be undone. Memory whose transfer is still under way needs a second block, which "
                "must start as a copy if the host only changes a part.",
                "only if preparing the next needs neither this one's result, nor anything that using it changes"};
    case Pattern::NoOverlap:
        return {"no-overlap", "Transfers and kernels take turns",
                "If no frame uses what another frame uploaded or computed, on the host or on the device, let frames "
                "take turns on three queues, or lanes. Each needs its own buffers, and pinned host memory for each "
                "transfer. A buffer that they share may change only after all three have finished. " +
                    hostOfLanes,
                "only if no frame uses what another uploaded or computed, and no result decides whether to go on"};
    case Pattern::NoOverlapInOrder:
        return {
            "no-overlap", "Transfers and kernels take turns",
            "A trace cannot rule out that the kernels keep data on the device from frame to frame, so leave them and "
            "their buffers on their queue. Unless the host needs a frame's result for either of the next two, let only "
            "the large transfers take turns on three further queues, or lanes. Each needs a staging buffer and pinned "
            "host memory for each transfer. A buffer that carries nothing to the next frame needs no copy: give the "
            "kernels the staging buffer. An upload that stays must block, or have host memory for each lane. " +
                hostOfLanes,
            "only if the host needs no result for either of the next two frames, nor to decide whether to go on"};
    case Pattern::SingleItems:
        return {
            "small-transfers", "Small items go to the device one at a time",
            "If the items are known beforehand, and none uses what an earlier one computed, on the host or on the "
            "device, send many at once. Make the items' own buffers that large, and have the kernels add the item's "
            "offset to each index into those, also for a sum. What all items share stays as it is. An argument that "
            "differs by item must become a buffer. A later command that uses those buffers gets the last item's part. "
            "A kernel that asks for a linear id, or about the dimension that the items take, must still get today's "
            "answer.",
            "only if no item uses what an earlier one computed, on the host or on the device"};
    case Pattern::SlowKernel:
        return {"slow-kernel", "One kernel takes much of the time",
                "Have a typical launch captured, and explained line by line."};
    case Pattern::HostComputes:
        return {"host-work", "The device waits for the host's own work",
                "Make those functions faster, share them among threads, or move their work into a kernel."};
    case Pattern::HostReads:
        return {"host-work", "The device waits for input or output",
                "Unless the program is waiting for work to arrive, read and write in larger pieces, or on a thread of "
                "their own."};
    case Pattern::PilingBuffers:
        return {"growing-memory", "Buffers pile up",
                "Release each one once its last command has been enqueued, in place of any later release. Each retain "
                "needs a release too. One that other input may still use, such as a checkpoint, must stay.",
                "only for one that nothing can use later, whatever the input; take out any later release of it"};
    case Pattern::PilingEvents:
        return {"growing-memory", "Events pile up",
                "Release each one after its last use: in a wait list, a wait, a query of its status or times, or "
                "clSetUserEventStatus. Take out any later release of it. Each retain needs a release too."};
    }
    return {};
}

std::string adviceIn(Language language, std::string advice)
{
    constexpr std::array<const char*, 3> names[]{
        {"clFinish", "queue.finish()", "queue.finish()"},
        {"clEnqueueCopyBufferRect", "enqueueCopyBufferRect", "cl.enqueue_copy with origins, pitches and a region"},
        {"clEnqueueCopyImage or clEnqueueWriteImage", "enqueueCopyImage or enqueueWriteImage",
         "cl.enqueue_copy with origins and a region, in place of offsets and a count"},
        {"clEnqueueCopyBuffer", "enqueueCopyBuffer", "cl.enqueue_copy"},
        {"CL_MAP_", "CL_MAP_", "cl.map_flags."},
        {"CL_MEM_", "CL_MEM_", "cl.mem_flags."}};
    for (const auto& name : names)
        advice = replaced(advice, name[0], name[static_cast<std::size_t>(language)]);
    return advice;
}

} // namespace clscope::trace
