#include "engine_trace.h"

#include "model/errors.h"
#include "model/formatted.h"
#include "profile/profile.h"
#include "system/file_formats.h"
#include "trace/reader.h"
#include "tracer/tracer.h"

#include <unistd.h>

namespace clscope {

int traceAsEngine(const Strings& arguments)
{
    int status = launch_status::cannotStart;
    try {
        auto request = trace::parseRequest(arguments);
        if (request.file.empty())
            request.file = formatted("clscope-{}.cltrace", ::getpid());
        formatOf(request.file, {FileFormat::Trace});
        status = tracer::record(request).status;
        if (!request.quiet)
            std::fprintf(stderr, "\n%s\nThe trace is in %s.\n",
                         plainText(briefOf(profileOf(request.file, trace::readTrace(request.file)))).c_str(),
                         oneLine(request.file).c_str());
    } catch (const std::runtime_error& error) {
        std::fprintf(stderr, "clscope: %s\n", error.what());
        if (const auto* launch = dynamic_cast<const LaunchError*>(&error))
            status = launch->status;
    }
    return status;
}

} // namespace clscope
