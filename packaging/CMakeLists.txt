# The programs, with what a desktop and a shell need to know of them.
set(programs COMPONENT programs)
install(TARGETS clscope clscope-engine RUNTIME ${programs})
install(FILES org.clscope.CLScope.desktop DESTINATION ${CMAKE_INSTALL_DATADIR}/applications ${programs})
install(FILES org.clscope.CLScope.metainfo.xml DESTINATION ${CMAKE_INSTALL_DATADIR}/metainfo ${programs})
install(FILES ../resources/clscope.svg DESTINATION ${CMAKE_INSTALL_DATADIR}/icons/hicolor/scalable/apps ${programs})
install(FILES completion.bash RENAME clscope DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions
        ${programs})
install(FILES ../resources/results.schema.json DESTINATION ${CMAKE_INSTALL_DATADIR}/clscope ${programs})
install(DIRECTORY ../examples/kernels DESTINATION ${CMAKE_INSTALL_DATADIR}/clscope ${programs})
install(FILES ../LICENSE RENAME copyright DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/clscope ${programs})

# install_compressed(FILE FOLDER), as Debian wants manuals and changelogs.
function(install_compressed file folder)
    configure_file(${file} ${file} @ONLY)
    execute_process(COMMAND gzip -9nf ${CMAKE_CURRENT_BINARY_DIR}/${file} COMMAND_ERROR_IS_FATAL ANY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/${file}.gz DESTINATION ${folder} ${programs})
endfunction()
set(CPACK_PACKAGE_CONTACT "CLScope maintainers <maintainers@clscope.invalid>" CACHE STRING "The .deb's maintainer")
install_compressed(clscope.1 ${CMAKE_INSTALL_MANDIR}/man1)
install_compressed(clscope-engine.1 ${CMAKE_INSTALL_MANDIR}/man1)
if(TARGET clscope-simulator)
    install(TARGETS clscope-simulator RUNTIME ${programs})
    install_compressed(clscope-simulator.1 ${CMAKE_INSTALL_MANDIR}/man1)
endif()
install_compressed(changelog ${CMAKE_INSTALL_DATADIR}/doc/clscope)

# The part of the core that needs no Qt, as the CMake package CLScope.
set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/CLScope)
foreach(part model display system opencl measure experiments_roles experiments analysis kernel_setup kernel_launch
        kernel_answers)
    install(TARGETS clscope_${part} EXPORT CLScope ARCHIVE COMPONENT library
            INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/clscope)
endforeach()
include(Headers.cmake)
install(EXPORT CLScope NAMESPACE CLScope:: FILE CLScopeTargets.cmake DESTINATION ${package_folder} COMPONENT library)
include(CMakePackageConfigHelpers)
write_basic_package_version_file(CLScopeConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES CLScopeConfig.cmake ${CMAKE_CURRENT_BINARY_DIR}/CLScopeConfigVersion.cmake DESTINATION ${package_folder}
        COMPONENT library)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME clscope)
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};CLScope;programs;/")
set(CPACK_PACKAGE_DESCRIPTION "CLScope measures transfers, migration, shared virtual memory and kernels on
any OpenCL device, checks every result, and charts the curves as they grow.
It advises on how to move data and compares drivers and nodes.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_COMPRESSION_TYPE xz)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "qt6-qpa-plugins, qt6-wayland, fonts-dejavu-core, oclgrind")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "pocl-opencl-icd | opencl-icd, openssh-client")
set(CPACK_OUTPUT_CONFIG_FILE ${PROJECT_BINARY_DIR}/CPackConfig.cmake)
include(CPack)

add_custom_target(packages
    COMMAND ${CMAKE_CPACK_COMMAND} --config ${CPACK_OUTPUT_CONFIG_FILE} -B ${PROJECT_BINARY_DIR}/packages
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/portable ${PROJECT_BINARY_DIR}
            ${QT6_INSTALL_PREFIX}/${QT6_INSTALL_PLUGINS}/platforms
            clscope-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR}
    DEPENDS clscope USES_TERMINAL)
