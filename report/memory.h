// The arena's plan, and what is alive at its peak.
#pragma once

#include <string>

#include "allot/plan.h"
#include "report/json.h"

namespace allot {

std::string ArenaText(const Plan& plan);
// Further members for the JSON's "memory".
Json ArenaJson(const Plan& plan);

}  // namespace allot
