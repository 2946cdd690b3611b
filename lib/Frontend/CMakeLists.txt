tensorc_library(TensorcFrontend MLIR USES TensorcTcDialect TensorcTcTransforms
                TensorcGradients TensorcOps TensorcRuntime)
