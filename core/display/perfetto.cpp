#include "display/perfetto.h"

#include "model/formatted.h"

namespace clscope {

std::string PerfettoWriter::microseconds(std::int64_t time)
{
    return formatted("{}.{:03}", time / 1000, time % 1000);
}

void PerfettoWriter::name(const char* what, Lane lane, const std::string& text)
{
    m_text += formatted(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":{}}}}},)"
                        "\n",
                        what, lane.process, lane.thread, jsonQuoted(text));
}

void PerfettoWriter::slice(Lane lane, const char* category, const std::string& name, std::int64_t start,
                           std::int64_t length, const std::string& arguments)
{
    m_text +=
        formatted(R"({{"ph":"X","cat":"{}","name":{},"pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}}}},)"
                  "\n",
                  category, name, lane.process, lane.thread, microseconds(start), microseconds(length), arguments);
}

void PerfettoWriter::arrow(const char* name, std::uint64_t id, Lane from, std::int64_t start, Lane to, std::int64_t end)
{
    for (const auto& [phase, lane, time] : {std::tuple('s', from, start), std::tuple('f', to, end)})
        m_text += formatted(R"({{"ph":"{0}","cat":"{1}","name":"{1}","bp":"e","id":{2},"pid":{3},"tid":{4},"ts":{5}}},)"
                            "\n",
                            phase, name, id, lane.process, lane.thread, microseconds(time));
}

void PerfettoWriter::counter(std::uint64_t process, const char* name, std::int64_t time, const std::string& arguments)
{
    m_text += formatted(R"({{"ph":"C","name":"{}","pid":{},"ts":{},"args":{{{}}}}},)"
                        "\n",
                        name, process, microseconds(time), arguments);
}

std::string PerfettoWriter::finish()
{
    if (m_text.ends_with(",\n"))
        m_text.erase(m_text.size() - 2);
    return std::move(m_text += "\n]}\n");
}

} // namespace clscope
