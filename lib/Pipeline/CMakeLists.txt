tensorc_library(TensorcPipeline MLIR USES
  TensorcTcDialect TensorcTcTransforms TensorcGradients
  TensorcPlanDialect TensorcPlanTransforms
  TensorcSlicing TensorcCodegen
  TensorcTileDialect TensorcTileCodegen
  TensorcSchedule TensorcTarget)
