// What the engine does with threads and files. A minimal build has neither, and links minimal.cc in place of the
// files that define these, ThreadPool's functions and StructureHash.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "allot/options.h"

namespace allot {

class PackedWeights;
struct Lineup;

// How many processors this process may use.
int AvailableProcessors();
// Calls `work` with each index below `count`, on up to `threads` threads that are not a session's.
void ForEachAtOnce(int threads, size_t count, const std::function<void(size_t)>& work);

std::shared_ptr<PackedWeights> MakePackedWeights();
// Refines the candidates' timings with the tuning file's measurements.
Status ApplyTuning(Lineup& lineup, int threads, const Options& options);

}  // namespace allot
