tensorc_library(TensorcPlanTransforms MLIR
                USES TensorcPlanDialect TensorcTcDialect TensorcSchedule
                     TensorcRuntime)
tensorc_tablegen(TensorcPlanTransforms Passes.td Passes.h.inc
                 -gen-pass-decls -name Plan)
