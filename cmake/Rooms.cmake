# A room is a folder that is built as one library, and that can include only the rooms that it is declared to use.

# Makes the folder includable under its own path, and nothing beside it: the include directory holds just a link to it.
function(clscope_expose target folder scope)
    cmake_path(GET CMAKE_CURRENT_SOURCE_DIR FILENAME top)
    cmake_path(GET folder FILENAME last)
    file(RELATIVE_PATH place ${PROJECT_SOURCE_DIR} ${CMAKE_CURRENT_SOURCE_DIR})
    set(directory ${PROJECT_BINARY_DIR}/rooms/${place}/${target})
    cmake_path(GET folder PARENT_PATH parent)
    file(MAKE_DIRECTORY ${directory}/${parent})
    set(source ${CMAKE_CURRENT_SOURCE_DIR}/${folder})
    if(last STREQUAL top)
        set(source ${CMAKE_CURRENT_SOURCE_DIR})
    endif()
    file(CREATE_LINK ${source} ${directory}/${folder} SYMBOLIC)
    target_include_directories(${target} ${scope} $<BUILD_INTERFACE:${directory}>)
endfunction()

# Headers take longer to read than our files take to compile. So the common ones are precompiled, and files are compiled
# BATCH at a time: as many as keep a rebuild after one edit short. OPTIMISATION is -O2 for what is timed or sees millions
# of events, and -Og, which compiles in half the time, for what mostly calls libraries.
function(clscope_compile_as target headers optimisation batch)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE ${batch})
    target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:${optimisation}>)
    target_link_libraries(${target} PRIVATE $<BUILD_INTERFACE:clscope_${headers}_settings>)
    target_precompile_headers(${target} REUSE_FROM clscope_${headers}_headers)
endfunction()

# clscope_precompile(NAME HEADERS ... LIBRARIES ...) makes a set of headers for clscope_compile_as.
function(clscope_precompile name)
    cmake_parse_arguments(PARSE_ARGV 1 set "" "" "HEADERS;LIBRARIES")
    add_library(clscope_${name}_settings INTERFACE)
    # fmt is compiled in, so that the engine is one file that can be copied to a server.
    target_link_libraries(clscope_${name}_settings INTERFACE fmt::fmt-header-only ${set_LIBRARIES})
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/precompiled/${name}.cpp CONTENT "")
    add_library(clscope_${name}_headers OBJECT ${PROJECT_BINARY_DIR}/precompiled/${name}.cpp)
    target_link_libraries(clscope_${name}_headers PRIVATE clscope_${name}_settings)
    target_precompile_headers(clscope_${name}_headers PRIVATE <algorithm> <chrono> <cmath> <filesystem> <functional>
        <future> <map> <memory> <optional> <set> <variant> <fmt/format.h> ${set_HEADERS})
endfunction()

# clscope_room(FOLDER OPTIMISATION BATCH LIBRARIES...) makes a static library: clscope_trace_read of trace/read.
function(clscope_room folder optimisation batch)
    string(REPLACE / _ name ${folder})
    file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp ${folder}/*.h)
    add_library(clscope_${name} STATIC ${sources})
    clscope_expose(clscope_${name} ${folder} PUBLIC)
    clscope_compile_as(clscope_${name} core ${optimisation} ${batch})
    target_compile_features(clscope_${name} PUBLIC cxx_std_20)
    target_link_libraries(clscope_${name} PUBLIC $<BUILD_INTERFACE:fmt::fmt-header-only> ${ARGN})
    set_target_properties(clscope_${name} PROPERTIES EXPORT_NAME ${name})
endfunction()

# clscope_embed(TARGET FUNCTION FILES...) compiles text files into the target. FUNCTION(name) returns one by file name.
function(clscope_embed target function)
    set(code "#include <map>\n#include <string>\nnamespace clscope {\n")
    string(APPEND code "const std::string& ${function}(const std::string& name)\n{\n")
    string(APPEND code "static const std::map<std::string, std::string> files{\n")
    foreach(file ${ARGN})
        cmake_path(GET file FILENAME name)
        file(READ ${file} text)
        string(APPEND code "{\"${name}\", R\"embedded(${text})embedded\"},\n")
    endforeach()
    string(APPEND code "};\nreturn files.at(name);\n}\n}\n")
    set(source ${CMAKE_CURRENT_BINARY_DIR}/${function}.cpp)
    file(WRITE ${source}.new "${code}")
    file(COPY_FILE ${source}.new ${source} ONLY_IF_DIFFERENT)
    set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${ARGN})
    target_sources(${target} PRIVATE ${source})
endfunction()
