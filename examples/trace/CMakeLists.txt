# A program for each habit that has a price. They are built with debug information, so that findings name their lines.
cmake_minimum_required(VERSION 3.22)
project(TraceExamples LANGUAGES CXX)
find_package(OpenCL REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source ${sources})
    cmake_path(GET source STEM name)
    add_executable(${name} ${source})
    target_compile_features(${name} PRIVATE cxx_std_17)
    target_compile_options(${name} PRIVATE -g)
    target_link_libraries(${name} PRIVATE OpenCL::OpenCL)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
endforeach()
