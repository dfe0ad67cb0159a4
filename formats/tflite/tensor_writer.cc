#include "formats/tflite/tensor_writer.h"

#include <algorithm>
#include <numeric>

#include "core/encodings.h"
#include "core/error.h"
#include "formats/tflite/tensors.h"

namespace allot::tflite {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::Offset;

template <typename To, typename From>
Offset<flatbuffers::Vector<To>> WriteList(FlatBufferBuilder& file, const std::vector<From>& values) {
  return file.CreateVector(std::vector<To>(values.begin(), values.end()));
}

// Null unless that is the constant's only encoding.
template <typename Layer>
const Layer* SoleLayer(const allot::Tensor& tensor) {
  const Encoding* encoding = tensor.constant ? tensor.constant->encoding.get() : nullptr;
  return encoding && !encoding->beneath ? std::get_if<Layer>(&encoding->layer) : nullptr;
}

Offset<Quantization> WriteQuantization(FlatBufferBuilder& file, const allot::Quantization& quantization) {
  const std::vector<int64_t> zero_points(quantization.zero_points.begin(), quantization.zero_points.end());
  if (quantization.empty()) return CreateQuantization(file);  // Some compilers take the table for granted.
  return CreateQuantizationDirect(file, nullptr, nullptr, &quantization.scales, &zero_points, Scheme::NONE, 0,
                                  quantization.axis);
}

// The axis along which each level of a block lies, if the levels before those are the tensor's axes in order.
std::optional<std::vector<int32_t>> BlockedAxes(const SparseLayout& layout, const Shape& shape) {
  const Shape strides = Strides(shape);
  if (layout.levels.size() < shape.size()) return {};
  std::vector<int32_t> blocked;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const SparseLayout::Level& level = layout.levels[axis];
    if (level.size * level.stride != shape[axis] * strides[axis]) return {};
    const size_t next = shape.size() + blocked.size();
    const bool has_block = next < layout.levels.size() && layout.levels[next].stride == strides[axis] &&
                           layout.levels[next].size * level.size == shape[axis];
    if (has_block) blocked.push_back(static_cast<int32_t>(axis));
    if (!has_block && level.size != shape[axis]) return {};
  }
  return shape.size() + blocked.size() == layout.levels.size() ? std::optional(blocked) : std::nullopt;
}

// In the narrowest type that holds them.
std::pair<IndexList, Offset<void>> WriteIndices(FlatBufferBuilder& file, const std::vector<int32_t>& values) {
  const auto below = [&](int32_t limit) { return std::ranges::all_of(values, [&](int32_t v) { return v < limit; }); };
  if (below(1 << 8)) return {IndexList::Uint8List, CreateUint8List(file, WriteList<uint8_t>(file, values)).Union()};
  if (below(1 << 16)) return {IndexList::Uint16List, CreateUint16List(file, WriteList<uint16_t>(file, values)).Union()};
  return {IndexList::Int32List, CreateInt32ListDirect(file, &values).Union()};
}

Result<Offset<Sparsity>> WriteSparsity(FlatBufferBuilder& file, const SparseLayout& layout, const Shape& shape) {
  const std::optional<std::vector<int32_t>> blocked = BlockedAxes(layout, shape);
  ALLOT_REQUIRE(blocked, kUnsupported, "it is sparse with its axes in another order, which Allot cannot write");
  std::vector<Offset<SparseLevel>> levels;
  for (const SparseLayout::Level& level : layout.levels) {
    if (level.segments.empty()) {
      levels.push_back(CreateSparseLevel(file, false, static_cast<int32_t>(level.size)));
      continue;
    }
    const auto [segment_type, segments] = WriteIndices(file, level.segments);
    const auto [index_type, indices] = WriteIndices(file, level.indices);
    levels.push_back(CreateSparseLevel(file, true, 0, segment_type, segments, index_type, indices));
  }
  std::vector<int32_t> order(levels.size());
  std::iota(order.begin(), order.end(), 0);
  return CreateSparsityDirect(file, &order, &*blocked, &levels);
}

// In the layout that ReadStrings describes.
Result<Bytes> EncodeStrings(std::span<const std::string_view> strings) {
  std::vector<uint32_t> header = {static_cast<uint32_t>(strings.size()),
                                  static_cast<uint32_t>((strings.size() + 2) * sizeof(uint32_t))};
  for (const std::string_view text : strings) header.push_back(header.back() + static_cast<uint32_t>(text.size()));
  std::string stored(reinterpret_cast<const char*>(header.data()), header.size() * sizeof(uint32_t));
  for (const std::string_view text : strings) stored += text;
  return Bytes::CopyOf(std::as_bytes(std::span(stored)));
}

}  // namespace

Result<uint32_t> TensorWriter::AddBuffer(const Bytes& bytes) {
  constexpr size_t kRoomForTables = size_t{64} << 20;
  ALLOT_REQUIRE(file_.GetSize() + bytes.size() + kRoomForTables < FLATBUFFERS_MAX_BUFFER_SIZE, kUnsupported,
                "the file would exceed 2 GB, which Allot cannot write");
  const auto [entry, is_new] =
      written_.try_emplace({bytes.data(), bytes.size()}, Written{static_cast<uint32_t>(buffers_.size()), bytes});
  if (is_new) {
    file_.ForceVectorAlignment(bytes.size(), 1, 16);
    buffers_.push_back(CreateBuffer(file_, file_.CreateVector(bytes.as<uint8_t>().data(), bytes.size())));
  }
  return entry->second.index;
}

Result<Offset<Tensor>> TensorWriter::Write(const allot::Tensor& tensor, bool may_be_sparse) {
  const auto* packed = SoleLayer<PackedCodes>(tensor);
  const auto* sparse = may_be_sparse ? SoleLayer<SparseLayout>(tensor) : nullptr;
  uint32_t buffer = 0;
  if (tensor.constant && tensor.element_count() > 0) {
    ALLOT_ASSIGN(Bytes bytes, packed || sparse ? Result<Bytes>(tensor.constant->stored) : tensor.Values());
    if (tensor.type == DataType::kString) {
      ALLOT_ASSIGN(bytes, EncodeStrings(bytes.as<std::string_view>()));
    }
    ALLOT_ASSIGN(buffer, AddBuffer(bytes));
  }
  Offset<Sparsity> sparsity;
  if (sparse) {
    ALLOT_ASSIGN(sparsity, WriteSparsity(file_, *sparse, tensor.shape));
  }
  TensorType type = StoredType(tensor.type);
  if (packed) type = packed->bits == 2 ? TensorType::INT2 : packed->is_signed ? TensorType::INT4 : TensorType::UINT4;

  const auto shape = WriteList<int32_t>(file_, tensor.shape);
  const auto name = file_.CreateString(tensor.name);
  const auto quantization = WriteQuantization(file_, tensor.quantization);
  const auto signature = tensor.shape_signature.empty() ? 0 : WriteList<int32_t>(file_, tensor.shape_signature);
  return CreateTensor(file_, shape, type, buffer, name, quantization, tensor.is_state, sparsity, signature);
}

}  // namespace allot::tflite
