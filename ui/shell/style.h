// The desktop's own style, with what it gets wrong under a dark palette mended.
#pragma once

namespace clscope {

/// Does nothing the second time.
void adoptStyle();

} // namespace clscope
