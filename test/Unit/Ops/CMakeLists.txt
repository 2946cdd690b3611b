tensorc_unit_test(OpsTests USES tensorc TensorcReference)
