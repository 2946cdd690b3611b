# For tile-refusals.test.
add_executable(tile-refusals TileRefusals.cpp)
target_link_libraries(tile-refusals PRIVATE tensorc)
