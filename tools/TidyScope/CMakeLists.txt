# Only `tools/dev lint` builds this, and so needs Clang's headers.
add_library(TidyScope MODULE EXCLUDE_FROM_ALL TidyScope.cpp)
target_link_libraries(TidyScope PRIVATE TensorcMlirHeaders)
