// libFuzzer's target: any text is refused with a message, or read, written back the same and fit for every analysis.
#include "analysis/advice.h"
#include "analysis/comparison.h"
#include "analysis/phase_export.h"
#include "analysis/report.h"
#include "model/errors.h"
#include "model/results_format.h"
#include "model/sizes.h"

#include <cstdlib>

using namespace clscope;

extern "C" int LLVMFuzzerTestOneInput(const char* data, std::size_t size)
{
    const std::string_view text(data, size);
    try {
        const auto sizes = parseSizes(text);
        if (parseSizes(formatSizes(sizes)) != sizes)
            std::abort();
    } catch (const InputError&) {
    }
    try {
        const auto run = std::make_shared<const Run>(parseResults(text));
        if (parseResults(resultsText(*run)).series != run->series)
            std::abort();
        plainText(reportOf({run}, {}));
        adviceJson(*run, {3 * MiB});
        comparisonJson(compareRuns({run}, {run}));
        traceText({run});
    } catch (const InputError&) {
    }
    return 0;
}
