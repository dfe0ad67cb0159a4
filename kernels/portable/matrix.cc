#include "core/ops/matrix.h"

#include "core/loop_nest.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/scratch.h"
#include "kernels/portable/weighted.h"

namespace allot::kernels {
namespace {

// 8-bit arithmetic that ends in int16 codes.
template <typename T>
struct WideningArithmetic : IntegerArithmetic<T, T, int32_t> {
  int16_t Finish(int32_t sum, int64_t channel) const { return static_cast<int16_t>(this->to_codes(sum, channel)); }
};

// The sums of the codes' products, in which LiteRT lets neither scales nor zero points play a part.
struct UnscaledArithmetic {
  using Value = int8_t;
  using Weight = int8_t;

  static int32_t Finish(int32_t sum, int64_t /*channel*/) { return sum; }
  static int32_t Dot(const Value* values, const Weight* weights, int64_t count) {
    int32_t sum = 0;
    for (int64_t i = 0; i < count; ++i) sum = Plus(sum, values[i] * weights[i]);
    return sum;
  }
};

// ForArithmetic, and also int16 weights.
template <typename Make>
Result<Kernel> ForProductArithmetic(const NodeView& node, ops::Activation activation, const Make& make) {
  if (node.input(1).type != DataType::kInt16) return ForArithmetic(node, activation, make);
  return make(
      IntegerArithmetic<int16_t, int16_t, int64_t>::For(node.input(0), node.input(1), node.output(), activation));
}

Result<Bytes> Unshuffled(const Tensor& weights) {
  const auto [tile_units, tile_depth] = ops::kShuffledTile;
  const int64_t depth = weights.shape[1];
  ALLOT_ASSIGN(const Bytes tiles, weights.Values());
  ALLOT_ASSIGN(Buffer rows, Buffer::Allocate(tiles.size()));
  for (int64_t i = 0; i < std::ssize(tiles); ++i) {
    const int64_t unit = i / depth / tile_units * tile_units + i / tile_depth % tile_units;
    const int64_t column = i / tile_units / tile_depth * tile_depth % depth + i % tile_depth;
    rows.data()[unit * depth + column] = tiles.data()[i] ^ std::byte{0x80};
  }
  return Bytes(std::move(rows));
}

Result<Kernel> PrepareFullyConnected(const NodeView& node) {
  const auto& attrs = node.attrs<ops::FullyConnectedAttrs>();
  const int64_t units = node.input(1).shape[0];
  const int64_t depth = node.input(1).shape[1];
  const int64_t count = node.output().element_count();
  ALLOT_ASSIGN(const Bytes unshuffled, attrs.shuffled ? Unshuffled(node.input(1)) : Bytes());
  // Sums of 64 bits take a bias of either width.
  const IndexReader read_bias(node.has_input(2) ? node.input(2) : node.output());
  const auto make = [&]<typename A>(const A& arithmetic) {
    return MakeKernel([=](const Buffers& buffers) {
      using Weight = typename A::Weight;
      using Sum = typename A::Sum;
      const auto* input = buffers.in<typename A::Value>(0);
      const Weight* weights = unshuffled.data() ? unshuffled.as<Weight>().data() : buffers.in<Weight>(1);
      const auto* bias = buffers.in<std::byte>(2);
      auto* output = buffers.out<decltype(arithmetic.Finish(0, 0))>();
      buffers.parallel_for(count, depth, [&](int64_t begin, int64_t end) {
        for (int64_t i = begin; i < end; ++i) {
          const int64_t unit = i % units;
          Sum sum = arithmetic.Dot(input + i / units * depth, weights + unit * depth, depth);
          if (bias)
            sum = Plus(sum, sizeof(Sum) == 8 ? static_cast<Sum>(read_bias(bias, unit)) : buffers.in<Sum>(2)[unit]);
          output[i] = arithmetic.Finish(sum, unit);
        }
      });
    });
  };
  if (node.output().type == node.input().type) return ForProductArithmetic(node, attrs.activation, make);
  return ForType<int8_t, uint8_t>(node.input().type, [&]<typename T>(T) {
    return make(WideningArithmetic<T>{
        WideningArithmetic<T>::For(node.input(0), node.input(1), node.output(), attrs.activation)});
  });
}

// An operand of a batched product, with the depth as its last axis so that dot products read it in order. If it is
// stored the other way it is transposed: a constant once, anything else at each run.
template <typename T>
class DepthLast {
 public:
  static Result<DepthLast> Prepare(const NodeView& node, int position, bool transposes, ScratchPlan& scratch) {
    const Tensor& tensor = node.input(position);
    DepthLast operand;
    operand.position_ = position;
    operand.height_ = tensor.shape.end()[-2];
    operand.width_ = tensor.shape.back();
    operand.count_ = tensor.element_count();
    if (!transposes) return operand;
    if (tensor.constant) {
      ALLOT_ASSIGN(const Bytes values, tensor.Values());
      ALLOT_ASSIGN(Buffer transposed, Buffer::Allocate(values.size()));
      operand.Transpose(values.as<T>().data(), transposed.as<T>().data());
      operand.constant_ = Bytes(std::move(transposed));
    } else {
      operand.scratch_ = scratch.Reserve<T>(operand.count_);
    }
    return operand;
  }

  const T* Fetch(const Buffers& buffers) const {
    if (constant_.data()) return constant_.as<T>().data();
    if (!scratch_) return buffers.in<T>(position_);
    T* transposed = scratch_->in(buffers).data();
    Transpose(buffers.in<T>(position_), transposed);
    return transposed;
  }

 private:
  void Transpose(const T* from, T* to) const {
    for (int64_t matrix = 0; matrix < count_; matrix += height_ * width_) {
      for (int64_t x = 0; x < width_; ++x) {
        for (int64_t y = 0; y < height_; ++y) *to++ = from[matrix + y * width_ + x];
      }
    }
  }

  int position_ = 0;
  int64_t height_ = 0;
  int64_t width_ = 0;
  int64_t count_ = 0;
  Bytes constant_;
  std::optional<ScratchArray<T>> scratch_;
};

// Which left and which right matrix make the output's matrix `index`.
LoopNest<2>::Offsets OperandMatrices(const LoopNest<2>& batches, int64_t index) {
  LoopNest<2>::Offsets matrices{};
  for (auto loop = batches.loops().rbegin(); loop != batches.loops().rend(); index /= loop->count, ++loop) {
    for (size_t i = 0; i < matrices.size(); ++i) matrices[i] += index % loop->count * loop->strides[i];
  }
  return matrices;
}

template <typename A>
Result<Kernel> MultiplyBatches(const NodeView& node, const A& arithmetic) {
  const auto& attrs = node.attrs<ops::BatchMatMulAttrs>();
  ScratchPlan scratch;
  ALLOT_ASSIGN(const auto left, DepthLast<typename A::Value>::Prepare(node, 0, attrs.transpose_left, scratch));
  ALLOT_ASSIGN(const auto right, DepthLast<typename A::Weight>::Prepare(node, 1, !attrs.transpose_right, scratch));
  const ops::ProductSize size = ops::ProductSizeOf(node);
  const auto batches = BroadcastLoops<2>(ops::BatchShape(node.output()),
                                         {ops::BatchShape(node.input(0)), ops::BatchShape(node.input(1))});

  const auto run = [=](const Buffers& buffers) {
    const auto* lefts = left.Fetch(buffers);
    const auto* rights = right.Fetch(buffers);
    auto* output = buffers.out<decltype(arithmetic.Finish(0, 0))>();
    const int64_t rows = batches.element_count() * size.rows;
    buffers.parallel_for(rows, size.depth * size.columns, [&](int64_t begin, int64_t end) {
      for (int64_t row = begin; row < end; ++row) {
        const auto matrices = OperandMatrices(batches, row / size.rows);
        const auto* values = lefts + (matrices[0] * size.rows + row % size.rows) * size.depth;
        const auto* weights = rights + matrices[1] * size.columns * size.depth;
        for (int64_t column = 0; column < size.columns; ++column) {
          const auto sum = arithmetic.Dot(values, weights + column * size.depth, size.depth);
          output[row * size.columns + column] = arithmetic.Finish(sum, column);
        }
      }
    });
  };
  return MakeKernel(run, scratch.bytes());
}

Result<Kernel> PrepareBatchMatMul(const NodeView& node) {
  if (node.output().type == DataType::kInt32) return MultiplyBatches(node, UnscaledArithmetic());
  return ForProductArithmetic(node, ops::Activation::kNone,
                              [&](const auto& arithmetic) { return MultiplyBatches(node, arithmetic); });
}

}  // namespace

ALLOT_OPERATOR("FULLY_CONNECTED", {ops::FullyConnected(), kFloat | kQuantized, PrepareFullyConnected});
ALLOT_OPERATOR("BATCH_MATMUL",
               {ops::BatchMatMul(), kFloat | kQuantized | PrecisionSet{Precision::kInt32}, PrepareBatchMatMul});

}  // namespace allot::kernels
