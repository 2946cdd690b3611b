tensorc_unit_test(AotHostTests USES Threads::Threads ${CMAKE_DL_LIBS})
tensorc_add_program(AotHostTests ../program.mlir TARGET_KIND cpu)
tensorc_add_program(AotHostTests numbers.mlir TARGET_KIND cpu)
embed_modules(AotHostTests baseline "--target=cpu" native "--target=cpu --cpu=native"
              kernels "--target=cpu")
tensorc_add_program(AotHostTests ../kernels.mlir TARGET_KIND cpu)
tensorc_add_program(AotHostTests ../dynamic.mlir TARGET_KIND cpu)
