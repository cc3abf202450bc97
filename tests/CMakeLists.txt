file(GLOB layer CONFIGURE_DEPENDS layer/*.cpp)
add_library(clscope_test_layer MODULE ${layer})
add_library(clscope_stub_driver MODULE stub_driver.cpp)
foreach(module clscope_test_layer clscope_stub_driver)
    target_include_directories(${module} PRIVATE ${OpenCL_INCLUDE_DIRS})
    target_compile_definitions(${module} PRIVATE CL_TARGET_OPENCL_VERSION=300)
endforeach()

# clscope_qt_program(PATH LIBRARIES...) is a test or a benchmark, named after its file.
function(clscope_qt_program path)
    cmake_path(GET path STEM name)
    add_executable(${name} ${path})
    set_target_properties(${name} PROPERTIES AUTOMOC ON)
    clscope_compile_as(${name} qt -Og 1)
    target_include_directories(${name} PRIVATE .)
    target_link_libraries(${name} PRIVATE clscope_system Qt6::Test ${ARGN})
    target_compile_definitions(${name} PRIVATE SOURCE_DIR="${PROJECT_SOURCE_DIR}" BINARY_DIR="${PROJECT_BINARY_DIR}"
        LAYER="$<TARGET_FILE:clscope_test_layer>" STUB_DRIVER="$<TARGET_FILE:clscope_stub_driver>")
endfunction()

# A test's label is its folder.
function(clscope_test path)
    clscope_qt_program(${path} ${ARGN})
    cmake_path(GET path STEM name)
    cmake_path(GET path PARENT_PATH folder)
    add_test(NAME ${name} COMMAND ${name})
    set_tests_properties(${name} PROPERTIES LABELS ${folder}
                         ENVIRONMENT "QT_QPA_PLATFORM=offscreen;QTEST_FUNCTION_TIMEOUT=900000")
endfunction()

clscope_test(program/test_experiments.cpp)
clscope_test(program/test_faults.cpp)
clscope_test(program/test_oclgrind.cpp)
clscope_test(program/test_own_kernel.cpp)
clscope_test(program/test_command_line.cpp)
clscope_test(program/test_remote.cpp)
clscope_test(program/test_install.cpp)
clscope_test(window/test_window.cpp clscope_ui)
clscope_test(core/test_model.cpp clscope_measure)
clscope_test(core/test_analysis.cpp clscope_analysis clscope_experiments)
clscope_test(core/test_request_worker.cpp clscope_experiments)
clscope_test(core/test_pass_queue.cpp clscope_runs clscope_experiments)
clscope_test(core/test_history.cpp clscope_runs clscope_experiments)
clscope_test(program/test_layers.cpp)
clscope_test(program/test_compare.cpp clscope_experiments)
clscope_test(window/test_charts.cpp clscope_ui clscope_experiments Qt6::Charts)
add_custom_target(core_tests DEPENDS test_model test_analysis test_request_worker test_pass_queue test_history
                  clscope_test_layer)

clscope_qt_program(benchmarks/window_speed.cpp clscope_ui)

if(CLSCOPE_SANITIZE MATCHES fuzzer)
    add_executable(fuzz_input fuzz_input.cpp)
    target_link_options(fuzz_input PRIVATE -fsanitize=fuzzer)
else()
    add_library(fuzz_input OBJECT fuzz_input.cpp)
endif()
target_link_libraries(fuzz_input PRIVATE clscope_analysis)

# The test of the installed package builds the example; this puts it before the linter too.
add_library(library_example OBJECT EXCLUDE_FROM_ALL ../examples/library/main.cpp)
target_link_libraries(library_example PRIVATE clscope_experiments)
