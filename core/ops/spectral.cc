#include "core/ops/spectral.h"

#include <bit>
#include <cmath>

#include "core/ops/checks.h"

namespace allot::ops {
namespace {

using enum DataType;

Result<Shapes> InferRfft2d(const NodeView& node) {
  ALLOT_TRY(CheckMinRank(node.input(), "the input", 2));
  ALLOT_TRY(CheckType(node.output(), "the output", {kComplex64}));
  ALLOT_ASSIGN(const Shape lengths, ReadIntegers(node.input(1), "the lengths", 2));
  for (const int64_t length : lengths) {
    ALLOT_VALIDATE(length > 0 && std::has_single_bit(static_cast<uint64_t>(length)),
                   "the lengths {} must be powers of two", ToString(lengths));
  }
  Shape shape = node.input().shape;
  shape.end()[-2] = lengths[0];
  shape.back() = lengths[1] / 2 + 1;
  return Shapes{shape};
}

double Butterflies(const NodeView& node) {
  const auto points = static_cast<double>(ElementCount(node.input(1).Integers()));
  return 4 * static_cast<double>(node.output().element_count()) * std::log2(2 * points);
}

Result<Shapes> InferComplexToReal(const NodeView& node) {
  ALLOT_TRY(CheckType(node.input(), "the input", {kComplex64, kComplex128}));
  ALLOT_TRY(CheckType(node.output(), "the output", {node.input().type == kComplex64 ? kFloat32 : kFloat64}));
  return Shapes{node.input().shape};
}

}  // namespace

OpDef Rfft2d() {
  return {.name = "RFFT2D", .inputs = {2}, .steering = {1}, .infer = InferRfft2d, .operations = Butterflies};
}

OpDef ComplexToReal(std::string name) { return {.name = std::move(name), .infer = InferComplexToReal}; }

}  // namespace allot::ops
