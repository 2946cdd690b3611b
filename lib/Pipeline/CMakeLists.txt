tensorc_library(TensorcPipeline MLIR USES
  TensorcTcDialect TensorcTcTransforms
  TensorcPlanDialect TensorcPlanTransforms
  TensorcCodegen
  TensorcSchedule TensorcTarget)
