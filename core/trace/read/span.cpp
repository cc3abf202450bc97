#include "trace/read/span.h"

namespace clscope::trace {

Scope::Scope(std::vector<Span> instances) : Span{0, 0}, m_before{0}
{
    std::ranges::sort(instances, {}, &Span::from);
    for (const auto& one : instances)
        if (m_pieces.empty() || one.from > m_pieces.back().to)
            m_pieces.push_back(one);
        else
            m_pieces.back().to = std::max(m_pieces.back().to, one.to);
    for (const auto& piece : m_pieces)
        m_before.push_back(m_before.back() + piece.length());
    if (!m_pieces.empty())
        static_cast<Span&>(*this) = {m_pieces.front().from, m_pieces.back().to};
}

Time Scope::lengthBefore(Time time) const
{
    const auto begun =
        static_cast<std::size_t>(std::ranges::upper_bound(m_pieces, time, {}, &Span::from) - m_pieces.begin());
    return begun == 0 ? 0 : m_before[begun] - std::max<Time>(0, m_pieces[begun - 1].to - time);
}

} // namespace clscope::trace
