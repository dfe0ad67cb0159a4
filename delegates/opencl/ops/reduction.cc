// Operators that look along whole axes.
#include "core/ops/reduction.h"

#include <algorithm>

#include "core/ops/normalization.h"
#include "delegates/opencl/ops/lowerings.h"

namespace allot::opencl {
namespace {

using enum DataType;

constexpr SourceFile kFold = {
    "fold.cl",
#include "delegates/opencl/kernels/fold.cl.inc"
};
constexpr SourceFile kReduce = {
    "reduce.cl",
#include "delegates/opencl/kernels/reduce.cl.inc"
};
constexpr SourceFile kNormalize = {
    "normalize.cl",
#include "delegates/opencl/kernels/normalize.cl.inc"
};
constexpr SourceFile kLocalResponse = {
    "local_response.cl",
#include "delegates/opencl/kernels/local_response.cl.inc"
};
constexpr SourceFile kArgExtreme = {
    "arg_extreme.cl",
#include "delegates/opencl/kernels/arg_extreme.cl.inc"
};
constexpr SourceFile kCumsum = {
    "cumsum.cl",
#include "delegates/opencl/kernels/cumsum.cl.inc"
};

// What fold.cl needs, and the input's type.
std::vector<Macro> FoldMacros(const Step& step, DataType number, bool compensates) {
  using Limits = std::pair<std::string_view, std::string_view>;
  const auto [lowest, highest] = number == kFloat32 ? Limits("-INFINITY", "INFINITY")
                                 : number == kInt32 ? Limits("INT_MIN", "INT_MAX")
                                                    : Limits("LONG_MIN", "LONG_MAX");
  return {{"INPUT", step.input().type},
          {"NUMBER", number},
          {"LOWEST", lowest},
          {"HIGHEST", highest},
          {"COMPENSATES", compensates}};
}

struct Reduction {
  Launch launch;
  int64_t columns;  // Of the output, as the kernel sees it.
};

Reduction Reduce(Step& step, std::string_view fold, DataType number) {
  const Tensor& input = step.node().input();
  const Shape strides = Strides(input.shape);
  const Shape kept_shape = ops::KeptShape(step.node());
  LoopNest<1> kept;
  LoopNest<1> reduced;
  for (int axis = 0; axis < input.rank(); ++axis) {
    (kept_shape[axis] == 1 ? reduced : kept).Nest(input.shape[axis], {strides[axis]});
  }

  const bool along_terms = reduced.row().strides[0] == 1;
  const int64_t columns = along_terms || input.shape.empty() ? 1 : input.shape.back();
  const int64_t length = along_terms ? reduced.row().count : columns;
  const int64_t terms = reduced.element_count();
  const int64_t rows = kept.element_count() / columns;
  constexpr int kUsualLanes = 4;
  Tiling tiling = step.Choose(TeamTilings(step.device(), length, rows * DivideUp(columns, kUsualLanes),
                                          along_terms ? terms / kUsualLanes : terms));
  tiling.whole &= !along_terms;  // Single results are not whole vectors.

  std::vector<Macro> macros = FoldMacros(step, number, number == kFloat32 && fold == "kSum");
  macros.insert(macros.end(), {{"FOLD", fold}, {"ALONG_TERMS", along_terms}});
  return {{{{"reduce", {kFold, kReduce}}, tiling, std::move(macros)},
           {rows * tiling.VectorsIn(columns) * tiling.team()},
           {step.input().memory, ToLoops(kept), ToLoops(reduced), Int(terms), Int(length)}},
          columns};
}

// For a kernel with a work item for each line along the node's axis.
Launch AlongLines(const Step& step, Template text, DataType number) {
  const Tensor& input = step.node().input();
  const int axis = ops::ReducedAxes(step.node())[0];
  return {{std::move(text), {}, {{"INPUT", step.input().type}, {"OUTPUT", step.output().type}, {"NUMBER", number}}},
          {input.element_count() / input.shape[axis]},
          {step.input().memory, step.output().memory, Int(input.shape[axis]), Int(Strides(input.shape)[axis])}};
}

// Sums of int32 may pass its range on their way.
DataType SumType(DataType terms) { return terms == kInt32 ? kInt64 : NumberType(terms); }

}  // namespace

Result<Launches> LowerSum(Step& step) {
  const NodeView node = step.node();
  const int64_t terms = node.input().element_count() / node.output().element_count();
  const int64_t divisor = node.type() == "MEAN" ? terms : 1;
  const DataType number = SumType(node.input().type);
  Reduction reduction = Reduce(step, "kSum", number);

  Epilogue epilogue(step, reduction.columns, number);
  Term result = epilogue.produced();
  if (number == kFloat32) {
    result = epilogue.Let(number, "DIV", {result.name, epilogue.Pass("float", Value(static_cast<float>(divisor)))});
  } else if (number == kInt64) {
    result = epilogue.Let(number, "DIV", {result.name, epilogue.Pass("long", Value(divisor))});
    result = epilogue.Let(kInt32, "CAST", {"int", "int", result.name});
  } else {
    const Affine from = ToAffine(node.input());
    const Affine to = ToAffine(node.output());
    const auto multiplier = kernels::Multiplier::From(double{from.scale} / to.scale / static_cast<double>(divisor));
    result = epilogue.Let(number, "rescale_sum",
                          {result.name, epilogue.Pass("int", Int(terms * from.zero_point)),
                           epilogue.Pass("Rescaling", Value(ToRescaling(multiplier, to.zero_point)))});
    result = epilogue.Limit(result, ops::ClampRange({}), node.output());
  }
  return std::move(epilogue).Finish(result, std::move(reduction.launch));
}

Result<Launches> LowerFold(Step& step) {
  const std::string_view type = step.node().type();
  const std::string_view fold = type == "REDUCE_PROD"                          ? "kProduct"
                                : type == "REDUCE_MAX" || type == "REDUCE_ANY" ? "kLargest"
                                                                               : "kSmallest";
  const DataType number = NumberType(step.input().type);
  Reduction reduction = Reduce(step, fold, number);
  Epilogue epilogue(step, reduction.columns, number);
  Term result = epilogue.produced();
  if (step.input().type == kBool) result = epilogue.Let(number, "NONZERO", {"int", result.name});
  return std::move(epilogue).Finish(result, std::move(reduction.launch));
}

Result<Launches> LowerNormalization(Step& step) {
  const NodeView node = step.node();
  const int64_t columns = node.input().shape.back();
  const int64_t rows = node.input().element_count() / columns;
  const Tiling tiling = step.Choose(TeamTilings(step.device(), columns, rows, columns / 4));

  Affine affine = ToAffine(node.input());
  if (node.type() == "SOFTMAX") affine.scale *= node.attrs<ops::SoftmaxAttrs>().beta;
  std::vector<Macro> macros = FoldMacros(step, kFloat32, /*compensates=*/false);
  macros.emplace_back("NORM", node.type() == "SOFTMAX"       ? "kSoftmax"
                              : node.type() == "LOG_SOFTMAX" ? "kLogSoftmax"
                                                             : "kUnitLength");
  Epilogue epilogue(step, columns, kFloat32);
  const Term result = epilogue.Quantize(epilogue.produced(), node.output());
  return std::move(epilogue).Finish(result, {{{"normalize_rows", {kFold, kNormalize}}, tiling, std::move(macros)},
                                             {rows * tiling.team()},
                                             {step.input().memory, Int(columns), Value(affine)}});
}

Result<Launches> LowerLocalResponse(Step& step) {
  const Tensor& input = step.node().input();
  const auto& attrs = step.node().attrs<ops::LocalResponseAttrs>();
  return Launches{
      {{{"local_response", {kLocalResponse}}, {}, {{"INPUT", step.input().type}, {"OUTPUT", step.output().type}}},
       {input.element_count()},
       {step.input().memory, step.output().memory, Int(input.shape.back()),
        Int(std::min(attrs.radius, input.shape.back())), Value(attrs.bias), Value(attrs.alpha), Value(attrs.beta)}}};
}

Result<Launches> LowerArgExtreme(Step& step) {
  Launch launch = AlongLines(step, {"arg_extreme", {kArgExtreme}}, NumberType(step.input().type));
  launch.program.macros.emplace_back("BEATS", step.node().type() == "ARG_MAX" ? ">" : "<");
  return Launches{std::move(launch)};
}

Result<Launches> LowerCumsum(Step& step) {
  const auto& attrs = step.node().attrs<ops::CumsumAttrs>();
  Launch launch = AlongLines(step, {"cumsum", {kCumsum}}, SumType(step.input().type));
  launch.arguments.insert(launch.arguments.end(), {Int(attrs.exclusive), Int(attrs.reverse)});
  return Launches{std::move(launch)};
}

}  // namespace allot::opencl
