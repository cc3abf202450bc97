cmake_minimum_required(VERSION 3.22)
project(UsesCLScope LANGUAGES CXX)

find_package(CLScope 1.0 REQUIRED)
add_executable(uses-clscope main.cpp)
target_link_libraries(uses-clscope PRIVATE CLScope::experiments)
