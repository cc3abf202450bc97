clscope_room(model -Og 6 PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(clscope_model PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(clscope_model PRIVATE CLSCOPE_VERSION="${PROJECT_VERSION}")

# The JSON readers are the slowest files to compile, and must not share a batch.
set_source_files_properties(model/protocol.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

clscope_room(display -Og 8 PUBLIC clscope_model)
clscope_room(system -Og 0 PUBLIC clscope_model)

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

set_source_files_properties(experiments/own_pictures.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
clscope_room(analysis -Og 5 PUBLIC clscope_model clscope_display clscope_roles
             PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

add_library(clscope_format INTERFACE)
clscope_expose(clscope_format trace/format INTERFACE)
add_subdirectory(recorder)

clscope_room(trace -O2 6 PUBLIC clscope_system)
clscope_room(rules -O1 8 PUBLIC clscope_trace clscope_analysis)
clscope_room(profile -Og 5 PUBLIC clscope_rules PRIVATE nlohmann_json::nlohmann_json)

# The timeline walks every event.
set_source_files_properties(profile/timeline.cpp PROPERTIES COMPILE_OPTIONS -O2)

# libdw is linked in, like all else that the engine needs and a server may lack.
pkg_check_modules(DW REQUIRED libdw)
list(REMOVE_ITEM DW_STATIC_LIBRARIES pthread dl)
clscope_room(tracer -Og 0 PUBLIC clscope_trace PRIVATE -Wl,-Bstatic ${DW_STATIC_LIBRARIES} -Wl,-Bdynamic ${CMAKE_DL_LIBS})
# It sees the model's Note, which is not the trace's.
set_source_files_properties(tracer/capture.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
add_dependencies(clscope_tracer clscope_recorder)
set(recorder ${CMAKE_CURRENT_BINARY_DIR}/recorder/libclscope_recorder.so)
set_source_files_properties(tracer/injection.cpp PROPERTIES OBJECT_DEPENDS ${recorder}
                            COMPILE_DEFINITIONS CLSCOPE_RECORDER="${recorder}")

clscope_room(runs -Og 7 PUBLIC clscope_rules Qt6::Core)
target_compile_definitions(clscope_runs PUBLIC QT_NO_KEYWORDS)
