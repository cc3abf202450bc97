clscope_room(model -Og 6 PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_compile_definitions(clscope_model PRIVATE CLSCOPE_VERSION="${PROJECT_VERSION}")

# The JSON readers are the slowest files to compile, and must not share a batch.
set_source_files_properties(model/protocol.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

clscope_room(display -Og 8 PUBLIC clscope_model)
clscope_room(system -Og 8 PUBLIC clscope_model)

clscope_room(opencl -O2 8 PUBLIC clscope_system OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(clscope_opencl PUBLIC CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
# Users copy it into their own programs, so it must compile with no help from its neighbours.
set_source_files_properties(opencl/staged_transfer.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

clscope_room(measure -O2 6 PUBLIC clscope_opencl)
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/kernels/*.cl)
clscope_embed(clscope_measure kernelSource ${kernels})
# Filling and checking must keep up with the fastest links, which takes the vectoriser.
set_source_files_properties(measure/pattern.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)

clscope_room(experiments/roles -Og 1 PUBLIC clscope_model)
# The installed experiments/support.h includes fmt.
clscope_room(experiments -O1 6 PUBLIC clscope_measure $<INSTALL_INTERFACE:fmt::fmt-header-only>)

clscope_room(analysis -Og 5 PUBLIC clscope_model clscope_display clscope_roles
             PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

clscope_room(runs -Og 6 PUBLIC clscope_system clscope_display Qt6::Core)
target_compile_definitions(clscope_runs PUBLIC QT_NO_KEYWORDS)
