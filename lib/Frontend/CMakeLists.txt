tensorc_library(TensorcFrontend MLIR USES TensorcTcDialect TensorcTcTransforms
                TensorcOps TensorcRuntime)
