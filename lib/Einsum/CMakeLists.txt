tensorc_library(TensorcEinsum USES TensorcMlirHeaders TensorcRuntime Threads::Threads
                ${CMAKE_DL_LIBS})
target_include_directories(TensorcEinsum SYSTEM PRIVATE ${TENSORC_METIS_INCLUDE_DIR})

# Metis.cpp opens this by name, so whatever searches needs its folder as a run path.
add_library(tensorc_metis MODULE MetisShim/Shim.c)
target_link_libraries(tensorc_metis PRIVATE -Wl,--no-as-needed ${TENSORC_METIS})
set_target_properties(tensorc_metis PROPERTIES INSTALL_RPATH $ORIGIN)
add_dependencies(TensorcEinsum tensorc_metis)
