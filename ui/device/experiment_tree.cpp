#include "ui/device/experiment_tree.h"

#include "ui/shell/qt_text.h"

namespace clscope {
namespace {

std::string selectorIn(const QTreeWidgetItem* item)
{
    return item->data(0, Qt::UserRole).toString().toStdString();
}

void collect(const QTreeWidgetItem* parent, Strings& selectors)
{
    for (int i = 0; i < parent->childCount(); ++i)
        if (parent->child(i)->checkState(0) == Qt::Checked)
            selectors.push_back(selectorIn(parent->child(i)));
        else
            collect(parent->child(i), selectors);
}

} // namespace

ExperimentTree::ExperimentTree()
{
    setHeaderHidden(true);
}

void ExperimentTree::setCatalogue(const Catalogue& catalogue)
{
    const QSignalBlocker quiet(this);
    clear();
    const auto add = [](QTreeWidgetItem* parent, const std::string& title, const std::string& selector,
                        const std::string& tip) {
        auto* item = new QTreeWidgetItem(parent, {qt(title)});
        item->setFlags(item->flags() | Qt::ItemIsAutoTristate);
        item->setCheckState(0, Qt::Unchecked);
        item->setData(0, Qt::UserRole, qt(selector));
        item->setToolTip(0, plainTip(tip.empty() ? selector : selector + ": " + tip));
        return item;
    };
    QTreeWidgetItem* family = nullptr;
    for (const auto& experiment : catalogue) {
        if (!family || selectorIn(family) != familyOf(experiment.id))
            family = add(invisibleRootItem(), experiment.family, familyOf(experiment.id), "");
        auto* item = add(family, experiment.title, experiment.id, experiment.measures + " " + experiment.reading);
        for (const auto& variant : experiment.variants)
            if (experiment.variants.size() > 1)
                add(item, variant.title, experiment.id + "/" + variant.name, variant.calls);
    }
    if (topLevelItemCount() > 0)
        topLevelItem(0)->setExpanded(true);
}

Strings ExperimentTree::selectors() const
{
    Strings selectors;
    collect(invisibleRootItem(), selectors);
    return selectors;
}

void ExperimentTree::tick(const Strings& selectors)
{
    const QSignalBlocker quiet(this);
    // Parents come before their children, and pass their state down.
    for (QTreeWidgetItemIterator item(this); *item; ++item)
        if (const bool wanted = contains(selectors, selectorIn(*item)); wanted || !(*item)->parent())
            (*item)->setCheckState(0, wanted ? Qt::Checked : Qt::Unchecked);
}

} // namespace clscope
