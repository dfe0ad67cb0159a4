#include "delegates/simd/delegate.h"

#include <algorithm>

#include "core/error.h"
#include "core/ops/convolution.h"
#include "core/ops/matrix.h"
#include "core/ops/normalization.h"
#include "core/ops/reduction.h"
#include "core/relabelling.h"
#include "core/rules.h"
#include "kernels/simd/kernels.h"

namespace allot::simd {
namespace {

using kernels::simd::Routines;

constexpr Price kPrices[] = {
#include "delegates/simd/prices.inc"
};

Rule OneGroup() {
  return {"conv.groups", "there must be one group", "split it into one convolution for each group",
          [](const NodeView& node) -> Violation {
            return ops::ConvGroups(node) == 1 ? Violation() : fmt::format("there are {}", ops::ConvGroups(node));
          }};
}

Rule NoMultiplier() {
  return {"depthwise.multiplier", "depth multiplier must be 1", "repeat the channels first",
          [](const NodeView& node) -> Violation {
            const int64_t multiplier = node.output().shape[3] / std::max<int64_t>(node.input().shape[3], 1);
            return multiplier == 1 ? Violation() : fmt::format("is {}", multiplier);
          }};
}

// The padding is held in memory.
Rule ModestWindow() {
  constexpr int64_t kLongest = 64;
  return {"window.max", fmt::format("the dilated filter must span at most {}", kLongest), "use a smaller filter",
          [=](const NodeView& node) -> Violation {
            const ops::Window2d window = ops::DepthwiseWindow(node);
            if (std::max(window.y.span(), window.x.span()) <= kLongest) return {};
            return fmt::format("spans {}x{}", window.y.span(), window.x.span());
          }};
}

Rule PlainLayer() {
  return {"layer.form",
          "the output must have the input's type, weights must be in plain order, and int16 must have the zero point 0",
          "quantize the model with a current converter", [](const NodeView& node) -> Violation {
            const auto* attrs = std::any_cast<ops::FullyConnectedAttrs>(&node.node().attributes);
            if (attrs && attrs->shuffled) return "they are shuffled";
            if (node.output().type != node.input().type) return fmt::format("it is {}", Name(node.output().type));
            const int32_t zero_point =
                node.input().type == DataType::kInt16 ? node.input().quantization.zero_point() : 0;
            return zero_point == 0 ? Violation() : fmt::format("it has {}", zero_point);
          }};
}

Rule NarrowWeights() {
  return {"weights.type", "quantized weights must have 8 bits", "quantize the weights to int8",
          [](const NodeView& node) {
            return node.input(1).type == DataType::kInt16 ? Violation("they have 16") : Violation();
          }};
}

Rule ComputedInput() {
  return {"input.computed", "the first input must not be constant", "leave out --no-optimize, so that it is folded",
          [](const NodeView& node) { return node.input().constant ? Violation("it is") : Violation(); }};
}

Rule ComputedMatrices() {
  return {"matmul.form", "the right operand must be computed, and the left one not transposed",
          "use a fully connected layer for constant weights", [](const NodeView& node) -> Violation {
            if (node.attrs<ops::BatchMatMulAttrs>().transpose_left) return "the left is transposed";
            return node.input(1).constant ? Violation("the right is constant") : Violation();
          }};
}

Rule PlainOperands() {
  return {"operand.shape", "a computed operand must have the output's shape and type, and any other one its type",
          "broadcast it first", [](const NodeView& node) {
            const Node* alone = &node.node();
            return kernels::simd::RunsAsOne(node.graph(), {&alone, 1}) ? Violation() : Violation("they do not");
          }};
}

Rule PlainSoftmax() {
  using kernels::simd::kLongestSoftmax;
  return {"softmax.form", fmt::format("beta must be positive, and the last axis at most {} long", kLongestSoftmax),
          "leave it to xnnpack", [](const NodeView& node) -> Violation {
            const float beta = node.attrs<ops::SoftmaxAttrs>().beta;
            if (!(beta > 0)) return fmt::format("beta is {}", beta);
            const int64_t length = node.input().shape.back();
            return length <= kLongestSoftmax ? Violation() : fmt::format("it is {}", length);
          }};
}

Rule AlongLastAxis() {
  constexpr int64_t kLongest = 1 << 16;
  return {"axis.last", fmt::format("the axis must be the last, and at most {} long", kLongest), "transpose it first",
          [=](const NodeView& node) -> Violation {
            const int axis = ops::ReducedAxes(node)[0];
            const int64_t length = node.input().shape[axis];
            if (axis + 1 == node.input().rank() && length <= kLongest) return {};
            return fmt::format("is axis {}, of {}", axis, length);
          }};
}

Rule ZeroPadding() {
  return {"pad.value", "no padding value may be given, and int16 must have the zero point 0", "leave the value out",
          [](const NodeView& node) -> Violation {
            if (node.has_input(2)) return "one is given";
            const int32_t zero_point = node.output().quantization.zero_point();
            return node.output().type != DataType::kInt16 || zero_point == 0 ? Violation()
                                                                             : fmt::format("it has {}", zero_point);
          }};
}

// The widest that the processor has and ALLOT_MAX_ISA allows.
Result<const Routines*> ChooseRoutines() {
  const std::span<const Routines* const> available = kernels::simd::AvailableRoutines();
  ALLOT_REQUIRE(!available.empty(), kDevice, "it needs an x86-64 processor with SSE4 at least");
  ALLOT_ASSIGN(const IsaCap cap, IsaCapOfEnvironment());
  return cap == IsaCap::kSse4 ? available.back() : available.front();
}

class SimdDelegate final : public Delegate {
 public:
  SimdDelegate() {
    const auto layer = [](std::vector<Rule> own) {
      own.insert(own.end(), {ComputedInput(), rules::ConstantWeights(), NarrowWeights(), PlainLayer()});
      return OperatorSupport{kFloat | kQuantized | PrecisionSet{Precision::kDynamicRange}, std::move(own)};
    };
    support_.operators = {
        {"CONV_2D", layer({OneGroup()})},
        {"DEPTHWISE_CONV_2D", layer({NoMultiplier(), ModestWindow()})},
        {"FULLY_CONNECTED", layer({})},
        {"RESIZE_BILINEAR", {kFloat | kQuantized8, {ComputedInput()}}},
        {"ARG_MAX", {kQuantized8, {ComputedInput(), AlongLastAxis()}}},
        {"SOFTMAX", {kFloat | kQuantized8, {PlainOperands(), PlainSoftmax()}}},
        {"PAD", {kFloat | kQuantized, {ZeroPadding()}}},
        {"BATCH_MATMUL",
         {kFloat | PrecisionSet{Precision::kInt8}, {ComputedInput(), ComputedMatrices(), PlainLayer()}}},
    };
    for (const std::string_view type :
         {"RESHAPE", "SQUEEZE", "EXPAND_DIMS", "CONCATENATION", "PACK", "UNPACK", "SPLIT", "SPLIT_V", "SLICE",
          "STRIDED_SLICE", "TRANSPOSE", "DEPTH_TO_SPACE", "SPACE_TO_DEPTH"})
      support_.operators[std::string(type)] = {kFloat | kQuantized8, {rules::SameQuantization()}};
    const auto add_stage = [&](std::string_view type, PrecisionSet precisions) {
      OperatorSupport& support = support_.operators[std::string(type)];
      support = {support.precisions | precisions, {PlainOperands()}};
    };
    for (const std::string_view type : kernels::simd::kTabulatedTypes) add_stage(type, kQuantized8);
    for (const std::string_view type :
         {"ADD", "SUB", "MUL", "PRELU", "RELU", "RELU6", "LEAKY_RELU", "HARD_SWISH", "LOGISTIC"})
      add_stage(type, kFloat);
  }

  const SupportTable& support() const override { return support_; }

  Timing timing(int threads) const override {
    Processor processor = HostProcessor();
    processor.vector_width = processor.int8_product_rate =
        routines_.ok() ? static_cast<double>((*routines_)->lanes) / 8 : 1;
    const PriceList list = {.prices = kPrices, .workload = WorkloadOf, .thread_yield = 0.75, .thread_start_us = 2};
    return {[priced = PricedTime(list, processor, threads)](const NodeView& node, Precision precision) {
      return OverlaysOf(node).empty() ? priced(node, precision) : kOverlaidTime;
    }};
  }

  Result<std::string> Open() override {
    ALLOT_TRY(routines_);
    return fmt::format("Allot's kernels for {}", (*routines_)->instruction_set);
  }

  bool works_in_arena() const override { return true; }

  Result<Kernel> Compile(const Graph& segment, const ParallelFor& threads) const override {
    ALLOT_TRY(routines_);
    return kernels::simd::Prepare(segment, {**routines_, threads.size()});
  }

 private:
  Result<const Routines*> routines_ = ChooseRoutines();
  SupportTable support_ = {.delegate = "simd",
                           .device = Device::kCpu,
                           .common_rules = {rules::NoEmptyTensor()},
                           .fusions = {Fusion::kPad, Fusion::kScale, Fusion::kShift, Fusion::kActivation},
                           .runs_as_one = kernels::simd::RunsAsOne};
};

}  // namespace

Workload WorkloadOf(const NodeView& node) {
  Workload load = allot::WorkloadOf(node, {.outputs = 8});
  const Result<const Routines*> routines = ChooseRoutines();
  if (!routines.ok() || node.node().dynamic) return load;
  // Elements that are no neighbours are transposed in squares.
  if (node.type() == "TRANSPOSE" && load.amounts[kRows] == load.amounts[kOutputs]) load.amounts[kRows] /= 4;
  const std::optional<kernels::simd::LayerWork> work = kernels::simd::WorkOfLayer(node, **routines);
  if (!work) return load;
  if (work->by_winograd) load.kind = WorkKind::kWinograd;
  load.amounts[kOperations] = work->multiply_adds;
  load.amounts[kRows] = work->moved_elements;
  return load;
}

std::unique_ptr<Delegate> MakeDelegate() { return std::make_unique<SimdDelegate>(); }

}  // namespace allot::simd
