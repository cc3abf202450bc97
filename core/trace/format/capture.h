// How the recorder hands captured launches to the tracer: a folder for each, with a head and a file for each of the
// rest. Both are of one build, so this is no stored format.
#pragma once

#include "trace/format/records.h"

namespace clscope::trace {

/// Names the folder to the recorder in each process.
inline constexpr const char* captureVariable = "CLSCOPE_CAPTURE";
/// Of a launch's buffers and images together.
inline constexpr Word largestCapture = Word{1} << 30;

/// The file "order", which every process has mapped.
struct CaptureOrder {
    char kernel[256]; ///< empty for every kernel
    Word wanted;      ///< the launch, from 1; or 0 for a typical one
    Word launches;    ///< so far, in all processes
};

/// Its contents or value are in the file PLACE.in, and what the launch left in PLACE.out.
struct CapturedArgument {
    enum class Kind : std::uint32_t { Unknown, Value, Local, Null, Buffer, Image, Sampler, Same };

    Kind kind;
    Word size;
    /// An image's type, channel order and channel type; a sampler's three settings; or the place of the same memory.
    std::uint32_t codes[3];
    Word extents[3];
    char name[128]; ///< with its type, if the driver tells them
    char type[128];
};

enum class CaptureState : std::uint32_t {
    Unfinished,
    Enqueued,
    TooLarge,
    UnknownArgument,
    InsideSvm,
    FollowsPointers,
    CannotRead,
    CannotWrite,
    LaunchFailed
};

/// Beside it are the files source or binary, options, folder, and svm, which has each allocation's start and size.
struct CaptureHead {
    char kernel[256];
    Word number; ///< among the launches of its name, from 1
    Word weight; ///< the nanoseconds of all launches that are like it, so far
    CaptureState state;
    std::uint32_t culprit; ///< the argument that the state is about
    // The device itself sets these, after it has written the files.
    std::uint32_t inputsDone;
    std::uint32_t outputsDone;

    Word bytes;
    Word localMemory;
    std::uint32_t dimensions;
    Word global[3];
    Word local[3];
    Word offset[3];
    std::uint32_t argumentCount;
    CapturedArgument arguments[256];
};

} // namespace clscope::trace
