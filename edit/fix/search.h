// Finds the steps that pay, by placing the model with and without them. It runs nothing.
#pragma once

#include "edit/fix/draft.h"

namespace allot::edit {

struct Search {
  std::vector<Step> kept;
  std::vector<Step> unprofitable;
};

Result<Search> FindSteps(const Draft& original, const Options& options, std::span<const Rewrite* const> rewrites);

}  // namespace allot::edit
