// The window's dialogs for saving. Each says what it saved, or why it could not, in the banner.
#pragma once

#include "kernel/explain/explanation.h"
#include "system/file_formats.h"
#include "trace/views/profile.h"
#include "ui/shell/widgets.h"

namespace clscope {

struct Saving {
    QWidget* window;
    Banner* banner;

    void chart(const Figure& figure) const;
    void report(const Runs& runs) const;
    void results(const RunPtr& run) const;
    void comparison(const Document& document) const;
    void profile(const trace::Profile& profile) const;
    void explanation(const explain::Explanation& explanation) const;
    void kernelSetup(const KernelSetup& setup) const;

private:
    /// `options` goes below the file dialog's own controls.
    void ask(const QString& title, const std::string& name, const FileFormats& formats, QLayout* options,
             const std::function<void(const std::string&)>& save) const;
};

} // namespace clscope
