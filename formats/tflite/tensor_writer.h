#pragma once

#include <map>

#include "core/tensor.h"
#include "formats/tflite/flat.h"

namespace allot::tflite {

// Writes the tensors of one file, and the buffers behind them.
class TensorWriter {
 public:
  explicit TensorWriter(flatbuffers::FlatBufferBuilder& file) : file_(file), buffers_{CreateBuffer(file)} {}

  // A constant stays packed, and sparse if `may_be_sparse`. Any other encoding is decoded.
  Result<flatbuffers::Offset<Tensor>> Write(const allot::Tensor& tensor, bool may_be_sparse = false);
  // Returns the buffer's index. Tensors that share their bytes share it.
  Result<uint32_t> AddBuffer(const Bytes& bytes);

  const std::vector<flatbuffers::Offset<Buffer>>& buffers() const { return buffers_; }

 private:
  struct Written {
    uint32_t index;
    Bytes bytes;  // Kept, so that no others take their address.
  };

  flatbuffers::FlatBufferBuilder& file_;
  std::vector<flatbuffers::Offset<Buffer>> buffers_;
  std::map<std::pair<const std::byte*, size_t>, Written> written_;
};

}  // namespace allot::tflite
