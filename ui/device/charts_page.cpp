#include "ui/device/charts_page.h"

#include "analysis/findings.h"
#include "display/labels.h"

#include <QPushButton>

namespace clscope {

ChartsPage::ChartsPage(Workspace& workspace) : Page(workspace)
{
    m_quantity->addItems({"Rate", "Time"});
    m_experiments->setMaxVisibleItems(30);
    for (auto* box : {m_experiments, m_place})
        box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
    auto* reset = button("Reset view", [this] {
        m_options = {};
        refresh();
    });
    reset->setToolTip("The wheel zooms and dragging pans. Click a point for its samples; click a legend entry to hide "
                      "it, or double-click to isolate it.");
    m_layout->addLayout(row({m_experiments, nullptr, m_place, m_quantity, m_logarithmic, reset}));
    m_layout->addWidget(m_chart, 1);
    for (auto* widget : std::initializer_list<QWidget*>{m_point, m_caption, m_explanation})
        m_layout->addWidget(widget);
    m_explanation->setForegroundRole(QPalette::PlaceholderText);

    connect(m_experiments, &QComboBox::activated, this,
            [this] { turnTo(m_experiments->currentData().toString().toStdString()); });
    connect(m_quantity, &QComboBox::activated, this, [this](int index) {
        m_options.asTime = index == 1;
        refresh();
    });
    connect(m_logarithmic, &QCheckBox::clicked, this, [this](bool on) {
        m_options.logarithmic = on;
        refresh();
    });
    connect(m_place, &QComboBox::activated, this, [this] {
        m_options.x = m_place->currentData().toULongLong();
        m_options.asCurves = m_options.x == 0U;
        refresh();
    });
    connect(m_chart, &ChartView::optionsChanged, this, [this](const FigureOptions& options) {
        m_following = false;
        m_options.zoom = options.zoom;
        m_options.hidden = options.hidden;
        m_options.focus = options.focus;
        refresh();
    });
    connect(m_chart, &ChartView::pointClicked, m_point, [this](const Curve& curve, const Point& point) {
        m_following = false;
        m_point->showPoint(curve, point);
        m_options.focus = curve.label;
        refresh();
    });
    connect(&workspace, &Workspace::runningChanged, this, [this] {
        if (std::exchange(m_following, m_workspace.running()) || m_following)
            choose({});
        invalidate();
    });
    // Later passes are quick and change little, so only the first is followed.
    connect(&workspace, &Workspace::progressed, this, [this](const Progress& progress) {
        if (m_following)
            choose(progress.firstPass ? progress.experiment : "");
    });
}

void ChartsPage::turnTo(const std::string& experiment)
{
    m_following = false;
    choose(experiment);
    invalidate();
}

void ChartsPage::choose(const std::string& experiment)
{
    if (std::exchange(m_experiment, experiment) == experiment)
        return;
    m_options = {};
    m_point->hide();
}

const std::optional<Figure>& ChartsPage::figure()
{
    refresh();
    return m_chart->figure();
}

void ChartsPage::refresh()
{
    std::string subject;
    for (const auto& run : m_workspace.runs())
        subject += run->id + join(mapped(run->devices, &Device::id));
    if (std::exchange(m_subject, subject) != subject)
        m_point->hide();
    const auto experiments = experimentsIn(m_workspace.runs());
    const auto* experiment = findBy(experiments, &ExperimentInfo::id, m_experiment);
    if (!experiment && !experiments.empty())
        experiment = &experiments.front();
    offer(m_experiments,
          mapped(experiments, [](const ExperimentInfo& one) { return std::pair(one.title, QVariant(qt(one.id))); }),
          experiment ? qt(experiment->id) : "");
    m_chart->setFigure(experiment ? std::optional(figureOf(m_workspace.runs(), experiment->id, m_options))
                                  : std::nullopt);
    const auto& figure = m_chart->figure();
    const bool curves = figure && figure->picture == Picture::Curves;
    const bool hasPlaces =
        figure && (showsOnePlace(*experiment) ||
                   (experiment->role == role::ownKernel && figure->xs.size() > 1 && (!curves || m_options.asCurves)));
    m_experiments->setVisible(figure.has_value());
    m_quantity->setVisible(curves && hasTimeView(*experiment));
    m_logarithmic->setVisible(curves);
    m_place->setVisible(hasPlaces);
    m_caption->setText(figure ? qt(captionOf(*figure)) : "");
    m_explanation->setText(figure ? qt(experiment->measures + " " + experiment->reading) : "");
    if (!figure)
        return;
    m_chart->setAccessibleDescription(qt(figure->title) + ". " + m_caption->text());
    m_quantity->setCurrentIndex(figure->options.asTime);
    m_logarithmic->setChecked(figure->logarithmic);
    auto places =
        mapped(figure->xs, [&](qulonglong x) { return std::pair("At " + formatX(experiment->axis, x), QVariant(x)); });
    places.emplace_back("All, as curves", 0ULL);
    offer(m_place, places, qulonglong{curves ? 0 : figure->x.value_or(0)});
}

} // namespace clscope
