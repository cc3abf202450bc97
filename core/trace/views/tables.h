// A summary's tables cell by cell, and its transfers over the device's curves.
#pragma once

#include "trace/views/profile.h"

namespace clscope::trace {

enum class TableKind { Kernels, Transfers, Calls };

struct Cell {
    std::string text;
    std::optional<double> value; ///< what it sorts by, if it is a number
};

struct SortableTable {
    struct Line {
        std::vector<Cell> cells;
        std::vector<std::uint64_t> histogram;
        Index firstCall; ///< or in the host's table, its function
    };

    static constexpr std::size_t placeColumn = 1;
    static constexpr std::size_t totalColumn = 3;
    static constexpr std::size_t distributionColumn = 7;

    Strings header;
    std::vector<Line> lines;
};

SortableTable tableOf(const Trace& trace, const Summary& summary, TableKind kind);

SortableTable hostTableOf(const Stacks& stacks, const StackTimes& times);

/// A point for each size and route of the program's transfers in one direction, at its median rate. The curves are
/// left out if the device has none. Nothing if there is no such transfer. Maps are left out: they may move nothing.
std::optional<Figure> transfersFigure(const Profile& profile, Direction direction);

} // namespace clscope::trace
