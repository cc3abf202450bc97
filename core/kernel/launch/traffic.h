// How many bytes a user's kernel moves, as far as there is evidence for it.
#pragma once

#include "kernel/launch/buffer.h"

namespace clscope {

struct Traffic {
    double bytes = 0;
    Strings doubtful; ///< buffers of which it is not known how much is touched. With any, there is no rate.
    Strings unread;
};

/// The buffers must have adopted what `launch` makes of them. It only launches and waits, and takes `seconds`.
Traffic trafficOf(const KernelSetup& setup, const std::vector<OwnBuffer*>& buffers, const std::function<void()>& launch,
                  double seconds);

} // namespace clscope
