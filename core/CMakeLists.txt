clscope_library(model PUBLIC fmt::fmt PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_definitions(clscope_model PRIVATE CLSCOPE_VERSION="${PROJECT_VERSION}")

clscope_library(system PUBLIC clscope_model)

clscope_library(opencl PUBLIC clscope_system OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(clscope_opencl PUBLIC CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
