#pragma once

#include "cli/arguments.h"

namespace allot::cli {

// `arguments.options.log` must be set.
Status Execute(const Arguments& arguments);

}  // namespace allot::cli
