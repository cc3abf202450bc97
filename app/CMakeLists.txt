add_executable(clscope-engine engine_main.cpp)
target_link_libraries(clscope-engine PRIVATE clscope_experiments)
