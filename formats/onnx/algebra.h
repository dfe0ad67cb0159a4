// What lowerings are written in: NumPy's operations on Values. Axes are the value's own, and not negative.
#pragma once

#include "formats/onnx/value.h"

namespace allot::onnx {

// Counts a negative one from the end.
int ResolveAxis(int64_t axis, int rank);

// With leading axes of size 1.
Value OfRank(const Value& value, int rank);
// The operands in one order, which is the largest one's, so that they broadcast as they are stored.
Values Aligned(Values operands);
// In int32 or int64, if it is a narrower integer. Allot's narrow kernels are for codes, and saturate.
Value Widened(const Value& value);

// With broadcasting, and for integers of any width.
Value Binary(std::string_view type, const Value& a, const Value& b);
Value Compare(std::string_view type, const Value& a, const Value& b);
Value Select(const Value& condition, const Value& a, const Value& b);
Value Unary(std::string_view type, const Value& x);

inline Value operator+(const Value& a, const Value& b) { return Binary("ADD", a, b); }
inline Value operator-(const Value& a, const Value& b) { return Binary("SUB", a, b); }
inline Value operator*(const Value& a, const Value& b) { return Binary("MUL", a, b); }
inline Value operator/(const Value& a, const Value& b) { return Binary("DIV", a, b); }
inline Value operator+(const Value& a, double b) { return b == 0 ? a : a + a.Like(b); }
inline Value operator*(const Value& a, double b) { return b == 1 ? a : a * a.Like(b); }
inline Value Max(const Value& a, const Value& b) { return Binary("MAXIMUM", a, b); }
inline Value Min(const Value& a, const Value& b) { return Binary("MINIMUM", a, b); }

// The axes stay, with the size 1.
Value Reduce(std::string_view type, const Value& x, const Shape& axes);
Value Softmax(const Value& x, int axis);
Value MatMul(const Value& a, const Value& b, const Value& bias = {});

Value Slice(const Value& x, int axis, int64_t begin, int64_t count, int64_t step = 1);
Value Concat(Values parts, int axis);
// Margins before and after each axis, in turn. Without a `fill` they are zeros.
Value Pad(const Value& x, const Shape& margins, const Value& fill = {});
Value Broadcast(const Value& x, const Shape& shape);
// The slices at these positions along the axis.
Value Take(const Value& x, int axis, const Shape& positions);
// A list, shaped to broadcast along that axis of a value of this rank.
Value Along(const Value& list, int axis, int rank);
// Indices from which `size` has been subtracted count from the end.
Value Unwrapped(const Value& indices, const Value& size);

}  // namespace allot::onnx
