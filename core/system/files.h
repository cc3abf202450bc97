// Reading and saving whole files. A failed save leaves the old file whole.
#pragma once

#include "model/text.h"
#include "model/units.h"

namespace clscope {

/// Throws InputError, naming the file and the cause. A file past the limit is refused unread.
std::string readFile(const std::string& path, Bytes limit);
/// The first line of a small system file, or nothing.
std::string firstLine(const std::string& path);
/// The names in a folder, sorted; none if it cannot be read.
Strings namesIn(const std::string& folder);
/// Replaces a regular file in one step; writes through to a pipe or a device. Throws SaveError.
void saveFile(const std::string& path, std::string_view contents);
/// Throws the SaveError that saving would, as far as that can be known beforehand.
void checkWritable(const std::string& path);
/// Makes it and those above it, and keeps all other users out of it. Returns the errno, or 0.
int makePrivateFolder(const std::string& path);
/// "png" for "Chart.PNG"
std::string extensionOf(const std::string& path);

/// A folder that is removed with everything in it.
class TemporaryFolder {
public:
    TemporaryFolder();
    ~TemporaryFolder();
    TemporaryFolder(const TemporaryFolder&) = delete;
    TemporaryFolder& operator=(const TemporaryFolder&) = delete;

    const std::string& path() const { return m_path; }

private:
    std::string m_path;
};

} // namespace clscope
