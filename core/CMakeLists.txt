# What every job needs.

clscope_room(model -Og 0 PRIVATE $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)
target_include_directories(clscope_model PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(clscope_model PRIVATE CLSCOPE_VERSION="${PROJECT_VERSION}")
# The JSON readers are the slowest files to compile, and must not share a batch.
set_source_files_properties(model/protocol.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

clscope_room(display -Og 0 PUBLIC clscope_model)
clscope_room(system -Og 0 PUBLIC clscope_model)

clscope_room(opencl -O2 0 PUBLIC clscope_system clscope_kernel_setup OpenCL::OpenCL Threads::Threads ${CMAKE_DL_LIBS})
target_compile_definitions(clscope_opencl PUBLIC CL_TARGET_OPENCL_VERSION=300 CL_USE_DEPRECATED_OPENCL_1_2_APIS)
# Users copy it into their own programs, so it must compile with no help from its neighbours.
set_source_files_properties(opencl/staged_transfer.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

# Measuring a device.

clscope_room(measure -O2 0 PUBLIC clscope_opencl)
file(GLOB kernels CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/resources/kernels/*.cl)
clscope_embed(clscope_measure kernelSource ${kernels})
# Filling and checking must keep up with the fastest links, which takes the vectoriser.
set_source_files_properties(measure/pattern.cpp PROPERTIES COMPILE_OPTIONS -O3 SKIP_PRECOMPILE_HEADERS ON)

clscope_room(experiments/roles -Og 0 PUBLIC clscope_model)
set_target_properties(clscope_experiments_roles PROPERTIES EXPORT_NAME roles)
# The installed experiments/support.h includes fmt.
clscope_room(experiments -O1 13 PUBLIC clscope_measure $<INSTALL_INTERFACE:fmt::fmt-header-only>)
# A run's report quotes the answers about its kernels, which are themselves documents.
clscope_room(analysis -Og 10 PUBLIC clscope_display clscope_experiments_roles clscope_kernel_setup
             PRIVATE clscope_kernel_answers $<BUILD_INTERFACE:nlohmann_json::nlohmann_json>)

# A user's kernel.

clscope_room(kernel/setup -Og 0 PUBLIC clscope_model)
target_include_directories(clscope_kernel_setup PRIVATE ${OpenCL_INCLUDE_DIRS})
# A Plan holds set-ups, so model/kernel_setup.h declares what this room works out from one.
target_link_libraries(clscope_model INTERFACE $<LINK_ONLY:clscope_kernel_setup>)
set_target_properties(clscope_model PROPERTIES LINK_INTERFACE_MULTIPLICITY 3)
clscope_room(kernel/files -Og 0 PUBLIC clscope_kernel_setup clscope_system PRIVATE Qt6::Core)
clscope_room(kernel/launch -O1 0 PUBLIC clscope_experiments)
set_source_files_properties(kernel/launch/pictures.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
clscope_room(kernel/answers -Og 0 PUBLIC clscope_analysis)
clscope_room(kernel/tuning -Og 0 PUBLIC clscope_kernel_answers clscope_kernel_counts)
set_source_files_properties(kernel/tuning/surrogate.cpp PROPERTIES COMPILE_OPTIONS -O2 SKIP_PRECOMPILE_HEADERS ON)
clscope_room(kernel/counts -Og 0 PUBLIC clscope_kernel_setup PRIVATE nlohmann_json::nlohmann_json)
clscope_room(kernel/explain -Og 0 PUBLIC clscope_kernel_counts clscope_analysis PRIVATE nlohmann_json::nlohmann_json)
include(${PROJECT_SOURCE_DIR}/cmake/Oclgrind.cmake)
if(TARGET oclgrind)
    clscope_room(kernel/simulate -O1 0 PUBLIC clscope_kernel_counts clscope_kernel_launch PRIVATE oclgrind)
    set_target_properties(clscope_kernel_simulate PROPERTIES DISABLE_PRECOMPILE_HEADERS ON)
endif()

# Tracing a program.

add_library(clscope_trace_format INTERFACE)
clscope_expose(clscope_trace_format trace/format INTERFACE)
add_subdirectory(trace/recorder)

clscope_room(trace/read -O2 0 PUBLIC clscope_system clscope_trace_format)
clscope_room(trace/request -Og 0 PUBLIC clscope_trace_read)
clscope_room(trace/replay -O2 0 PUBLIC clscope_trace_read)
clscope_room(trace/flow -O2 0 PUBLIC clscope_trace_read)
clscope_room(trace/host -O2 0 PUBLIC clscope_trace_read)
clscope_room(trace/rules -O2 0 PUBLIC clscope_trace_host clscope_trace_replay clscope_trace_flow clscope_analysis)
clscope_room(trace/views -Og 0 PUBLIC clscope_trace_rules PRIVATE nlohmann_json::nlohmann_json)
# The timeline walks every event.
set_source_files_properties(trace/views/timeline.cpp PROPERTIES COMPILE_OPTIONS -O2)

# libdw is linked in, like all else that the engine needs and a server may lack.
pkg_check_modules(DW REQUIRED libdw)
list(REMOVE_ITEM DW_STATIC_LIBRARIES pthread dl)
clscope_room(trace/symbols -O1 0 PUBLIC clscope_trace_read
             PRIVATE -Wl,-Bstatic ${DW_STATIC_LIBRARIES} -Wl,-Bdynamic ${CMAKE_DL_LIBS})
clscope_room(trace/sampling -O2 0 PUBLIC clscope_trace_symbols)
clscope_room(trace/start -Og 0 PUBLIC clscope_trace_request clscope_trace_sampling clscope_kernel_setup Threads::Threads)
add_dependencies(clscope_trace_start clscope_recorder)
set(recorder ${CMAKE_CURRENT_BINARY_DIR}/trace/recorder/libclscope_recorder.so)
set_source_files_properties(trace/start/injection.cpp PROPERTIES OBJECT_DEPENDS ${recorder}
                            COMPILE_DEFINITIONS CLSCOPE_RECORDER="${recorder}")

# Engines, history and ssh, for all three.

clscope_room(runs -Og 7 PUBLIC clscope_trace_rules clscope_trace_request clscope_kernel_tuning clscope_kernel_files
             clscope_kernel_explain Qt6::Core)
set_target_properties(clscope_runs PROPERTIES AUTOMOC ON)
target_compile_definitions(clscope_runs PUBLIC QT_NO_KEYWORDS)
