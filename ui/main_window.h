#pragma once
#include "model/text.h"
#include <QMainWindow>
namespace clscope {
struct MainWindow : QMainWindow {
    void open(const Strings&) {}
};
} // namespace clscope
