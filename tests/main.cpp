// Runs the test that its first argument names. The other arguments are QtTest's.
#include "support.h"

#include <QApplication>

std::map<std::string, std::function<std::unique_ptr<QObject>()>>& clscope::testClasses()
{
    static std::map<std::string, std::function<std::unique_ptr<QObject>()>> classes;
    return classes;
}

int main(int argc, char** argv)
{
    const auto& classes = clscope::testClasses();
    if (argc < 2 || !classes.contains(argv[1])) {
        for (const auto& [name, make] : classes)
            std::puts(name.c_str());
        return 2;
    }
    const auto& make = classes.at(argv[1]);
    argv[1] = argv[0];
    --argc;
    ++argv;
    const QApplication application(argc, argv);
    QApplication::setAttribute(Qt::AA_Use96Dpi);
    return QTest::qExec(make().get(), argc, argv);
}
