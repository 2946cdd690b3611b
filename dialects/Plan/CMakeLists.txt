tensorc_library(TensorcPlanDialect MLIR)
tensorc_tablegen(TensorcPlanDialect PlanOps.td PlanDialect.h.inc -gen-dialect-decls)
tensorc_tablegen(TensorcPlanDialect PlanOps.td PlanDialect.cpp.inc -gen-dialect-defs)
tensorc_tablegen(TensorcPlanDialect PlanOps.td PlanAttrs.h.inc -gen-attrdef-decls)
tensorc_tablegen(TensorcPlanDialect PlanOps.td PlanAttrs.cpp.inc -gen-attrdef-defs)
tensorc_tablegen(TensorcPlanDialect PlanOps.td PlanOps.h.inc -gen-op-decls)
tensorc_tablegen(TensorcPlanDialect PlanOps.td PlanOps.cpp.inc -gen-op-defs)
tensorc_tablegen(TensorcPlanDialect ChainOp.td ChainOp.h.inc -gen-op-decls
                 -op-include-regex=plan.chain)
tensorc_tablegen(TensorcPlanDialect ChainOp.td ChainOp.cpp.inc -gen-op-defs
                 -op-include-regex=plan.chain)
