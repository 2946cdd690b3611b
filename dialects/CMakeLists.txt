add_subdirectory(Plan)
add_subdirectory(Tc)
add_subdirectory(Tile)
add_subdirectory(Simt)
