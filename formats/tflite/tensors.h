#pragma once

#include <unordered_map>

#include "core/encodings.h"
#include "formats/tflite/flat.h"

namespace allot::tflite {

TensorType StoredType(DataType type);

// Reads the tensors of one file, and the buffers behind them.
class TensorReader {
 public:
  TensorReader(const Model& model, Bytes file) : model_(model), file_(std::move(file)) {}

  // `computed` says that the graph gives the tensor its value, so that it is no constant whatever its buffer holds.
  Result<allot::Tensor> Read(const Subgraph& subgraph, const Tensor& stored, bool computed);
  Result<Bytes> BufferAt(uint32_t index) const;

 private:
  Result<std::optional<Constant>> ReadConstant(const Tensor& stored, const allot::Tensor& tensor);
  // The first `size` bytes of a tensor's buffer, fit to be Constant::stored.
  Result<Bytes> ReadStored(const Tensor& stored, const allot::Tensor& tensor, size_t size);
  Result<ScaledCodes> ReadBlockScales(const Subgraph& subgraph, const BlockwiseScheme& scheme, const TensorInfo& codes);

  const Model& model_;
  Bytes file_;
  std::unordered_map<uint32_t, Bytes> copies_;  // By buffer, since tensors share buffers.
};

}  // namespace allot::tflite
