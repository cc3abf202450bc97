# clscope_library(NAME LIBRARIES...) makes the static library clscope_NAME from the sources in the folder NAME.
function(clscope_library name)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cpp ${name}/*.h)
    add_library(clscope_${name} STATIC ${sources})
    target_include_directories(clscope_${name} PUBLIC $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}>)
    target_compile_features(clscope_${name} PUBLIC cxx_std_20)
    # fmt is compiled in, so that the engine is one file that can be copied to a server.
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

# Qt's headers take longer to read than our files take to compile, so targets that use them compile several at once.
function(clscope_unity target)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 8)
endfunction()
