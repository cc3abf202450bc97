# The installed headers. Each is a promise, so none is added here unless it is meant as one.

# Meant for use.
set(public_headers
    analysis/advice.h analysis/comparison.h analysis/document.h analysis/figure.h analysis/outliers.h
    analysis/report.h analysis/routes.h display/labels.h display/property_rows.h experiments/catalogue.h
    measure/bench.h measure/bench_registry.h measure/checks.h measure/experiment.h measure/outcomes.h
    measure/request_worker.h measure/series_pass.h model/catalogue.h model/device.h model/errors.h
    model/kernel_setup.h model/plan.h model/protocol.h model/results_format.h model/run.h model/selection.h
    model/sizes.h model/statistics.h model/text.h model/units.h opencl/staged_transfer.h system/icd.h)

# Installed because those include them, or because release 1.0 did. They keep compiling, and gain nothing new.
set(kept_headers
    analysis/findings.h analysis/kernel_findings.h analysis/pairing.h experiments/async_copy.h
    experiments/own_buffer.h experiments/own_kernel.h experiments/probes.h experiments/support.h
    measure/device_clock.h measure/lab.h measure/memory.h measure/pattern.h measure/pool.h measure/runner.h
    measure/sampler.h measure/stopwatch.h measure/sweep.h measure/tuning.h model/expression.h
    model/kernel_arguments.h model/properties.h opencl/api.h opencl/drivers.h opencl/names.h opencl/program.h
    opencl/properties.h opencl/queue.h opencl/signatures.h system/files.h system/host.h system/process.h
    analysis/phase_export.h kernel/answers/findings.h kernel/launch/buffer.h kernel/launch/contents.h
    kernel/launch/experiments.h system/pinned_threads.h
    kernel/setup/arguments.h kernel/setup/expression.h)

# What release 1.0 declared under another name, or in another header, lies in released/. It is appended to the
# installed header of the same name, so that users keep it and the project itself cannot see it.
foreach(header ${public_headers} ${kept_headers})
    set(text "")
    foreach(part ${PROJECT_SOURCE_DIR}/core/${header} ${CMAKE_CURRENT_SOURCE_DIR}/released/${header})
        if(EXISTS ${part})
            list(APPEND text ${part})
        endif()
    endforeach()
    set(whole ${CMAKE_CURRENT_BINARY_DIR}/include/${header})
    cmake_path(GET header PARENT_PATH room)
    file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/include/${room})
    list(JOIN text "\" \"" parts)
    install(CODE "execute_process(COMMAND \"${CMAKE_COMMAND}\" -E cat \"${parts}\" OUTPUT_FILE \"${whole}\"
                                  COMMAND_ERROR_IS_FATAL ANY)" COMPONENT library)
    install(FILES ${whole} DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/clscope/${room} COMPONENT library)
endforeach()
