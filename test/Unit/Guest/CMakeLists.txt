tensorc_unit_test(GuestTests USES tensorc FakeCudaDriver)
