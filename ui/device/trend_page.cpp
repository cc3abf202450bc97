#include "ui/device/trend_page.h"

#include "analysis/dashboard.h"
#include "analysis/pairing.h"
#include "display/labels.h"
#include "model/errors.h"
#include "runs/history.h"

namespace clscope {
namespace {

using Items = std::vector<std::pair<std::string, QVariant>>;

constexpr std::size_t mostRuns = 200;

/// Keeps the box's choice if it is still on offer, and returns what is chosen.
std::string choose(QComboBox* box, const Items& items)
{
    const auto* kept = findBy(items, &Items::value_type::second, box->currentData());
    const auto chosen = (kept ? *kept : items.front()).second;
    offer(box, items, chosen);
    return chosen.toString().toStdString();
}

std::map<std::string, RunPtr> readDigests(const Device& device, const std::map<std::string, RunPtr>& known)
{
    const auto wanted = [&](const Run& head) {
        return head.status != RunStatus::Running &&
               std::ranges::any_of(head.devices, [&](const Device& one) { return isSameDevice(one, device); });
    };
    std::map<std::string, RunPtr> digests;
    for (const auto& file : findInHistory(wanted, mostRuns))
        try {
            const bool final = known.contains(file) && known.at(file)->status == RunStatus::Complete;
            if (auto digest = final ? known.at(file) : digestFor(*loadResults(file), device))
                digests[file] = std::move(digest);
        } catch (const InputError&) {
            // Its series are damaged, so it has no figures to show.
        }
    return digests;
}

} // namespace

TrendPage::TrendPage(Workspace& workspace) : Page(workspace)
{
    m_reader.setMaxThreadCount(1);
    m_experiments->setMaxVisibleItems(30);
    for (auto* box : {m_experiments, m_variants, m_places}) {
        box->setSizeAdjustPolicy(QComboBox::AdjustToContents);
        connect(box, &QComboBox::activated, this, [this, box] {
            if (box == m_experiments)
                m_places->clear();
            offerChoices();
        });
    }
    m_layout->addWidget(m_name);
    m_layout->addLayout(row({m_experiments, m_variants, m_places, nullptr}));
    m_layout->addWidget(m_caption);
    m_layout->addWidget(m_chart, 1);
    connect(m_chart, &TrendView::pointed, this, [this](const TrendPoint& point) {
        m_caption->setText(qt(describe(point) + " Double-click, or press Enter, to open that run."));
    });
    connect(m_chart, &TrendView::activated, this, [this](const TrendPoint& point) {
        Q_EMIT fileWanted(std::string(findBy(m_digests, &Digests::value_type::second, point.run)->first));
    });
    connect(&workspace, &Workspace::runningChanged, this, [this] {
        if (isVisible())
            load();
    });
}

void TrendPage::setDevices(const std::vector<Device>& devices)
{
    m_standIns = devices;
    invalidate();
}

void TrendPage::showEvent(QShowEvent*)
{
    refresh();
    load();
}

void TrendPage::refresh()
{
    const auto devices = m_workspace.runs().empty() ? m_standIns : measuredDevices(*m_workspace.runs().front());
    if (devices.empty() ? !m_device : m_device && isSameDeviceAndDriver(*m_device, devices.front()))
        return;
    m_device = devices.empty() ? std::nullopt : std::optional(devices.front());
    m_name->setText(m_device ? qt(oneLine(m_device->name)) : "");
    adopt({});
    load();
}

void TrendPage::load()
{
    if (!m_device)
        return m_caption->setText("Select a device on the left.");
    if (m_digests.empty())
        m_caption->setText("Reading the history…");
    m_reader.clear();
    m_reader.start([this, device = *m_device, known = m_digests] {
        QMetaObject::invokeMethod(this, [this, device, digests = readDigests(device, known)] {
            if (m_device && isSameDeviceAndDriver(*m_device, device))
                adopt(digests);
        });
    });
}

void TrendPage::adopt(Digests digests)
{
    m_digests = std::move(digests);
    m_choices = trendChoices(mapped(m_digests, &Digests::value_type::second));
    offerChoices();
}

void TrendPage::offerChoices()
{
    for (auto* box : {m_experiments, m_variants, m_places})
        box->setVisible(!m_choices.series.empty());
    if (m_choices.series.empty()) {
        m_chart->setTrend({});
        return m_caption->setText("The history has no figures of this device. Every run of it will add a point here.");
    }
    Items experiments;
    Items variants;
    for (const auto& one : m_choices.catalogue)
        experiments.emplace_back(oneLine(one.title), qt(one.id));
    const auto& experiment = *findBy(m_choices.catalogue, &ExperimentInfo::id, choose(m_experiments, experiments));
    for (const auto& one : m_choices.series)
        if (one.experiment == experiment.id)
            variants.emplace_back(oneLine(m_choices.variantOf(one).title), qt(one.variant));
    const auto variant = choose(m_variants, variants);
    const auto& series = *findBy(
        m_choices.series, [&](const Series& one) { return one.experiment == experiment.id && one.variant == variant; },
        true);

    const auto keyOf = [](X x) { return x ? QVariant(qulonglong{*x}) : QVariant(); };
    const auto* kept =
        findBy(series.points, [&](const Point& point) { return keyOf(point.x); }, m_places->currentData());
    const auto x = kept ? kept->x : usualPlace(m_choices, series);
    offer(m_places,
          mapped(series.points,
                 [&](const Point& point) {
                     return std::pair(experiment.axisLabel + ": " + formatX(experiment.axis, point.x.value_or(0)),
                                      keyOf(point.x));
                 }),
          keyOf(x));
    m_places->setVisible(x.has_value());
    m_chart->setTrend(trendOf(mapped(m_digests, &Digests::value_type::second), {experiment.id, variant, x}));
}

} // namespace clscope
