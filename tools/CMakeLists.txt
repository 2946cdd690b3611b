add_subdirectory(Reference)
add_subdirectory(tensorc)
add_subdirectory(tensorc-opt)
add_subdirectory(TidyScope)
