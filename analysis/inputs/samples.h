// Many inputs for one model, as calibration and evaluation need them.
#pragma once

#include <filesystem>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "allot/model.h"
#include "allot/tools/inputs.h"

namespace allot {

// What one run reads.
struct Sample {
  std::vector<std::string> files;           // One for each input.
  std::shared_ptr<const Array> stack = {};  // If the one file holds many samples, of which this is `row`.
  int64_t row = 0;

  std::string name() const;
};

// `path` is a folder, a list of files, a picture or an array; docs/inputs.md has the forms. Yields at least one.
Result<std::vector<Sample>> ListSamples(const std::string& path, std::span<const TensorInfo> inputs);
// At most `most` of them, evenly spread.
std::vector<Sample> ThinOut(std::vector<Sample> samples, size_t most);
// Errors name the file.
Result<std::vector<LoadedInput>> LoadSample(const Sample& sample, const Model& model, const PictureOptions& options);

// Sorted, at any depth, and without what is hidden.
Result<std::vector<std::filesystem::path>> FilesUnder(const std::filesystem::path& folder);

// The error for data of which nothing can be used.
Error NothingReadable(const std::string& path, std::vector<std::string> problems);

// How many jobs to have in flight. `threads` is 0 for all processors.
size_t SlotCount(int threads, size_t jobs);
// Does `work` for each job in parallel, and then `finish` for one at a time, in order, so that results do not depend
// on the threads. A job has its slot, for a session and its outputs, to itself from the one call through the other.
using Job = std::function<Status(size_t job, size_t slot)>;
Status RunJobs(size_t jobs, size_t slots, const Job& work, const Job& finish);

}  // namespace allot
