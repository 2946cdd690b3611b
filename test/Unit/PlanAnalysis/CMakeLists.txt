tensorc_unit_test(PlanAnalysisTests
                  USES TensorcPlanTransforms TensorcMlirShared)
