#include "delegates/opencl/rules.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/ops/transposed_convolution.h"
#include "core/ops/weighted.h"
#include "core/quantization.h"
#include "core/text.h"

namespace allot::opencl {
namespace {

// So many 8-bit codes add up within an int, and 256 times fewer of 16 bits.
constexpr int64_t kMaxTerms = int64_t{1} << 23;

int64_t MaxTermsOf(const Tensor& tensor) { return tensor.type == DataType::kInt16 ? kMaxTerms >> 8 : kMaxTerms; }

// The most that `measure` gives for any tensor of the node.
template <typename Measure>
uint64_t Largest(const NodeView& node, Measure measure) {
  uint64_t most = 0;
  const auto include = [&](int tensor) { most = std::max<uint64_t>(most, measure(node.graph().tensors[tensor])); };
  ForEachInput(node.node(), include);
  std::ranges::for_each(node.node().outputs, include);
  return most;
}

Violation If(bool is_broken, std::string found) { return is_broken ? Violation(std::move(found)) : Violation(); }

}  // namespace

Rule FitsBuffer(const uint64_t* limit) {
  const auto spell = [](uint64_t bytes) { return FormatBytes(static_cast<double>(bytes)); };
  return {"device.buffer", "a tensor must fit the device's largest buffer", "run smaller batches or pictures",
          [limit, spell](const NodeView& node) -> Violation {
            const uint64_t most = Largest(node, [](const Tensor& tensor) { return tensor.byte_size(); });
            if (*limit == 0 || most <= *limit) return {};
            return fmt::format("one has {} and the limit is {}", spell(most), spell(*limit));
          }};
}

Rule MaxElements() {
  constexpr uint64_t kLimit = uint64_t{1} << 30;
  return {"tensor.size", fmt::format("a tensor may have at most {} elements", kLimit), "run smaller batches",
          [](const NodeView& node) -> Violation {
            const uint64_t most = Largest(node, [](const Tensor& tensor) { return tensor.element_count(); });
            if (most <= kLimit) return {};
            return fmt::format("one has {}", most);
          }};
}

Rule MaxWindow(ops::Window2d (*window_of)(const NodeView&)) {
  return {"window.max", fmt::format("the filter may span at most {} pixels, or {} of int16", kMaxTerms, kMaxTerms >> 8),
          "use a smaller filter or dilation", [window_of](const NodeView& node) {
            const ops::Window2d window = window_of(node);
            return If(window.y.span() > MaxTermsOf(node.input()) / window.x.span(),
                      fmt::format("spans {}x{}", window.y.span(), window.x.span()));
          }};
}

Rule MaxSummedCodes() {
  return {"reduce.terms",
          fmt::format("a quantized sum may have at most {} terms, or {} of int16", kMaxTerms, kMaxTerms >> 8),
          "reduce in two steps", [](const NodeView& node) {
            const int64_t terms = node.input().element_count() / std::max<int64_t>(node.output().element_count(), 1);
            return If(IsCodeType(node.input().type) && terms > MaxTermsOf(node.input()), fmt::format("has {}", terms));
          }};
}

Rule MaxPhases() {
  constexpr int64_t kLimit = 128;
  return {"stride.max", fmt::format("stride must be at most {}", kLimit), "enlarge in two steps",
          [](const NodeView& node) {
            const ops::Window2d window = ops::TransposedWindow(node);
            return If(std::max(window.y.stride, window.x.stride) > kLimit,
                      fmt::format("is {}x{}", window.y.stride, window.x.stride));
          }};
}

Rule MaxOperands() {
  constexpr int kLimit = 12;
  return {
      "inputs.max", fmt::format("there may be at most {} inputs", kLimit), "add in several steps",
      [](const NodeView& node) { return If(node.input_count() > kLimit, fmt::format("has {}", node.input_count())); }};
}

Rule ConstantBias() {
  return {"bias.constant", "a quantized bias must be constant", "add it in an ADD of its own",
          [](const NodeView& node) {
            const Tensor* bias = ops::BiasOf(node);
            return If(bias && !bias->constant && IsCodeType(node.output().type), "is computed at run time");
          }};
}

Rule PositiveDivisor() {
  return {"divisor.positive", "an integer divisor must be a positive constant", "divide in float32",
          [](const NodeView& node) -> Violation {
            const Tensor& divisor = node.input(1);
            if (!kIndices.contains(PrecisionOf(divisor.type))) return {};
            if (!divisor.constant) return "is computed at run time";
            return If(std::ranges::any_of(divisor.Integers(), [](int64_t value) { return value <= 0; }),
                      "has a value below 1");
          }};
}

Rule CastableResult() {
  return {"cast.result", "the result must be float32, bool, uint8 or a signed integer", "cast to one of those",
          [](const NodeView& node) {
            const DataType type = node.output().type;
            return If(!(kFloat | kQuantized | kIndices | kBoolean).contains(PrecisionOf(type)),
                      fmt::format("is {}", Name(type)));
          }};
}

Rule TableOfResultType() {
  return {"table.type", "the table must have the result's type", "look codes up, and dequantize them afterwards",
          [](const NodeView& node) {
            return If(node.input(1).type != node.output().type, fmt::format("is {}", Name(node.input(1).type)));
          }};
}

Rule PerTensorQuantization() {
  return {"quantization.per_tensor", "a tensor must have one scale", "quantize activations per tensor",
          [](const NodeView& node) {
            const uint64_t most = Largest(node, [](const Tensor& tensor) { return tensor.quantization.scales.size(); });
            return If(most > 1, fmt::format("has {}", most));
          }};
}

Rule NoPlainCodes() {
  return {"quantization.present", "an int8 or int16 result must be quantized", "compute plain integers in int32",
          [](const NodeView& node) {
            const Tensor& output = node.output();
            return If(IsCodeType(output.type) && output.type != DataType::kUInt8 && output.quantization.empty(),
                      "has no scale");
          }};
}

Rule NoInt32Codes() {
  return {"quantization.bits", "codes may have at most 16 bits", "quantize the model to int8",
          [](const NodeView& node) { return If(node.input().type == DataType::kInt32, "the input is int32"); }};
}

}  // namespace allot::opencl
