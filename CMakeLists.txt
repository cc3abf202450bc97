cmake_minimum_required(VERSION 3.22)
project(CLScope VERSION 1.0.0 DESCRIPTION "Desktop profiler for OpenCL devices" LANGUAGES CXX)

option(CLSCOPE_TESTS "Build the tests and benchmarks" ON)
option(CLSCOPE_WERROR "Treat warnings as errors" ON)
set(CLSCOPE_SANITIZE "" CACHE STRING "What to give -fsanitize, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
add_compile_options(-fno-semantic-interposition) # or no function that another file can call would be inlined
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
string(REPLACE -O3 -O2 CMAKE_CXX_FLAGS_RELEASE "${CMAKE_CXX_FLAGS_RELEASE}")

# Designated initialisers leave members to their defaults on purpose.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers $<$<BOOL:${CLSCOPE_WERROR}>:-Werror>)
# GCC 12 reports overlaps and overflows that do not exist inside std::string and std::vector.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 13)
    add_compile_options(-Wno-restrict -Wno-maybe-uninitialized)
endif()

# GCC spends a fifth of its time collecting its own garbage, unless it may first use some memory.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU)
    add_compile_options(--param=ggc-min-heapsize=900000)
endif()

# Clang reports libstdc++ 12's own use of get_temporary_buffer.
if(CMAKE_CXX_COMPILER_ID STREQUAL Clang)
    add_compile_options(-Wno-deprecated-declarations)
endif()

if(CLSCOPE_SANITIZE)
    add_compile_options(-fsanitize=${CLSCOPE_SANITIZE} -fno-sanitize-recover=all -g1)
    add_link_options(-fsanitize=${CLSCOPE_SANITIZE})
    add_compile_definitions(CLSCOPE_SANITIZED)
endif()

include(GNUInstallDirs)
include(cmake/Rooms.cmake)

find_package(Threads REQUIRED)
find_package(OpenCL REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(CLI11 REQUIRED)
find_package(Qt6 6.4 REQUIRED COMPONENTS Core Widgets Charts DBus Svg Test)

clscope_precompile(core)
clscope_precompile(qt LIBRARIES Qt6::Widgets HEADERS <QApplication> <QPainter> <QTimer> <QTreeWidget>)
target_compile_definitions(clscope_qt_settings INTERFACE QT_NO_KEYWORDS)

add_subdirectory(core)
add_subdirectory(ui)
add_subdirectory(app)
add_subdirectory(packaging)

if(CLSCOPE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
