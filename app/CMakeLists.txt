add_executable(clscope-engine engine_main.cpp engine_trace.cpp)
clscope_compile_as(clscope-engine core -Og 2)
target_compile_options(clscope-engine PRIVATE -fPIC) # as the precompiled headers are
target_link_libraries(clscope-engine PRIVATE clscope_kernel_launch clscope_trace_start clscope_trace_views CLI11::CLI11)
# A server may have an older C++ library, and a driver may bring a newer one of its own.
if(NOT CLSCOPE_SANITIZE)
    target_link_options(clscope-engine PRIVATE -static-libstdc++ -static-libgcc LINKER:--exclude-libs,ALL)
endif()

file(GLOB commands CONFIGURE_DEPENDS commands/*.cpp commands/*.h)
add_executable(clscope main.cpp ${commands})
target_include_directories(clscope PRIVATE .)
target_link_libraries(clscope PRIVATE clscope_ui CLI11::CLI11)
add_dependencies(clscope clscope-engine)
clscope_compile_as(clscope qt -Og 0)

if(TARGET clscope_kernel_simulate)
    add_executable(clscope-simulator simulator_main.cpp)
    clscope_compile_as(clscope-simulator core -Og 0)
    target_compile_options(clscope-simulator PRIVATE -fPIC)
    target_link_libraries(clscope-simulator PRIVATE clscope_kernel_simulate)
    add_dependencies(clscope clscope-simulator)
endif()
