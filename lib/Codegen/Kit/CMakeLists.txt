tensorc_library(TensorcKit MLIR USES TensorcSchedule)
