// The words for what was seen beside a habit.
#include "trace/rules/wording.h"

namespace clscope::trace {

CaveatWords wordsFor(Caveat caveat)
{
    switch (caveat) {
    case Caveat::DestructorCallbacks: return {"", "do each destructor callback's work after the buffer's last command"};
    case Caveat::EarlyReuse: return {"", "reuse one only after its last command has ended"};
    case Caveat::SharedLine:
        return {"Leave the line's other calls as they are, and hand none of them what is kept.",
                "only for the buffers that repeat; any others that pass the line stay as they are"};
    case Caveat::KernelsOfThreads:
        return {"Several threads make them, and each needs its own.", "with variables for each thread"};
    case Caveat::SharedByThreads:
        return {"Several threads make these calls, so guard whatever the fix keeps with a lock. Each may have its own "
                "only if no other uses or releases its buffers.",
                "under a lock; or for each thread, if no other uses or releases its buffers"};
    case Caveat::OrderedByEvents:
        return {"Events order some of these commands with other work. Keep that order: a barrier with the same wait "
                "list and event can stand in for a command that goes."};
    case Caveat::ChainedEvents: return {"", "each call that stays keeps the wait list and the event that it has now"};
    case Caveat::MergedEvents:
        return {"Events order some of these commands with other work. The merged command must wait for all the other "
                "work that any of them waits for, and whatever waits for one of them must wait for it. Merge none "
                "across other work that lies between two of them in that order.",
                "give it the other work in all of their wait lists, and use its event in place of each of theirs"};
    case Caveat::LostCallbacks:
        return {"Some of these commands run a callback when they end. Its work must still be done.",
                "run the callbacks of commands that go from the one that replaces them, and await none before it"};
    case Caveat::AwaitedCallbacks:
        return {"These commands have callbacks. Where the host counts on one's having run, the wait must stay.",
                "not where the host counts on a callback's having run"};
    case Caveat::UserEvents:
        return {"The program has user events. While one holds a queue back, a call that blocks there never returns.",
                "do not block while a user event holds the queue back"};
    case Caveat::InCallbacks:
        return {
            "The program has event callbacks, and a call in one must not block. There, keep the host's memory until "
            "the transfer has ended, and go on from its event.",
            "in an event's callback, nothing may block or wait"};
    case Caveat::UnevenBuffers:
        return {"", "make each at the largest size that its pool serves; move only the bytes in use, and ask none for "
                    "its size"};
    case Caveat::UnmapForAWrite: return {"", "the map, the filling and the unmap together stand for this write"};
    case Caveat::MayBeSteered:
        return {
            "Here, a small upload is all that is new between a download and the next launch. If the host works that "
            "out from the download, as in an iterative solver, this fix changes the results and must not be made.",
            "not if the small upload is worked out from the last download"};
    case Caveat::CompiledApart:
        return {"These are compiled for linking. Keep the compiled program, one for each set of headers too, and link "
                "it as now."};
    case Caveat::Linked:
        return {"Where programs are linked, save the binary of the result, keyed by all of its parts.",
                "of a linked program, save the result, and load that in place of compiling and linking"};
    case Caveat::PartlyInPlace:
        return {"Some of the line's uploads do go back to where the data came from. Those need no copy."};
    case Caveat::NewContexts:
        return {"Each of these builds is in a new context, where no earlier program can run. Keep the first context "
                "and its queues too, as the saving assumes, or load the first program's binary into the others."};
    case Caveat::OldBytesInMaps:
        return {"The pieces are mapped with their old contents. Unless the host sets every byte of each, map their "
                "whole range once, and write nothing over it.",
                "only if the host sets every byte of each piece"};
    case Caveat::EqualByChance:
        return {"If the host makes these bytes itself, and they are equal only by chance, both must stay.",
                "not where the bytes are equal only by chance"};
    case Caveat::BesideRestores:
        return {
            "In other buffers, that line puts back data that commands may have overwritten, or copies it for them to "
            "write. Those uploads must stay, although the host's bytes are the same.",
            "not for buffers that commands write"};
    case Caveat::BesideEdits:
        return {"The host does change a few of these bytes now and then, so the upload cannot leave the loop."};
    case Caveat::RestsOnConst:
        return {"Some kernels take the buffer as const, or seem only to read it; if one writes it all the same, the "
                "transfer must stay."};
    case Caveat::FreesMemory:
        return {"Buffers are released between these launches, and without any wait they can pile up. So reuse them, "
                "or still wait every few steps.",
                "still wait every few steps, unless the buffers are reused"};
    case Caveat::SourceIsReleased:
        return {"The buffer that is downloaded is released before the upload. Keep it until the copy has been "
                "enqueued.",
                "release the source only after the copy has been enqueued"};
    case Caveat::CopyIsNoQuicker:
        return {"On this device a copy takes as long as the upload. The saving assumes that the kernels read the data "
                "where it is, as after a swap of whole buffers; the low end of its range assumes a copy."};
    case Caveat::OutlivedByViews:
        return {"Sub-buffers or images of some are still in use after their release. Such a buffer is free only when "
                "those are released too.",
                "a buffer is not free before its sub-buffers are"};
    case Caveat::PartlyFilled:
        return {"Some are made without data. Those get no write, and then start with their old contents.",
                "write only into those that were made with data; the others now start with their old contents"};
    case Caveat::UploadsBetween:
        return {"Between these downloads, uploads write the same bytes to the buffer again. Leave those out first, or "
                "no download can go."};
    case Caveat::ToldLimits:
        return {"The program does ask these kernels for their limits. Nothing can be saved unless the answers serve "
                "only for launching them.",
                "only if nothing else uses the limits that its kernels report"};
    case Caveat::OtherShapes:
        return {
            "At other times the line's pieces lie differently, and one command would then also move what lies between "
            "them. So check each series as it comes, and split it wherever a piece is not where the last one leads.",
            "the pieces do not always lie so: start anew wherever one is not where the last one leads"};
    case Caveat::ThreeDimensions:
        return {"A kernel that has three dimensions already can get no fourth. Make its third that many times as long, "
                "and divide its id there.",
                "with three dimensions already, lengthen the third in place of adding one"};
    case Caveat::NotInEveryRound:
        return {"They do not always come together. Use the fused kernel only where they now follow each other, and "
                "launch each alone wherever else it runs.",
                "only in the rounds in which they all run; in the others, each stays as it is"};
    case Caveat::SeveralPrograms:
        return {"They come from different programs. Each part must keep its own macros and build options.",
                "each part keeps its own program's macros and build options"};
    case Caveat::UnevenPieces:
        return {"Their ranges differ. Take the largest, and have the work-items beyond a piece's own range do nothing.",
                "take the largest range; work-items beyond their piece's own must do nothing"};
    case Caveat::PresetContents:
        return {
            "The items' buffers hold more than each trip puts there. If that matters, as a border or a preset value "
            "does, each item needs its own copy of it, with its data at the same offset.",
            "lay each item out as its whole buffer is now, with the same offset and any border"};
    case Caveat::CopyCannotGo:
        return {"On this device a copy takes as long as the upload, and these are not two whole buffers that could be "
                "swapped. So only the high end of the range does without the copy."};
    case Caveat::ReadsInARow:
        return {"Some follow each other at once, from one buffer. Unless one decides where the next reads, a single "
                "read can bring those, whatever the host does with them."};
    case Caveat::LacksHostMemory:
        return {"The saving pays for the lanes' host memory, and the low end of its range for copying every frame."};
    case Caveat::HasHostMemory:
        return {"The program already moves enough different host memory. Where no three frames in a row share any, pin "
                "that, and copy nothing."};
    case Caveat::ShapedTransfers:
        return {"Some of these transfers are of images or rectangles. Each keeps its origin, region and pitches, and a "
                "copy from or to a staging buffer needs the matching call.",
                "for an image or a rectangle, use the matching call, with its origin, region and pitches"};
    case Caveat::MappedFrames:
        return {"Some of these transfers are maps. Put a write or a read in the place of each. A write sends every "
                "byte, so the host must set them all.",
                "a write in place of a map sends every byte, also those that the host left alone"};
    case Caveat::BesideHostMemory: break;
    }
    return {"That line also makes buffers over the host's own memory, as CL_MEM_USE_HOST_PTR does. Those are tied to "
            "their address, and cannot be reused."};
}

} // namespace clscope::trace
