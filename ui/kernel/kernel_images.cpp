#include "ui/kernel/kernel_images.h"

#include "kernel/setup/arguments.h"
#include "ui/shell/qt_text.h"

#include <QPainter>

namespace clscope {
namespace {

QImage differenceOf(const QImage& input, const QImage& output)
{
    auto difference = input.convertToFormat(QImage::Format_RGB32);
    QPainter painter(&difference);
    painter.setCompositionMode(QPainter::CompositionMode_Difference);
    painter.drawImage(0, 0, output.convertToFormat(QImage::Format_RGB32));
    painter.end();
    return difference;
}

} // namespace

void KernelImages::prepare(KernelSetup& setup, const KernelSignature& kernel)
{
    clear();
    for (const auto& argument : kernel.arguments) {
        if (argument.kind != ArgumentKind::Image)
            continue;
        if (!m_folder)
            m_folder.emplace();
        const auto stem = m_folder->filePath(qt(argument.name));
        const auto given = givenFor(setup.arguments, kernel, argument);
        if (m_input.isEmpty() && !argument.writeOnly && given && !parseBufferSetting(*given).file.empty())
            m_input = stem + ".input.png";
        if (m_output.isEmpty() && !argument.readOnly)
            m_output = stem + ".png";
    }
    if (!m_input.isEmpty() && !m_output.isEmpty() && m_folder->isValid())
        setup.dumpTo = m_folder->path().toStdString();
}

bool KernelImages::load()
{
    m_shown.clear();
    const auto read = [](const QString& path) { return path.isEmpty() ? QImage() : QImage(path); };
    if (const auto input = read(m_input), output = read(m_output); !input.isNull() && !output.isNull()) {
        m_shown = {{"Input", input}, {"Output", output}};
        if (input.size() == output.size())
            m_shown.emplace_back("Difference", differenceOf(input, output));
    }
    QStringList captions;
    for (auto& [caption, image] : m_shown)
        captions << (caption += QString(", %1 × %2").arg(image.width()).arg(image.height()));
    setAccessibleDescription(captions.join("; "));
    update();
    return !m_shown.empty();
}

void KernelImages::clear()
{
    for (auto* path : {&m_input, &m_output})
        if (!path->isEmpty())
            QFile::remove(std::exchange(*path, {}));
}

void KernelImages::paintEvent(QPaintEvent*)
{
    QPainter painter(this);
    painter.setRenderHint(QPainter::SmoothPixmapTransform);
    QRect cell(0, 0, width(), height() / std::max(1, static_cast<int>(m_shown.size())));
    for (const auto& [caption, image] : m_shown) {
        painter.drawText(cell.adjusted(0, 4, 0, 0), Qt::AlignHCenter, caption);
        const auto room = cell.adjusted(6, fontMetrics().height() + 8, -6, -2);
        QRect place({}, image.size().scaled(room.size(), Qt::KeepAspectRatio));
        place.moveCenter(room.center());
        painter.drawImage(place, image);
        cell.translate(0, cell.height());
    }
}

} // namespace clscope
