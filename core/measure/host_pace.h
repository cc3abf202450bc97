// How fast the measuring core is just now. A busy sibling thread or a low clock slows it, even from outside a guest.
#pragma once

namespace clscope {

/// The seconds that a fixed piece of arithmetic takes: a few microseconds.
double hostPace();

} // namespace clscope
