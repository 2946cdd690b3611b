tensorc_library(TensorcPipeline MLIR USES
  TensorcTcDialect TensorcTcTransforms TensorcGradients
  TensorcPlanDialect TensorcPlanTransforms
  TensorcSlicing TensorcCodegen
  TensorcSchedule TensorcTarget)
