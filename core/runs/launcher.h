// A program that the window traces: starting it, reading what it prints, and stopping it.
#pragma once

#include "system/terminal.h"
#include "trace/request/request.h"

#include <QProcess>
#include <QStringDecoder>

namespace clscope {

/// Ours as it was the first time that this was called, before we changed it for our own ends.
const QProcessEnvironment& environmentForPrograms();

/// As the user typed it.
struct Launch {
    std::string command;
    std::string folder;
    std::string variables; ///< NAME=VALUE, a line each
    trace::Timing timing = trace::Timing::Automatic;
    std::string capture; ///< KERNEL:N
    std::string captureTo;
    bool waits = false; ///< the recording begins when it is asked to
    int runs = 1;       ///< in a row, each with a Launcher of its own
};

class Launcher : public QObject {
    Q_OBJECT

public:
    /// Records into a new file of the history. Throws InputError and SaveError.
    explicit Launcher(const Launch& launch);
    ~Launcher() override;

    const std::string& file() const { return m_file; }
    /// Asks the program and its children to end, and kills the program if it has not after two seconds.
    void stop();

Q_SIGNALS:
    void printed(const QString& text);
    void finished();

private:
    void readOutput();
    void kill() const;

    std::string m_file;
    Terminal m_terminal;
    QProcess m_engine;
    QStringDecoder m_decode{QStringDecoder::Utf8}; ///< holds over a character that a read has cut
};

} // namespace clscope
