// Which launch of a kernel is typical. The program runs only once, so a better launch replaces the one in hand.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>

namespace clscope::recorder {

/// The launches of one kernel. The typical one has the sizes that take the most time, and is not among their first.
class Tally {
public:
    /// Launches of one program, range and work-group.
    struct Shape {
        double items = 1;
        std::uint64_t launches = 0;
        std::atomic<std::uint64_t> duration{0}; ///< of the last that was timed
    };

    /// Counts a launch.
    Shape& add(std::uint64_t key, double items)
    {
        auto& shape = m_shapes[m_shapes.size() < mostShapes || m_shapes.contains(key) ? key : 0];
        if (m_shapes.size() > mostShapes && &shape == &m_shapes[0] && &shape != m_held)
            shape.launches = 0; // all further shapes share it, and none has a history
        shape.items = items;
        ++shape.launches;
        ++launches;
        time += static_cast<double>(shape.duration);
        return shape;
    }

    /// Nanoseconds. A shape that has not been timed yet is judged by the one in hand.
    double weightOf(const Shape& shape) const
    {
        const auto& known = shape.duration || !m_held ? shape : *m_held;
        return static_cast<double>(shape.launches) * shape.items *
               (known.duration ? static_cast<double>(known.duration) / known.items : 1);
    }

    /// The steps grow, so that a million launches make about a dozen captures.
    bool wouldBeBetter(const Shape& shape) const
    {
        if (!m_held || &shape == m_held)
            return !m_held || shape.launches >= 3 * m_launchesOfHeld;
        return weightOf(shape) > 1.5 * weightOf(*m_held) && (shape.launches == 1 || 4 * launches > 5 * m_launchesThen);
    }

    void hold(const Shape& shape)
    {
        m_held = &shape;
        m_launchesOfHeld = shape.launches;
        m_launchesThen = launches;
    }
    const Shape* held() const { return m_held; }

    std::uint64_t launches = 0;
    double time = 0; ///< nanoseconds, as far as they are known

private:
    static constexpr std::size_t mostShapes = 4096;

    std::map<std::uint64_t, Shape> m_shapes;
    const Shape* m_held = nullptr;
    std::uint64_t m_launchesOfHeld = 0;
    std::uint64_t m_launchesThen = 0;
};

} // namespace clscope::recorder
