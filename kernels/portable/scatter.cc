#include "core/ops/scatter.h"

#include <algorithm>
#include <limits>

#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/wrapping.h"

namespace allot::kernels {
namespace {

// Where the slices of one input go in the output.
struct Routes {
  int indices;  // Positions among the inputs.
  int slices;
  IndexReader read;
  Shape bounds;  // Of the output's axes that the coordinates are along.
  int64_t count;
  int64_t slice_size;
  bool drops_negative = false;

  Routes(const NodeView& node, int indices_input, int slices_input, int64_t coordinates, int64_t slice_count)
      : indices(indices_input),
        slices(slices_input),
        read(node.input(indices)),
        bounds(node.output().shape.begin(), node.output().shape.begin() + coordinates),
        count(slice_count),
        slice_size(ElementCount(node.output().shape, coordinates, node.output().shape.size())) {}

  // Calls move(from, to) with the first element of each slice in the input and in the output.
  template <typename Move>
  Status ForEach(const Buffers& buffers, const Move& move) const {
    for (int64_t slice = 0, position = 0; slice < count; ++slice) {
      int64_t place = 0;
      for (const int64_t bound : bounds) {
        const int64_t index = read(buffers.inputs[indices], position++);
        if (index >= 0 || !drops_negative) ALLOT_TRY(CheckIndex(index, bound));
        place = place * bound + index;
      }
      if (place >= 0) move(slice * slice_size, place * slice_size);
    }
    return {};
  }
};

// Fills the output with `start`, and folds each slice into its place.
template <typename T, typename Fold>
Kernel Folding(const NodeView& node, const Routes& routes, T start, Fold fold) {
  return MakeKernel([=, count = node.output().element_count()](const Buffers& buffers) {
    const T* input = buffers.in<T>(routes.slices);
    T* output = buffers.out<T>();
    std::fill_n(output, count, start);
    return routes.ForEach(buffers, [&](int64_t from, int64_t to) {
      for (int64_t i = 0; i < routes.slice_size; ++i) output[to + i] = fold(output[to + i], input[from + i]);
    });
  });
}

struct Sum {
  template <typename T>
  static constexpr T kStart = 0;
  auto operator()(auto a, auto b) const { return Plus(a, b); }
};

struct Product {
  template <typename T>
  static constexpr T kStart = 1;
  auto operator()(auto a, auto b) const { return Times(a, b); }
};

struct Largest {
  template <typename T>
  static constexpr T kStart = std::numeric_limits<T>::lowest();
  auto operator()(auto a, auto b) const { return std::max(a, b); }
};

struct Smallest {
  template <typename T>
  static constexpr T kStart = std::numeric_limits<T>::max();
  auto operator()(auto a, auto b) const { return std::min(a, b); }
};

// As in LiteRT, codes add up as the numbers that they are.
Result<Kernel> PrepareScatterNd(const NodeView& node) {
  const Shape& indices = node.input(0).shape;
  const Routes routes(node, 0, 1, indices.back(), ElementCount(indices, 0, indices.size() - 1));
  if (node.output().type == DataType::kBool) return Folding<uint8_t>(node, routes, 0, std::logical_or());
  return ForOrderedType(node.output().type, [&]<typename T>(T) { return Folding<T>(node, routes, 0, Sum()); });
}

Result<Kernel> PrepareSparseToDense(const NodeView& node) {
  const Routes routes(node, 0, 2, node.output().rank(), node.input(0).rank() == 0 ? 1 : node.input(0).shape[0]);
  const int64_t value_step = node.input(2).rank() == 0 ? 0 : 1;
  return ForElementSize(node.output().type, [&]<typename T>(T) {
    return MakeKernel([=, count = node.output().element_count()](const Buffers& buffers) {
      std::fill_n(buffers.out<T>(), count, *buffers.in<T>(3));
      return routes.ForEach(buffers, [&](int64_t from, int64_t to) {
        buffers.out<T>()[to] = buffers.in<T>(routes.slices)[from * value_step];
      });
    });
  });
}

template <typename Fold>
Result<Kernel> PrepareSegments(const NodeView& node) {
  Routes routes(node, 1, 0, 1, node.input(1).element_count());
  routes.drops_negative = true;
  return ForType<float, int32_t, int64_t>(
      node.output().type, [&]<typename T>(T) { return Folding<T>(node, routes, Fold::template kStart<T>, Fold()); });
}

}  // namespace

constexpr PrecisionSet kNumbers = kFloat | kIndices;
ALLOT_OPERATOR("SCATTER_ND", {ops::ScatterNd(), kNumbers | kQuantized | kBoolean, PrepareScatterNd});
ALLOT_OPERATOR("SPARSE_TO_DENSE", {ops::SparseToDense(), kFixedSize, PrepareSparseToDense});
ALLOT_OPERATOR("SEGMENT_SUM", {ops::SegmentSum(), kNumbers, PrepareSegments<Sum>});
ALLOT_OPERATOR("UNSORTED_SEGMENT_SUM", {ops::UnsortedSegments(name), kNumbers, PrepareSegments<Sum>});
ALLOT_OPERATOR("UNSORTED_SEGMENT_PROD", {ops::UnsortedSegments(name), kNumbers, PrepareSegments<Product>});
ALLOT_OPERATOR("UNSORTED_SEGMENT_MAX", {ops::UnsortedSegments(name), kNumbers, PrepareSegments<Largest>});
ALLOT_OPERATOR("UNSORTED_SEGMENT_MIN", {ops::UnsortedSegments(name), kNumbers, PrepareSegments<Smallest>});

}  // namespace allot::kernels
