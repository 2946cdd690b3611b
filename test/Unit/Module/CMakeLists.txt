tensorc_unit_test(ModuleTests USES TensorcRuntime FakeCudaDriver)
tensorc_add_program(ModuleTests ../AheadOfTime/program.mlir ARCH sm_80 sm_90a)
set_tests_properties(ModuleTests PROPERTIES ENVIRONMENT_MODIFICATION
  LD_LIBRARY_PATH=path_list_prepend:$<TARGET_FILE_DIR:FakeCudaDriver>)
