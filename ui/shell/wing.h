// The three things that the window is for. Each has a workspace.
#pragma once

namespace clscope {

enum class Wing { Device, Program, Kernel };

} // namespace clscope
