#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <string_view>

#include "allot/log.h"
#include "allot/status.h"
#include "allot/tensor.h"

namespace allot {

struct Module;

// A loaded model. It never changes, so copies are cheap and any number of threads and sessions can share one.
class Model {
 public:
  // Maps a .tflite file, which must stay as it is while the model or a session of it lives.
  static Result<Model> Load(const std::string& path, const Log& log = {});
  // Copies a .tflite file's contents.
  static Result<Model> FromBytes(std::span<const std::byte> bytes, const Log& log = {});

  // As the file declares them. A Session has the shapes that hold for its inputs.
  std::span<const TensorInfo> inputs() const;
  std::span<const TensorInfo> outputs() const;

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
