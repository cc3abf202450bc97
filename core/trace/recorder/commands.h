// Commands get an event of ours, and their times are collected when the program itself waits.
#pragma once

#include "trace/recorder/call.h"

namespace clscope::recorder {

void enqueue(Call& call);
void waitAndCollect(Call& call);

} // namespace clscope::recorder
