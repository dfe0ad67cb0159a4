#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/graph.h"

namespace allot::edit {

// Top-k and the suppressions.
std::vector<std::string> RankingOperators();

// For each node, whether it is or follows a refused one after which no layer with weights comes. All are false unless
// those include a ranking operator.
std::vector<bool> FindRankingTail(const Graph& graph, const std::set<std::string>& refused);

}  // namespace allot::edit
