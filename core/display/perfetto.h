// Writes Chrome's Trace Event format, which Perfetto opens.
#pragma once

#include "model/json_text.h"

#include <cstdint>

namespace clscope {

/// Times are nanoseconds. Names and arguments are JSON already, so that a caller can quote each just once.
class PerfettoWriter {
public:
    struct Lane {
        std::uint64_t process;
        std::uint64_t thread;
    };

    /// Written digit by digit, for a double would round a slice into its neighbour.
    static std::string microseconds(std::int64_t time);

    void nameProcess(Lane lane, const std::string& text) { name("process_name", lane, text); }
    void nameThread(Lane lane, const std::string& text) { name("thread_name", lane, text); }
    /// `arguments` are the members of an object.
    void slice(Lane lane, const char* category, const std::string& name, std::int64_t start, std::int64_t length,
               const std::string& arguments = {});
    void arrow(const char* name, std::uint64_t id, Lane from, std::int64_t start, Lane to, std::int64_t end);
    void counter(std::uint64_t process, const char* name, std::int64_t time, const std::string& arguments);

    bool isEmpty() const { return m_text.ends_with("[\n"); }
    std::string finish();

private:
    void name(const char* what, Lane lane, const std::string& text);

    std::string m_text = "{\"displayTimeUnit\":\"ns\",\"traceEvents\":[\n";
};

} // namespace clscope
