#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/bytes.h"

namespace allot::onnx {

// The files beside a model that hold its weights.
class ExternalData {
 public:
  explicit ExternalData(std::optional<std::string> folder) : folder_(std::move(folder)) {}

  // The bytes that a tensor's "location", "offset" and "length" name.
  Result<Bytes> Read(const std::map<std::string, std::string>& entries);
  // The files that were read.
  std::vector<std::string> locations() const;

 private:
  std::optional<std::string> folder_;
  std::map<std::string, Bytes> files_;
};

}  // namespace allot::onnx
