// Finds accesses out of bounds, and races. It keeps only what was touched, so a buffer's size costs nothing.
#pragma once

#include "kernel/simulate/code.h"
#include "kernel/simulate/inputs.h"

namespace oclgrind {
class WorkItem;
} // namespace oclgrind

namespace clscope::simulate {

/// One of each kind for a line.
class Errors {
public:
    bool isNew(const char* code, unsigned line) const;
    void add(KernelError error);

    std::vector<KernelError> all;
    bool needsLanesInStep = false; ///< lanes of one warp share data, with fences and no barrier
    bool isTrusted = true;         ///< until a loop is cut short, after which values are not the real ones
};

/// "work-item 7" or "work-item (7, 2)"
std::string nameOf(const oclgrind::WorkItem& item, std::size_t dimensions);

class Checks {
public:
    Checks(const Code& code, const Inputs& inputs, Errors& errors, std::size_t dimensions);

    void beginGroup();
    void passBarrier() { ++m_epoch; }
    /// Before the access takes place. False if it is out of bounds.
    bool check(const oclgrind::WorkItem& item, std::size_t warp, const Step& step, const Touch& touch);

private:
    struct User {
        std::size_t item = 0;
        std::uint32_t epoch = 0; ///< 0 for nobody
        unsigned line = 0;
        std::uint16_t warp = 0;
        bool isAtomic = false;
    };
    /// Two readers are kept, so that one of them is not the writer.
    struct Users {
        User writer;
        std::array<User, 2> readers;
    };

    void outOfBounds(const oclgrind::WorkItem& item, const Step& step, const Touch& touch);
    bool isUnordered(const User& earlier, const User& now);
    void race(const Step& step, const Touch& touch, const User& earlier, bool earlierWrote);

    const Code& m_code;
    const Inputs& m_inputs;
    Errors& m_errors;
    std::size_t m_dimensions;
    std::uint32_t m_epoch = 0; ///< rises at each barrier and each group
    std::uint32_t m_groupsEpoch = 0;
    std::unordered_map<std::size_t, Users> m_global;
    std::unordered_map<std::size_t, Users> m_local;
};

} // namespace clscope::simulate
