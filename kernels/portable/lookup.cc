#include "core/ops/lookup.h"

#include <farmhash.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/half.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"

namespace allot::kernels {
namespace {

int64_t RowSize(const Tensor& table) { return ElementCount(table.shape, 1, table.shape.size()); }
size_t RowBytes(const Tensor& table) { return RowSize(table) * ElementSize(table.type); }

// Calls take(buffers, pick, row) for each id.
template <typename Take>
Kernel PickingRows(const NodeView& node, const Take& take) {
  return MakeKernel(
      [take, picks = node.input(0).shape[0], rows = node.input(1).shape[0]](const Buffers& buffers) -> Status {
        for (int64_t pick = 0; pick < picks; ++pick) {
          const int64_t row = buffers.in<int32_t>()[pick];
          ALLOT_TRY(CheckIndex(row, rows));
          take(buffers, pick, row);
        }
        return {};
      });
}

Result<Kernel> PrepareEmbeddingLookup(const NodeView& node) {
  const Tensor& table = node.input(1);
  if (table.type == node.output().type) {
    return PickingRows(node, [bytes = RowBytes(table)](const Buffers& buffers, int64_t pick, int64_t row) {
      std::copy_n(buffers.inputs[1] + row * bytes, bytes, buffers.outputs[0] + pick * bytes);
    });
  }
  // Old converters labelled symmetric int8 tables as uint8, and LiteRT still reads them as int8.
  const bool mislabelled = table.type == DataType::kUInt8 &&
                           std::ranges::all_of(table.quantization.zero_points, [](int32_t code) { return code == 0; });
  return ForType<int8_t, uint8_t, int16_t, float>(mislabelled ? DataType::kInt8 : table.type, [&]<typename T>(T) {
    return PickingRows(
        node, [size = RowSize(table), quantization = table.quantization,
               halves = node.output().type == DataType::kFloat16](const Buffers& buffers, int64_t pick, int64_t row) {
          const float scale = quantization.scale(row);
          const auto zero_point = static_cast<float>(quantization.zero_point(row));
          for (int64_t i = 0; i < size; ++i) {
            const float real = scale * (static_cast<float>(buffers.in<T>(1)[row * size + i]) - zero_point);
            if (halves) {
              buffers.out<uint16_t>()[pick * size + i] = FloatToHalf(real);
            } else {
              buffers.out<float>()[pick * size + i] = real;
            }
          }
        });
  });
}

float Divisor(ops::SparseLookupAttrs::Combiner combiner, std::span<const float> weights) {
  using enum ops::SparseLookupAttrs::Combiner;
  if (combiner == kSum) return 1;
  float total = 0;
  for (const float weight : weights) total += combiner == kMean ? weight : weight * weight;
  return combiner == kMean ? total : std::sqrt(total);
}

Result<Kernel> PrepareEmbeddingLookupSparse(const NodeView& node) {
  const auto combiner = node.attrs<ops::SparseLookupAttrs>().combiner;
  const Shape sparse = node.input(2).Integers();
  const int64_t picks = node.input(0).shape[0];
  const int64_t rows = node.input(4).shape[0];
  const int64_t size = RowSize(node.input(4));
  return MakeKernel([=, count = node.output().element_count()](const Buffers& buffers) -> Status {
    const auto coordinates = [&](int64_t pick) {
      return std::span(buffers.in<int32_t>(1) + pick * sparse.size(), sparse.size() - 1);
    };
    const auto* weights = buffers.in<float>(3);
    std::fill_n(buffers.out<float>(), count, 0.0F);
    // Each round takes the ids that share an output row.
    for (int64_t first = 0, pick = 0; first < picks; first = pick) {
      int64_t place = 0;
      for (size_t axis = 0; axis + 1 < sparse.size(); ++axis) {
        ALLOT_TRY(CheckIndex(coordinates(first)[axis], sparse[axis]));
        place = place * sparse[axis] + coordinates(first)[axis];
      }
      const std::span<float> sums(buffers.out<float>() + place * size, size);
      for (; pick < picks && std::ranges::equal(coordinates(pick), coordinates(first)); ++pick) {
        const int64_t row = buffers.in<int32_t>(0)[pick];
        ALLOT_TRY(CheckIndex(row, rows));
        for (int64_t i = 0; i < size; ++i) sums[i] += buffers.in<float>(4)[row * size + i] * weights[pick];
      }
      const float divisor = Divisor(combiner, {weights + first, weights + pick});
      for (float& sum : sums) sum /= divisor;
    }
    return {};
  });
}

Result<Kernel> PrepareHashtableLookup(const NodeView& node) {
  const int64_t queries = node.input(0).shape[0];
  const int64_t rows = node.input(1).shape[0];
  return MakeKernel([=, bytes = RowBytes(node.input(2))](const Buffers& buffers) {
    const std::span keys(buffers.in<int32_t>(1), rows);
    for (int64_t i = 0; i < queries; ++i) {
      const int32_t query = buffers.in<int32_t>(0)[i];
      const int64_t row = std::ranges::lower_bound(keys, query) - keys.begin();
      const bool hit = row < rows && keys[row] == query;
      buffers.out<uint8_t>(1)[i] = hit ? 1 : 0;
      if (hit) {
        std::copy_n(buffers.inputs[2] + row * bytes, bytes, buffers.outputs[0] + i * bytes);
      } else {
        std::fill_n(buffers.outputs[0] + i * bytes, bytes, std::byte{0});
      }
    }
  });
}

Result<Kernel> PrepareLshProjection(const NodeView& node) {
  const bool dense = node.attrs<ops::LshAttrs>().dense;
  const int64_t functions = node.input(0).shape[0];
  const int64_t bits = node.input(0).shape[1];
  const int64_t items = node.input(1).shape[0];
  const size_t item_bytes = RowBytes(node.input(1));
  const size_t key_bytes = sizeof(float) + item_bytes;  // A seed, and then an item.

  // The sign of the weighted sum of the items' hashes.
  const auto project = [=](const Buffers& buffers, float seed) -> uint32_t {
    const auto* weights = buffers.in<float>(2);
    std::memcpy(buffers.scratch, &seed, sizeof(seed));
    double sum = 0;
    for (int64_t i = 0; i < items; ++i) {
      std::copy_n(buffers.inputs[1] + i * item_bytes, item_bytes, buffers.scratch + sizeof(seed));
      const auto hash = static_cast<int64_t>(util::Fingerprint64(reinterpret_cast<char*>(buffers.scratch), key_bytes));
      sum += static_cast<double>(hash) * (weights ? weights[i] : 1);
    }
    return sum > 0 ? 1 : 0;
  };
  const auto run = [=](const Buffers& buffers) {
    for (int64_t function = 0; function < functions; ++function) {
      auto signature = static_cast<uint32_t>(function);  // It ends up above the bits, and keeps functions apart.
      for (int64_t i = function * bits; i < (function + 1) * bits; ++i) {
        const uint32_t bit = project(buffers, buffers.in<float>(0)[i]);
        signature = signature << 1 | bit;
        if (dense) buffers.out<uint32_t>()[i] = bit;
      }
      if (!dense) buffers.out<uint32_t>()[function] = signature;
    }
  };
  return MakeKernel(run, key_bytes);
}

}  // namespace

ALLOT_OPERATOR("EMBEDDING_LOOKUP",
               {ops::EmbeddingLookup(), kFixedSize | PrecisionSet{Precision::kDynamicRange}, PrepareEmbeddingLookup});
ALLOT_OPERATOR("EMBEDDING_LOOKUP_SPARSE", {ops::EmbeddingLookupSparse(), kFloat, PrepareEmbeddingLookupSparse});
ALLOT_OPERATOR("HASHTABLE_LOOKUP", {ops::HashtableLookup(), kMovable, PrepareHashtableLookup});
ALLOT_OPERATOR("LSH_PROJECTION", {ops::LshProjection(), kFloat, PrepareLshProjection});

}  // namespace allot::kernels
