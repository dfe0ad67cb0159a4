#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/ops/resources.h"

namespace allot::kernels {

// The n-grams of the words of `text`, joined by spaces, in depth-first order. Their number grows exponentially with
// the skip, so it is limited.
Result<std::vector<std::string>> SkipGrams(std::string_view text, const ops::SkipGramAttrs& attrs);

}  // namespace allot::kernels
