// One point in full: its samples pass by pass, its cold time, and the command that reproduces it.
#pragma once

#include "ui/shell/widgets.h"

namespace clscope {

class SampleStrip;

class PointPanel : public QWidget {
public:
    PointPanel();
    void showPoint(const Curve& curve, const Point& point);

private:
    QLabel* m_facts = named(plainLabel(), "Point");
    QLabel* m_command = named(plainLabel(), "Command for the point");
    SampleStrip* m_strip;
};

} // namespace clscope
