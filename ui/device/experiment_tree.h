// The catalogue as a tree to tick: families, experiments and curves.
#pragma once

#include "model/catalogue.h"

#include <QTreeWidget>

namespace clscope {

class ExperimentTree : public QTreeWidget {
public:
    ExperimentTree();

    void setCatalogue(const Catalogue& catalogue);
    /// As few as say what is ticked.
    Strings selectors() const;
    void tick(const Strings& selectors);
};

} // namespace clscope
