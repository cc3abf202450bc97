// What a record needs that the arguments alone do not tell: sizes, names, options and logs.
#pragma once

#include "trace/recorder/call.h"

namespace clscope::recorder {

/// The pitches and the buffer that an image was made with.
cl_image_desc layoutOfImage(const Call& call);
/// Before a build, so that a crash in it leaves its options.
void noteOptions(Call& call);
/// Fills in what lies behind the pointers of a call that succeeded.
void completeRecord(Call& call, RecordHead& head);
/// After the record: the kernels that were made, a build's log, addresses that were freed.
void noteObjects(Call& call);
/// The same for kernels of one name and program.
Word kernelIdentity(Word kernel);
/// The same with no lock, for sampling: it may be wrong while another thread makes a kernel.
Word recentIdentity(Word kernel);
/// 0 for a handle that is no kernel.
Word kernelNameHash(Word kernel);
bool isKernelNamed(Word kernel, std::string_view name);
/// What clSetKernelArg is given, if that may be a memory object. Any other value is the program's secret, and gives 0.
Word memoryArgumentOf(const Call& call);
/// Of a call that has set a kernel's argument: puts that in its record's words, or else among its thread's values.
void keepArgument(const Call& call, Word* payload);

} // namespace clscope::recorder
