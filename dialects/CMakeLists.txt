add_subdirectory(Plan)
add_subdirectory(Tc)
