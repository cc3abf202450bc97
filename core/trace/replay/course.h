// What filled a run's time from its start to its end, in slices that are all as long.
#pragma once

#include "trace/read/summary.h"

namespace clscope::trace {

struct Course {
    Time length = 0;
    std::vector<Breakdown> slices;
    Span latest{0, 0}; ///< the slice that was last added to, which spares two divisions
    std::size_t latestSlice = 0;

    static Course over(Time length)
    {
        constexpr std::size_t sliceCount = 600;
        return {std::max<Time>(1, length), std::vector<Breakdown>(sliceCount)};
    }
    Time sliceLength() const { return length / std::ssize(slices) + 1; }
    void add(Activity activity, const Span& span)
    {
        if (span.from >= latest.from && span.to <= latest.to && span.to > span.from) {
            slices[latestSlice][static_cast<std::size_t>(activity)] += span.length();
            return;
        }
        const Time each = sliceLength();
        for (Time slice = std::max<Time>(0, span.from) / each; slice * each < std::min(span.to, length); ++slice) {
            latest = {slice * each, (slice + 1) * each};
            latestSlice = static_cast<std::size_t>(slice);
            slices[latestSlice][static_cast<std::size_t>(activity)] += span.overlap(latest);
        }
    }
};

} // namespace clscope::trace
