// A kernel's arguments in the simulator. Buffers are filled as they are touched, so a problem's size costs no time.
#pragma once

#include "kernel/launch/contents.h"
#include "kernel/simulate/compiler.h"

namespace oclgrind {
class Memory;
class WorkGroup;
} // namespace oclgrind

namespace clscope::simulate {

/// One work-item's access, as the interpreter reports it.
struct Touch {
    const oclgrind::Memory* memory;
    std::size_t address;
    Bytes size;
    AccessKind kind;
    const std::uint8_t* stored = nullptr; ///< only during the report
};

class Inputs {
public:
    /// Throws InputError or Skipped.
    Inputs(const oclgrind::Context& context, const Simulation& simulation, oclgrind::Kernel& kernel,
           const Numbers& problem, const Numbers& values);
    ~Inputs();
    Inputs(const Inputs&) = delete;
    Inputs& operator=(const Inputs&) = delete;

    /// Before the access takes place.
    void provide(const Touch& touch);
    /// Local memory is laid out for each group anew.
    void beginGroup(const oclgrind::WorkGroup& group);
    /// Of a global or local buffer; empty for an address in none.
    std::string nameOf(const Touch& touch) const;
    bool isReadOnly(const Touch& touch) const;

    /// `wholly` if the simulation has skipped some of what would have touched them.
    std::vector<BufferUse> uses(bool wholly) const;
    Bytes localBytes = 0;

private:
    struct Buffer {
        BufferContents contents;
        std::byte* data;
        Bytes chunk;
        std::vector<bool> isFilled;
        bool isReadOnly;
        Bytes first = ~Bytes{0};
        Bytes end = 0;
        Bytes reach = 0;
        bool wasStoredTo = false;       ///< by the present group
        std::vector<Bytes> firstStores; ///< of each group
    };

    std::size_t allocate(BufferContents contents, bool isReadOnly);

    oclgrind::Memory& m_memory;
    const oclgrind::Kernel& m_kernel;
    std::map<std::size_t, Buffer> m_buffers; ///< like the names, by the interpreter's number for them
    std::map<std::size_t, std::string> m_globalNames;
    std::map<std::size_t, std::string> m_localNames;
};

} // namespace clscope::simulate
