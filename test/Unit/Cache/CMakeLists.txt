tensorc_unit_test(CacheTests USES tensorc FakeCudaDriver)
