add_executable(clscope-engine engine_main.cpp)
target_link_libraries(clscope-engine PRIVATE clscope_experiments)

file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp commands/*.h)
add_executable(clscope main.cpp ${commands})
target_include_directories(clscope PRIVATE .)
target_link_libraries(clscope PRIVATE clscope_ui CLI11::CLI11)
add_dependencies(clscope clscope-engine)
clscope_unity(clscope)
