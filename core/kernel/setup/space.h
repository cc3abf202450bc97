// Every configuration that a set-up's macros, work-groups and conditions allow. It may be far too many to list.
#pragma once

#include "model/kernel_setup.h"

#include <optional>

namespace clscope {

class Space {
public:
    struct Macro {
        std::string name;
        Strings values;
    };
    /// The place of a value for each macro.
    using Combination = std::vector<std::size_t>;

    /// The set-up must outlive it. All throw InputError.
    explicit Space(const KernelSetup& setup);

    const std::vector<Macro>& macros() const { return m_macros; }
    /// Before the conditions prune it.
    double size() const;
    /// With no work-group yet. Nothing if a condition rules it out whatever the work-group.
    std::optional<Configuration> buildOf(const Combination& combination) const;
    /// With each work-group that meets the conditions.
    std::vector<Configuration> at(const Combination& combination) const;
    std::optional<Combination> combinationOf(std::string_view name) const;
    std::optional<Configuration> named(const std::string& name) const;
    /// In order, until `visit` returns false. Of too many it takes the first, then some at random, and returns false.
    bool forEach(const std::function<bool(const Combination&)>& visit) const;

private:
    const KernelSetup& m_setup;
    std::vector<Macro> m_macros;
};

/// With only the values of its macros that a configuration's name, or a part of one, has.
KernelSetup narrowedTo(KernelSetup setup, const Strings& partsOfName);

} // namespace clscope
