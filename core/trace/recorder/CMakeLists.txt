# Our libOpenCL.so.1. It is loaded into other people's programs, so it shows only the symbols that they look for.
file(GLOB sources CONFIGURE_DEPENDS *.cpp *.h)
add_library(clscope_recorder MODULE ${sources})
clscope_expose(clscope_recorder trace/recorder PRIVATE)
target_link_libraries(clscope_recorder PRIVATE clscope_trace_format Threads::Threads ${CMAKE_DL_LIBS})
target_include_directories(clscope_recorder PRIVATE ${OpenCL_INCLUDE_DIRS})
target_compile_definitions(clscope_recorder PRIVATE CL_TARGET_OPENCL_VERSION=300)
set_target_properties(clscope_recorder PROPERTIES CXX_VISIBILITY_PRESET hidden UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
set_source_files_properties(exports.cpp extensions.cpp PROPERTIES COMPILE_OPTIONS -fno-optimize-sibling-calls)

# The loader's symbol versions, from the table of functions.
set(table ${CMAKE_CURRENT_SOURCE_DIR}/../format/functions.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
set(script "GLIBC_2.2.5 { global: _exit; _Exit; };\n")
set(rest "InitializeInjectionNvtx2; __asan_default_options; local: *; ")
foreach(version 1_0 1_1 1_2 2_0 2_1 2_2 3_0 3_1)
    file(STRINGS ${table} names REGEX "^EXPORTED\\([A-Za-z0-9]+, ${version},")
    list(TRANSFORM names REPLACE "^EXPORTED\\(([A-Za-z0-9]+),.*" "\\1")
    string(REPLACE _ . version ${version})
    string(APPEND script "OPENCL_${version} { global: ${names}; ${rest}};\n")
    set(rest "")
endforeach()
# A program may ask for a later version. The real loader then answers for its functions.
foreach(version 3.2 3.3 3.4 4.0 4.1 4.2 5.0)
    string(APPEND script "OPENCL_${version} {};\n")
endforeach()
file(CONFIGURE OUTPUT versions.map CONTENT "${script}")

# It is never unloaded: drivers hold its callbacks, and its exit handler must run.
target_link_options(clscope_recorder PRIVATE
    LINKER:-soname,libOpenCL.so.1,-z,nodelete,--gc-sections,--version-script,${CMAKE_CURRENT_BINARY_DIR}/versions.map)
# With a sanitizer it can enter only programs that have the same one, as the tests' own do.
if(NOT CLSCOPE_SANITIZE)
    target_link_options(clscope_recorder PRIVATE -s -static-libstdc++ -static-libgcc LINKER:-z,defs)
endif()
