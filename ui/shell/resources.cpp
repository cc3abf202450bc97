#include "ui/shell/resources.h"

#include "model/results_format.h"

#include <QResource>

// The macro works only outside any namespace.
static void initialiseResources()
{
    Q_INIT_RESOURCE(resources);
}

namespace clscope {

void loadResources()
{
    initialiseResources();
}

RunPtr exampleRun()
{
    loadResources();
    static const auto run =
        std::make_shared<const Run>(parseResults(QResource(":/example-gpu.json").uncompressedData().toStdString()));
    return run;
}

} // namespace clscope
