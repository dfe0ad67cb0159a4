#pragma once

#include "allot/operators.h"
#include "core/operator.h"

// Pairs an operator's definition with its kernel. The expression that does so may use `name`. Each operator is a
// function of its own, so that a program which does not ask for it need not link it.
#define ALLOT_OPERATOR(operator_name, ...)                       \
  template <>                                                    \
  Operator MakeOperator<operator_name>() {                       \
    [[maybe_unused]] constexpr const char* name = operator_name; \
    return __VA_ARGS__;                                          \
  }                                                              \
  static_assert(true) /* Takes the semicolon. */
