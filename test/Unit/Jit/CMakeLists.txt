tensorc_unit_test(JitTests USES TensorcJit TensorcMlirShared FakeCudaDriver)
# Without one, there is no disk cache.
target_link_options(JitTests PRIVATE LINKER:--build-id=sha1)
