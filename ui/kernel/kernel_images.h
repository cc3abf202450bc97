// What a kernel does to a picture: its input, its output, and where they differ.
#pragma once

#include "model/kernel_setup.h"

#include <QImage>
#include <QTemporaryDir>
#include <QWidget>
#include <optional>

namespace clscope {

class KernelImages : public QWidget {
public:
    /// Has the next run of the kernel save its images, if one of them comes from a file. Noise is not worth showing.
    void prepare(KernelSetup& setup, const KernelSignature& kernel);
    /// Shows what that run has saved. False if there is nothing.
    bool load();
    void clear();

protected:
    void paintEvent(QPaintEvent* event) override;

private:
    std::optional<QTemporaryDir> m_folder; ///< made for the first kernel that has an image
    QString m_input;                       ///< the paths that the run writes
    QString m_output;
    std::vector<std::pair<QString, QImage>> m_shown; ///< under their captions
};

} // namespace clscope
