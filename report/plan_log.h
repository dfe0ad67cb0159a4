#pragma once

#include "allot/log.h"
#include "allot/plan.h"

namespace allot {

// An I line for each operator of the file, and a W line for each that left an accelerator or its quantization.
void LogPlan(const Plan& plan, const Log& log);

}  // namespace allot
