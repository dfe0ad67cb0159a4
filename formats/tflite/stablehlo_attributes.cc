// The StableHLO operators that call no subgraph when they run, and the builtin REDUCE_WINDOW.
#include <algorithm>

#include "core/ops/stablehlo_indexing.h"
#include "formats/tflite/options_reader.h"

namespace allot::tflite {
namespace {

Shape List(const flatbuffers::Vector<int64_t>* values) { return ToVector<int64_t>(values); }

// What a subgraph of two scalars computes. Without an operator, it yields the second.
ops::Combiner Body(OptionsReader& read, uint32_t index) {
  using enum ops::Combiner;
  static constexpr std::pair<std::string_view, ops::Combiner> kCombiners[] = {
      {"STABLEHLO_ADD", kAdd},
      {"ADD", kAdd},
      {"STABLEHLO_MULTIPLY", kMultiply},
      {"MUL", kMultiply},
      {"STABLEHLO_MAXIMUM", kMaximum},
      {"MAXIMUM", kMaximum},
      {"STABLEHLO_MINIMUM", kMinimum},
      {"MINIMUM", kMinimum},
      {"STABLEHLO_AND", kAnd},
      {"LOGICAL_AND", kAnd},
      {"STABLEHLO_OR", kOr},
      {"LOGICAL_OR", kOr},
  };
  const Model& model = read.site().model;
  read.Require(index < SizeOf(model.subgraphs()), ErrorCode::kInvalidModel, "its body subgraph does not exist");
  const auto* operators = read.status().ok() ? model.subgraphs()->Get(index)->operators() : nullptr;
  if (SizeOf(operators) == 0) return kReplace;
  if (const uint32_t code = operators->Get(0)->code_index();
      operators->size() == 1 && code < SizeOf(model.operator_codes())) {
    const std::string name = OperatorName(*model.operator_codes()->Get(code));
    for (const auto& [known, combiner] : kCombiners) {
      if (name == known) return combiner;
    }
  }
  read.Require(false, ErrorCode::kUnsupported,
               "its body is not one addition, multiplication, maximum, minimum, AND or OR");
  return kReplace;
}

ops::SpacingAttrs Pad(OptionsReader& read) {
  const auto& o = read.As<StablehloPadOptions>();
  return {List(o.before()), List(o.after()), List(o.between())};
}

ops::ReduceWindowAttrs StablehloReduceWindow(OptionsReader& read) {
  const auto& o = read.As<StablehloReduceWindowOptions>();
  ops::SpacingAttrs spacing;
  const Shape margins = List(o.padding());
  for (size_t i = 0; i < margins.size(); ++i) (i % 2 == 0 ? spacing.before : spacing.after).push_back(margins[i]);
  for (const int64_t dilation : List(o.base_dilations())) spacing.between.push_back(std::max<int64_t>(dilation, 0) - 1);
  return {Body(read, o.body_subgraph()), List(o.window()), List(o.strides()), List(o.window_dilations()), spacing};
}

ops::ReduceWindowAttrs ReduceWindow(OptionsReader& read) {
  using enum ops::Combiner;
  // In the order of WindowFunction.
  constexpr ops::Combiner kByFunction[] = {kReplace, kAdd, kMultiply, kMinimum, kMaximum, kAnd, kOr};
  const WindowFunction function = read.As<ReduceWindowOptions>().function();
  const bool known = function >= WindowFunction::ADD && function <= WindowFunction::ANY;
  read.Require(known, ErrorCode::kInvalidModel, "its function is unknown");
  return {kByFunction[known ? static_cast<int>(function) : 0]};
}

ops::IndexingAttrs Gather(OptionsReader& read) {
  const auto& o = read.As<StablehloGatherOptions>();
  return {List(o.offset_axes()), List(o.collapsed_axes()), List(o.start_index_map()), o.index_vector_axis(),
          List(o.slice_sizes())};
}

ops::IndexingAttrs Scatter(OptionsReader& read) {
  const auto& o = read.As<StablehloScatterOptions>();
  return {.window_axes = List(o.update_window_axes()),
          .collapsed_axes = List(o.inserted_window_axes()),
          .indexed_axes = List(o.scatter_axes_to_operand_axes()),
          .coordinate_axis = o.index_vector_axis(),
          .combiner = Body(read, o.update_subgraph())};
}

}  // namespace

std::any StablehloAttributes(Builtin code, OptionsReader& read) {
  using enum Builtin;
  // clang-format off
  switch (code) {
    case STABLEHLO_PAD: return Pad(read);
    case STABLEHLO_REDUCE_WINDOW: return StablehloReduceWindow(read);
    case REDUCE_WINDOW: return ReduceWindow(read);
    case STABLEHLO_GATHER: return Gather(read);
    case STABLEHLO_SCATTER: return Scatter(read);
    default: return {};
  }
  // clang-format on
}

}  // namespace allot::tflite
