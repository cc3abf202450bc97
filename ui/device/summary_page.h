// The Summary tab: findings, the dashboard and every headline; or, with no results, the start page.
#pragma once

#include "ui/device/page.h"
#include "ui/device/start_page.h"
#include "ui/device/tile_button.h"

#include <QComboBox>
#include <QPushButton>
#include <QStackedWidget>

namespace clscope {

class SummaryPage : public Page {
    Q_OBJECT

public:
    explicit SummaryPage(Workspace& workspace);

    StartPage* const start;

Q_SIGNALS:
    void chartWanted(const std::string& experiment);
    void measuringWanted(const clscope::Device& device);

protected:
    void refresh() override;
    void resizeEvent(QResizeEvent*) override;

private:
    QWidget* makeDashboard();
    void openTile(std::size_t index);

    QStackedWidget* m_stack = new QStackedWidget;
    QLabel* m_name = named(enlarge(plainLabel(), 1.25), "Device of the results");
    QPushButton* m_measure = button("Measure the whole device", [this] { Q_EMIT measuringWanted(Device(m_device)); });
    QLabel* m_when = named(plainLabel(), "Run on show");
    QComboBox* m_devices = named(new QComboBox, "Device of the dashboard");
    DocumentView* m_findings = named(new DocumentView, "Findings about the device");
    QWidget* m_glance = new QWidget; ///< what fills the page before it is scrolled
    QGridLayout* m_grid = new QGridLayout;
    std::vector<TileButton*> m_buttons;
    DocumentView* m_details = named(new DocumentView, "Summary");
    Device m_device;
    std::vector<Tile> m_tiles;
    bool m_hasTiles = true;
};

} // namespace clscope
