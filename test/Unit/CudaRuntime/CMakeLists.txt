# The runtime opens libcuda.so.1 by name. The test links the fake one, so that
# is what the name finds, whether or not the machine has a real driver.
add_library(FakeCudaDriver SHARED FakeDriver/FakeDriver.cpp)
target_link_libraries(FakeCudaDriver PRIVATE TensorcHeaders PUBLIC TensorcCudaHeaders)
set_target_properties(FakeCudaDriver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 CXX_VISIBILITY_PRESET default
  LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/driver)

tensorc_unit_test(CudaRuntimeTests USES TensorcRuntime FakeCudaDriver)
set_tests_properties(CudaRuntimeTests PROPERTIES ENVIRONMENT_MODIFICATION
  LD_LIBRARY_PATH=path_list_prepend:${CMAKE_CURRENT_BINARY_DIR}/driver)
