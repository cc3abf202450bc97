// How fast the measuring core is just now. A busy sibling thread or a low clock slows it, even from outside a guest.
#pragma once

namespace clscope {

/// The seconds that a fixed piece of arithmetic takes: a few microseconds.
double hostPace();

/// What crowdingMetric and chainMetric hold.
struct CoreState {
    double crowding;
    double chainSeconds;
};

/// Takes two or three microseconds, so it can stand between any two samples.
CoreState coreState();

} // namespace clscope
