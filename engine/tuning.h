// Measured costs in the place of modelled ones.
#pragma once

#include <cstdint>
#include <string>

#include "allot/options.h"
#include "core/timing.h"
#include "formats/tuning_file.h"

namespace allot {

// Empty if the user has none.
std::string CacheFolder(const Options& options);

// Empty if there is to be none, or if the user has no cache folder.
std::string TuningPath(const Options& options);

// A file that cannot be used counts as empty, with a warning. Only one that the user named must be there.
Result<Tuning> LoadTuning(const Options& options);

// Nodes with one key take the same time. It is the same before and after a fusion. Tuning files hold it, so it must
// never change.
uint64_t NodeKey(const NodeView& node);

Timing Refine(Timing modelled, DeviceTuning measured);

}  // namespace allot
