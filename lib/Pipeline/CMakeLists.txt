tensorc_library(TensorcPipeline MLIR USES
  TensorcTcDialect TensorcTcTransforms TensorcGradients
  TensorcPlanDialect TensorcPlanTransforms
  TensorcCodegen
  TensorcSchedule TensorcTarget)
