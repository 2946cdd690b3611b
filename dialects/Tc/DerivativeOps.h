//===- DerivativeOps.h - Requests for derivatives ---------------*- C++ -*-===//

#ifndef TENSORC_DIALECTS_TC_DERIVATIVEOPS_H
#define TENSORC_DIALECTS_TC_DERIVATIVEOPS_H

#include "dialects/Tc/TcOps.h"

#define GET_OP_CLASSES
#include "dialects/Tc/DerivativeOps.h.inc"

#endif // TENSORC_DIALECTS_TC_DERIVATIVEOPS_H
