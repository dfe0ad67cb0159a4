// Why a plan may not run. Each error lists every culprit, so that one attempt shows all there is to fix.
#pragma once

#include <span>
#include <string>

#include "allot/plan.h"
#include "allot/status.h"

namespace allot {

// The nodes without a place, each with its neighbours, shapes and remedy.
Status ReportUnsupported(const Plan& plan);

// The nodes that left the first delegate, unless a glob in `allowed` matches their type or name.
Status ReportFallbacks(const Plan& plan, std::span<const std::string> allowed);

}  // namespace allot
