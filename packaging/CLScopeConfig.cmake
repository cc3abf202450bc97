include(CMakeFindDependencyMacro)
find_dependency(OpenCL)
find_dependency(Threads)
find_dependency(fmt)
include(${CMAKE_CURRENT_LIST_DIR}/CLScopeTargets.cmake)
# In release 1.0 the model held what is now in display.
set_property(TARGET CLScope::model APPEND PROPERTY INTERFACE_LINK_LIBRARIES CLScope::display)
# Earlier releases' experiments held what is now in the kernel's own rooms.
set_property(TARGET CLScope::experiments APPEND PROPERTY INTERFACE_LINK_LIBRARIES CLScope::kernel_launch)
