tensorc_library(TensorcPipeline MLIR USES
  TensorcTcDialect TensorcTcTransforms TensorcGradients
  TensorcPlanDialect TensorcPlanTransforms
  TensorcSlicing TensorcCodegen
  TensorcTileDialect TensorcTileCodegen
  TensorcSimtTransforms TensorcSimtCodegen
  TensorcSchedule TensorcTarget)
