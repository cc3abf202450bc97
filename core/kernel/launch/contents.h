// What a buffer or image of a user's kernel holds before a launch. It takes no device, so a simulation gets the same.
#pragma once

#include "kernel/setup/arguments.h"

#include <memory>
#include <span>

namespace clscope {

struct LaneLayout;

class BufferContents {
public:
    /// Random contents are the same in every run. Throws Skipped or InputError.
    BufferContents(KernelArgument argument, const BufferSetting& setting, const Numbers& problem, Bytes largestFile);

    const KernelArgument& argument() const { return m_argument; }
    Filling filling() const { return m_filling; }
    Bytes size() const { return m_size; }
    bool isImage() const { return m_argument.kind == ArgumentKind::Image; }
    const std::string& format() const { return m_format; }
    const std::array<std::size_t, 3>& region() const { return m_region; }
    /// Makes a part of the contents, from zeros. It begins at a whole element.
    void fill(std::span<std::byte> part, Bytes offset) const;

protected:
    std::string contentsOf(const std::string& path) const;

    KernelArgument m_argument;
    Filling m_filling;
    std::shared_ptr<const LaneLayout> m_layout;
    Bytes m_size = 0;
    Bytes m_indexLimit;
    Bytes m_largestFile;
    std::uint32_t m_seed;
    std::string m_format;
    std::array<std::size_t, 3> m_region{1, 1, 1};
    std::string m_file;

private:
    void shapeImage(const BufferSetting& setting, const Numbers& problem);
};

} // namespace clscope
