tensorc_library(TensorcRuntime USES TensorcCudaHeaders Threads::Threads ${CMAKE_DL_LIBS})
