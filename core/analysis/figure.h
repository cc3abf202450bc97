// What a chart shows, worked out without a window.
#pragma once

#include "model/run.h"

namespace clscope {

struct Reading {
    double value;
    std::optional<Interval> interval;
    bool unsteady = false; ///< then the interval is the range of the passes
};

/// Its 95% interval spans more than a factor of two, and so says less than the range that was seen.
bool isUnsteady(const Point& point);
/// In the series' unit. Nothing for a point with no figure.
std::optional<Reading> readingAt(const Series& series, const Point& point);

struct Curve {
    RunPtr run;
    const Series* series;
    std::string label;
    std::string source; ///< the part of the label that tells devices and runs apart
    std::size_t colour; ///< the variant's place in its experiment
    std::size_t style;  ///< the place of its device and run
};

/// A single place among the curves, such as a kernel's on the roofline.
struct Marker {
    double x;
    double value;
    std::string label;
};

struct FigureOptions {
    bool asTime = false;
    std::optional<bool> logarithmic; ///< by default, if the values span a wide range
    bool asCurves = false;           ///< in place of phases or a matrix
    X x;                             ///< which phases or a matrix show; by default the largest that most curves have
    std::optional<Interval> zoom;    ///< in log2 of x
    Strings hidden;                  ///< labels
    std::string focus;               ///< the label of the curve that gets a band, among many
};

struct Figure {
    ExperimentInfo experiment;
    FigureOptions options;
    std::string title;
    std::string subtitle;
    Picture picture = Picture::Curves;
    std::string unit;
    bool logarithmic = false;
    std::vector<Curve> curves;
    std::vector<std::uint64_t> xs;
    X x;
    std::vector<Marker> markers;

    bool shows(const Curve& curve) const { return !contains(options.hidden, curve.label); }
    /// In the figure's unit.
    std::optional<Reading> readingOf(const Curve& curve, const Point& point) const;
    /// The curve's point at the figure's x, or null.
    const Point* pointOf(const Curve& curve) const;
    /// One or two curves have one each. Among more, only the one in focus has; by default, the caption's winner.
    std::vector<const Curve*> bandedCurves() const;
    bool hasBand(const Curve& curve) const { return contains(bandedCurves(), &curve); }
    /// How many of the points on show are unsteady; or empty.
    std::string noiseWarning() const;
    /// Empty unless over a third of the curves on show were disturbed between their passes.
    std::string driftWarning() const;
    /// What the legend says after a curve's label: its headline figure, or why it has none.
    std::string legendOf(const Curve& curve) const;
};

/// Rates of a calibrated amount of work have no time that means anything.
bool hasTimeView(const ExperimentInfo& experiment);
/// Its picture shows one x at a time.
bool showsOnePlace(const ExperimentInfo& experiment);

/// The experiments that any of the runs has a series of. Checks share one picture, so the first stands for them all.
Catalogue experimentsIn(const Runs& runs);
/// Overlays all the runs and their devices. Throws InputError if none has the experiment.
Figure figureOf(const Runs& runs, const std::string& experimentId, const FigureOptions& options = {});

/// Whether the headline is the last point. So it is for a bandwidth, whose peak at a smaller size is some cache's.
bool endsTheCurve(const ExperimentInfo& experiment, const Series& series);
/// The point that stands for the whole series, or null.
const Point* headlineOf(const ExperimentInfo& experiment, const Series& series);
/// Null if none has a headline.
const Series* bestHeadlineAmong(const ExperimentInfo& experiment, const std::vector<const Series*>& series);
/// Its title, or else when it began.
std::string runLabel(const Run& run);
/// The device's name, with its id where another of the run has the same; or "source → destination".
std::string devicesLabel(const Run& run, const Strings& ids);
/// "48.3 GB/s (47.9–48.6)", or "10.7 GB/s (unsteady: 3.20–12.1 seen)"
std::string formatReading(const Reading& reading, std::string_view unit);
/// A point's figure, or its time, or its status and reason.
std::string outcomeOf(const Series& series, const Point& point);

} // namespace clscope
