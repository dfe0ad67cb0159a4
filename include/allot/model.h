#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "allot/custom_operator.h"
#include "allot/log.h"
#include "allot/status.h"
#include "allot/tensor.h"

namespace allot {

struct Module;

// A way into a model, with its own names and order for inputs and outputs.
struct Signature {
  std::string key;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
};

// A loaded model. It never changes, so copies are cheap and any number of threads and sessions can share one.
class Model {
 public:
  // Maps a .tflite file, which must stay as it is while the model or a session of it lives.
  static Result<Model> Load(const std::string& path, const Log& log = {},
                            std::span<const CustomOperator> custom_operators = {});
  // Copies a .tflite file's contents.
  static Result<Model> FromBytes(std::span<const std::byte> bytes, const Log& log = {},
                                 std::span<const CustomOperator> custom_operators = {});

  // As the file declares them. A Session has the shapes that hold for its inputs.
  std::span<const TensorInfo> inputs() const;
  std::span<const TensorInfo> outputs() const;
  std::span<const Signature> signatures() const;
  // With an empty key, the main graph's inputs and outputs.
  Result<Signature> FindSignature(std::string_view key) const;

  // The metadata entry of that name, such as "TFLITE_METADATA". Empty when there is none.
  std::span<const std::byte> metadata(std::string_view name) const;

  // For Allot's own components, which build graphs without a file.
  explicit Model(Module module);
  const Module& module() const;

 private:
  struct Contents;
  std::shared_ptr<const Contents> contents_;
};

}  // namespace allot
