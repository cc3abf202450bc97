#include "ui/shell/recent.h"

#include "runs/history.h"
#include "ui/shell/qt_text.h"

#include <QFileInfo>
#include <QSettings>

namespace clscope {

void rememberFile(const std::string& path)
{
    constexpr int most = 8;
    const auto whole = QFileInfo(qt(path)).absoluteFilePath();
    if (whole.startsWith(qt(historyFolder()))) // the history lists its own
        return;
    auto files = QSettings().value("recent").toStringList();
    files.removeAll(whole);
    files.prepend(whole);
    QSettings().setValue("recent", files.mid(0, most));
}

Strings recentFiles()
{
    Strings files;
    for (const auto& file : QSettings().value("recent").toStringList())
        if (QFileInfo::exists(file))
            files.push_back(file.toStdString());
    return files;
}

} // namespace clscope
