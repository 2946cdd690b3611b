# TensorcRuntime supplies only the table of the driver's functions.
add_executable(tensorc-latency HostLatency.cpp)
target_link_libraries(tensorc-latency PRIVATE tensorc TensorcRuntime)
set_target_properties(tensorc-latency PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
