// Follows what was read before it was set. That is an error only once it reaches an output, an address or a branch.
#pragma once

#include "kernel/simulate/checks.h"

#include <span>

namespace clscope::simulate {

class UnsetValues {
public:
    UnsetValues(const Unset& variables, const Inputs& inputs, Errors& errors, std::size_t dimensions);

    void beginGroup(std::size_t items);
    /// After the step.
    void follow(std::size_t place, const oclgrind::WorkItem& item, const Step& step, std::span<const Touch> touches);
    /// For what a work-group copies as a whole.
    void set(const Touch& touch);

private:
    /// The first use of something unset.
    struct Origin {
        std::string name;
        unsigned line; ///< 0 for a variable that has not been used yet
        bool operator==(const Origin&) const = default;
    };
    struct Taint {
        std::uint32_t elements = 0; ///< of a vector, a bit for each
        std::uint32_t origin = 0;
    };
    /// For each byte of each buffer: 0 if it was never written, `good`, or an origin's place.
    using Shadow = std::map<std::size_t, std::vector<std::uint32_t>>;
    struct ItemState {
        std::unordered_map<const llvm::Value*, Taint> values;
        Shadow memory;
    };

    std::uint32_t originOf(const Origin& origin);
    std::span<std::uint32_t> shadowOf(Shadow& own, const Touch& touch);
    Taint loaded(ItemState& state, const Step& step, const Touch& touch);
    void store(ItemState& state, const Touch& touch, Taint taint, std::size_t elements);
    Taint computed(const ItemState& state, const oclgrind::WorkItem& item, const llvm::Instruction& instruction) const;
    void report(const oclgrind::WorkItem& item, const Step& step, Taint taint, const char* use);

    const Unset& m_variables;
    const Inputs& m_inputs;
    Errors& m_errors;
    std::size_t m_dimensions;
    std::vector<Origin> m_origins{2};
    std::vector<ItemState> m_items;
    Shadow m_local;
};

} // namespace clscope::simulate
