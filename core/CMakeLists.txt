clscope_library(model PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_definitions(clscope_model PRIVATE CLSCOPE_VERSION="${PROJECT_VERSION}")

clscope_library(system PUBLIC clscope_model)

clscope_library(opencl PUBLIC clscope_system OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(clscope_opencl PUBLIC CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)

clscope_library(measure PUBLIC clscope_opencl)
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/kernels/*.cl)
clscope_embed(clscope_measure kernelSource ${kernels})
# Filling and checking must keep up with the fastest links, which takes the vectoriser.
set_source_files_properties(measure/pattern.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_UNITY_BUILD_INCLUSION ON)

clscope_library(experiments PUBLIC clscope_measure)

clscope_library(analysis PUBLIC clscope_model PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

clscope_library(runs PUBLIC clscope_system Qt6::Core)
target_compile_definitions(clscope_runs PUBLIC QT_NO_KEYWORDS)
