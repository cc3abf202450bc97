file(GLOB layer CONFIGURE_DEPENDS layer/*.cpp)
add_library(clscope_test_layer MODULE ${layer})
add_library(clscope_stub_driver MODULE stub_driver.cpp)
foreach(module clscope_test_layer clscope_stub_driver)
    target_include_directories(${module} PRIVATE ${OpenCL_INCLUDE_DIRS})
    target_compile_definitions(${module} PRIVATE CL_TARGET_OPENCL_VERSION=300)
endforeach()

add_library(test_settings INTERFACE)
target_include_directories(test_settings INTERFACE .)
target_link_libraries(test_settings INTERFACE clscope_system Qt6::Test)
target_compile_definitions(test_settings INTERFACE SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}"
    LAYER="$<TARGET_FILE:clscope_test_layer>" STUB_DRIVER="$<TARGET_FILE:clscope_stub_driver>")

# clscope_test_program(NAME SOURCES LIBRARIES...)
function(clscope_test_program name sources)
    add_executable(${name} ${sources})
    set_target_properties(${name} PROPERTIES AUTOMOC ON)
    clscope_compile_as(${name} qt -Og 0)
    target_link_libraries(${name} PRIVATE test_settings ${ARGN})
endfunction()

# Every test_*.cpp is a test, labelled with its folder. None is listed by hand, so none can be left out.
function(clscope_tests folder)
    file(GLOB tests CONFIGURE_DEPENDS ${folder}/test_*.cpp)
    clscope_test_program(${folder}_tests "main.cpp;${tests}" ${ARGN})
    foreach(test ${tests})
        cmake_path(GET test STEM name)
        add_test(NAME ${name} COMMAND ${folder}_tests ${name})
        set_tests_properties(${name} PROPERTIES LABELS ${folder} TIMEOUT 900
                             ENVIRONMENT "QT_QPA_PLATFORM=offscreen;QTEST_FUNCTION_TIMEOUT=900000")
    endforeach()
endfunction()

clscope_tests(base clscope_runs clscope_experiments)
clscope_tests(device clscope_runs clscope_kernel_launch)
clscope_tests(kernel clscope_runs clscope_experiments)
clscope_tests(trace clscope_trace_views clscope_trace_start clscope_experiments)
# The recorder shows no symbol of its own.
foreach(source dead_branches kernel_effects kernel_source plain_code read_only_use source_tokens)
    target_sources(trace_tests PRIVATE ../core/trace/recorder/${source}.cpp)
endforeach()
target_include_directories(trace_tests PRIVATE ../core)
clscope_tests(window clscope_ui clscope_experiments Qt6::Charts)

# clscope_label(LABEL TESTS...)
function(clscope_label label)
    list(TRANSFORM ARGN PREPEND test_)
    set_property(TEST ${ARGN} APPEND PROPERTY LABELS ${label})
endfunction()

set(in_process advice analysis comparison_power comparison_reasons core_state dashboard hardware heats history
    host_drift kernel_ranking model pass_queue request_worker simulated_comparisons
    conditions data_flow kept_buffers memory_rules needless_transfers needless_waits overlap host_memory explorer kernel_source phases ranges
    read_only_use replay rules short_launches single_items snippets timeline trace_file tracing_costs turns verdict
    wording)
clscope_label(quick ${in_process} charts layers recorder)
# The longest go first, so that no core idles at the end.
set_tests_properties(test_install test_jobs test_experiments test_kernel_answers test_own_kernel test_tuning test_simulator
                     test_examples PROPERTIES COST 60)
# The sanitizer presets build the target of this name, and run the label.
clscope_label(sanitized ${in_process} recorder)
add_custom_target(sanitized DEPENDS base_tests device_tests kernel_tests trace_tests clscope_test_layer clscope-engine scenes)

# Benchmarks are built on demand, by the target benchmarks. The linter sees them in any case.
foreach(name progress window_speed timeline_speed search_quality verdict_rates)
    clscope_test_program(${name} benchmarks/${name}.cpp clscope_ui)
endforeach()
add_executable(read_probe benchmarks/read_probe.cpp)
target_compile_options(read_probe PRIVATE -O3 -march=native)
target_link_libraries(read_probe PRIVATE Threads::Threads)
add_executable(staging_probe benchmarks/staging_probe.cpp)
target_link_libraries(staging_probe PRIVATE clscope_opencl)
set(benchmarks verdict_rates search_quality progress window_speed timeline_speed read_probe staging_probe)
set_target_properties(${benchmarks} PROPERTIES EXCLUDE_FROM_ALL ON)
add_custom_target(benchmarks DEPENDS ${benchmarks})

foreach(fuzzer fuzz_input fuzz_trace)
    if(CLSCOPE_SANITIZE MATCHES fuzzer)
        add_executable(${fuzzer} ${fuzzer}.cpp)
        target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
    else()
        add_library(${fuzzer} OBJECT EXCLUDE_FROM_ALL ${fuzzer}.cpp)
    endif()
    target_link_libraries(${fuzzer} PRIVATE clscope_trace_views clscope_kernel_answers)
    target_include_directories(${fuzzer} PRIVATE .)
endforeach()

# The test of the installed package builds the example; this puts it before the linter too.
add_library(library_example OBJECT EXCLUDE_FROM_ALL ../examples/library/main.cpp)
target_link_libraries(library_example PRIVATE clscope_experiments)

# Programs to trace.
add_subdirectory(../examples/trace ${PROJECT_BINARY_DIR}/examples)
function(clscope_traced name source)
    file(GLOB sources CONFIGURE_DEPENDS trace/traced/${source}.cpp trace/traced/${source}/*.cpp)
    add_executable(${name} ${sources})
    target_compile_options(${name} PRIVATE ${ARGN})
    target_include_directories(${name} PRIVATE ${OpenCL_INCLUDE_DIRS})
    target_link_libraries(${name} PRIVATE ${CMAKE_DL_LIBS} $<$<NOT:$<STREQUAL:${source},opener>>:OpenCL::OpenCL>)
    set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/traced)
endfunction()
clscope_traced(scenes scenes -g)
clscope_traced(generated generated -g -O1)
clscope_traced(habits habits -g)
clscope_traced(feedback feedback)
clscope_traced(hosts hosts -g -O1)
clscope_traced(watchful watchful -O0)
clscope_traced(random_calls random_calls -O0)
clscope_traced(opener opener)
clscope_traced(captured captured)
clscope_traced(wrapped_plain wrapped -g -O0)
clscope_traced(wrapped_inlined wrapped -g -O2)
clscope_traced(wrapped_split wrapped -g -O2 -gsplit-dwarf)
clscope_traced(wrapped_lto wrapped -g -O2 -flto)
target_link_options(wrapped_lto PRIVATE -g -O2 -flto)
clscope_traced(with_rpath wrapped -O0)
target_link_options(with_rpath PRIVATE LINKER:--disable-new-dtags)
set_target_properties(with_rpath PROPERTIES BUILD_RPATH $ORIGIN/own)
