tensorc_unit_test(AotGpuTests USES TensorcCudaHeaders ${CMAKE_DL_LIBS})
tensorc_add_program(AotGpuTests ../program.mlir ARCH sm_80 sm_90a)
embed_modules(AotGpuTests both "--arch=sm_80,sm_90a" ampere "--arch=sm_80")
tensorc_add_program(AotGpuTests ../dynamic.mlir ARCH sm_80 sm_90a)
