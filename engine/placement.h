#pragma once

#include <span>

#include "allot/options.h"
#include "engine/lineup.h"

namespace allot {

// Places a simplified graph on the lineup's candidates, as they stand in `candidates`, and logs every decision.
Plan PlaceAndLog(const Graph& graph, const Lineup& lineup, std::span<const Candidate> candidates,
                 const Options& options);

}  // namespace allot
