add_subdirectory(tensorc)
add_subdirectory(tensorc-opt)
