#include "ui/device/summary_page.h"

#include "analysis/pairing.h"
#include "analysis/report.h"
#include "experiments/roles/roles.h"
#include "kernel/answers/findings.h"

#include <QGridLayout>
#include <QScrollArea>

namespace clscope {
namespace {

constexpr int leastTileWidth = 260;
constexpr std::size_t mostFindings = 4;

} // namespace

SummaryPage::SummaryPage(Workspace& workspace) : Page(workspace), start(new StartPage(workspace))
{
    m_stack->addWidget(start);
    m_stack->addWidget(makeDashboard());
    m_layout->setContentsMargins({});
    m_layout->addWidget(m_stack);
    connect(m_devices, &QComboBox::activated, this, [this] { refresh(); });
}

QWidget* SummaryPage::makeDashboard()
{
    for (const auto& vital : vitals()) {
        const auto index = m_buttons.size();
        connect(m_buttons.emplace_back(new TileButton(vital.title)), &TileButton::clicked, this,
                [this, index] { openTile(index); });
        m_grid->addWidget(m_buttons.back());
    }
    for (auto* label : {m_name, m_when})
        label->setWordWrap(false);
    m_name->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Preferred);
    m_when->setForegroundRole(QPalette::PlaceholderText);
    m_findings->document()->setDocumentMargin(6);
    m_findings->document()->setDefaultStyleSheet(m_findings->document()->defaultStyleSheet() + " p { margin: 2px 0 }");
    m_findings->unroll();
    m_details->unroll();

    auto* heading = row({m_name, m_when, m_devices, m_measure});
    heading->setStretch(0, 1);
    auto* glance = new QVBoxLayout(m_glance);
    glance->setContentsMargins({});
    glance->addLayout(heading);
    glance->addWidget(m_findings);
    glance->addLayout(m_grid, 1);
    auto* whole = new QWidget;
    auto* layout = new QVBoxLayout(whole);
    layout->addWidget(m_glance);
    layout->addWidget(m_details);
    layout->addStretch(1);
    auto* scroller = named(new QScrollArea, "Dashboard");
    scroller->setWidget(whole);
    scroller->setWidgetResizable(true);
    scroller->setFrameShape(QFrame::NoFrame);
    return scroller;
}

void SummaryPage::resizeEvent(QResizeEvent*)
{
    const int columns = width() < 3 * leastTileWidth ? 2 : 3;
    int place = 0;
    for (std::size_t i = 0; i < m_tiles.size(); ++i) {
        m_grid->removeWidget(m_buttons[i]);
        m_grid->addWidget(m_buttons[i], place / columns, place % columns);
        place += m_tiles[i].planned;
    }
    constexpr int peeking = 50; // of the details, to show that there are some
    m_glance->setMinimumHeight(m_hasTiles ? std::max(height() - peeking, m_glance->minimumSizeHint().height()) : 0);
}

void SummaryPage::openTile(std::size_t index)
{
    Q_EMIT chartWanted(std::string(m_tiles.at(index).experiment));
}

void SummaryPage::refresh()
{
    m_stack->setCurrentIndex(m_workspace.runs().empty() ? 0 : 1);
    if (m_workspace.runs().empty())
        return;
    const auto& whole = m_workspace.runs().front();
    const auto devices = measuredDevices(*whole);
    if (devices.empty())
        return m_stack->setCurrentIndex(0);
    const auto* device = findBy(devices, &Device::id, m_devices->currentData().toString().toStdString());
    m_device = device ? *device : devices.front();
    offer(m_devices,
          mapped(devices,
                 [](const Device& one) { return std::pair(oneLine(one.id + " " + one.name), QVariant(qt(one.id))); }),
          qt(m_device.id));
    m_devices->setVisible(devices.size() > 1);
    m_name->setText(qt(oneLine(m_device.name)));
    m_when->setText(
        qt(oneLine((whole->host.name.empty() ? "" : whole->host.name + " · ") + runLabel(*whole)).substr(0, 80)));

    const auto run = vitalsOf(*whole, m_device);
    m_tiles = dashboardOf(*run, m_device);
    // Beside a kernel and its yardstick, a tile would only distract.
    const auto planned = std::ranges::count(m_tiles, true, &Tile::planned);
    m_hasTiles = planned > (whole->plan.kernels.empty() ? 0 : 1);
    m_measure->setVisible(planned < std::ssize(m_tiles) && whole->status != RunStatus::Running);
    for (std::size_t i = 0; i < m_tiles.size(); ++i) {
        m_buttons[i]->setTile(m_tiles[i], run);
        m_buttons[i]->setVisible(m_hasTiles && m_tiles[i].planned);
    }
    auto findings = whole->status == RunStatus::Running ? std::vector<Paragraph>() : kernelAnswers(*whole, m_device);
    append(findings, leadingFindings(*whole, m_device));
    findings.resize(std::min(findings.size(), mostFindings));
    if (findings.empty())
        findings.push_back({whole->status == RunStatus::Running ? "Measuring. The findings come when the run ends."
                                                                : "Nothing went wrong. Every figure is below."});
    m_findings->display({findings.begin(), findings.end()});

    Document details{Heading{2, "Every headline"}};
    for (const auto& one : m_workspace.runs())
        append(details, summaryOf(*one));
    std::erase_if(details, [&](const Passage& passage) {
        const auto* paragraph = std::get_if<Paragraph>(&passage);
        return paragraph && std::ranges::any_of(findings, [&](const Paragraph& above) {
                   return above.text.ends_with(". " + paragraph->text);
               });
    });
    m_details->display(details);
    resizeEvent(nullptr);
}

} // namespace clscope
