#include "edit/detection/box_decoding.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"

namespace allot::edit {
namespace {

constexpr std::string_view kUnaryFunctions[] = {"RESHAPE", "ABS",   "EXP",   "LOG",  "LOGISTIC", "NEG",
                                                "RELU",    "RELU6", "RSQRT", "SQRT", "SQUARE",   "TANH"};
constexpr std::string_view kBinaryFunctions[] = {"ADD", "SUB", "MUL", "DIV"};

bool IsBinary(const std::string& type) { return std::ranges::count(kBinaryFunctions, type) != 0; }

Status CheckAxis(const BoxDecoding::Axis& axis, const Shape& shape) {
  for (const std::string* type : {&axis.centre_function.type, &axis.size_function.type, &axis.prior_function}) {
    const bool is_prior = type == &axis.prior_function;
    ALLOT_REQUIRE(std::ranges::count(kUnaryFunctions, *type) != 0 || (is_prior ? type->empty() : IsBinary(*type)),
                  kInvalidInput, "'{}' cannot be a function of box decoding", *type);
  }
  const std::pair<const char*, size_t> lists[] = {{"gain", axis.gain.size()},
                                                  {"origin", axis.origin.size()},
                                                  {"centre_scale", axis.centre_scale.size()},
                                                  {"prior", axis.prior.size()},
                                                  {"size_scale", axis.size_scale.size()}};
  for (const auto& [name, size] : lists) {
    ALLOT_REQUIRE(size == 1 || std::cmp_equal(size, shape[1]), kInvalidInput,
                  "the list {} has the shape [{}], but the encodings have {}", name, size, ToString(shape));
  }
  return {};
}

int Apply(Editor& editor, const BoxDecoding::Function& function, int x) {
  if (function.type == "RESHAPE") return x;
  if (!IsBinary(function.type)) return editor.Op(function.type, {x});
  return editor.Op(function.type, {x, editor.Floats({function.operand})}, ops::ArithmeticAttrs());
}

// Returns the lower and the upper edge.
std::pair<int, int> DecodeAxis(Editor& editor, const BoxDecoding::Axis& axis, bool after_logistic, int t, int s) {
  const auto list = [&](const std::vector<float>& values) {
    const bool uniform = std::ranges::adjacent_find(values, std::not_equal_to()) == values.end();
    return editor.Floats(uniform ? std::vector{values[0]} : values);
  };
  const auto all_are = [](const std::vector<float>& values, float value) {
    return std::ranges::count(values, value) == std::ssize(values);
  };
  const auto times = [&](int x, const std::vector<float>& by) { return all_are(by, 1) ? x : editor.Mul(x, list(by)); };

  int centre = Apply(editor, axis.centre_function, t);
  if (!after_logistic) centre = times(centre, axis.gain);
  if (!all_are(axis.origin, 0)) centre = editor.Add(centre, list(axis.origin));
  centre = times(centre, axis.centre_scale);

  int half = Apply(editor, axis.size_function, s);
  if (after_logistic) {
    const int one = editor.Floats({1});
    half = editor.Sub(times(editor.Op("Reciprocal", {editor.Sub(half, one)}), {-1}), one);
  } else {
    half = editor.Op("EXP", {half});
  }
  half =
      axis.prior_function.empty() ? times(half, axis.prior) : editor.Mul(half, Apply(editor, {axis.prior_function}, s));
  half = times(half, axis.size_scale);
  return {editor.Sub(centre, half), editor.Add(centre, half)};
}

}  // namespace

Result<Corners> DecodeBoxes(Editor& editor, const BoxDecoding& decoding, const std::array<int, 4>& encodings) {
  ALLOT_TRY(editor.status());
  const Shape shape = editor.shape(encodings[0]);
  for (const int encoding : encodings) {
    const Tensor& tensor = editor.graph().tensors[encoding];
    ALLOT_REQUIRE(tensor.type == DataType::kFloat32 && tensor.shape == shape && shape.size() == 2 && shape[0] == 1 &&
                      shape[1] > 0,
                  kInvalidInput, "the four encodings must be float32 of one shape [1, N], and '{}' is {}", tensor.name,
                  ToString(tensor));
  }
  ALLOT_TRY(CheckAxis(decoding.x, shape));
  ALLOT_TRY(CheckAxis(decoding.y, shape));
  const auto [x1, x2] = DecodeAxis(editor, decoding.x, decoding.after_logistic, encodings[0], encodings[2]);
  const auto [y1, y2] = DecodeAxis(editor, decoding.y, decoding.after_logistic, encodings[1], encodings[3]);
  ALLOT_TRY(editor.status());
  return Corners{x1, y1, x2, y2};
}

}  // namespace allot::edit
