// CAST goes through the widest type of its input's kind, a few elements at a time. That is exact, and takes a loop for
// each type and kind where a direct cast would take one for each pair of types.
#include <array>
#include <bit>
#include <limits>

#include "core/half.h"
#include "core/ops/conversion.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"

namespace allot::kernels {
namespace {

// The types that C++ does not have, or does not convert as LiteRT does.
struct Half {
  uint16_t bits;
  static Half From(float value) { return {FloatToHalf(value)}; }
  double value() const { return HalfToFloat(bits); }
};

struct BrainFloat {
  uint16_t bits;
  static BrainFloat From(float value) {  // Rounds to nearest, ties to even.
    const auto wide = std::bit_cast<uint32_t>(value);
    return {static_cast<uint16_t>((std::isnan(value) ? wide | 0x400000 : wide + 0x7FFF + (wide >> 16 & 1)) >> 16)};
  }
  double value() const { return std::bit_cast<float>(uint32_t{bits} << 16); }
};

struct ComplexAsReal {
  float real;
  float imaginary;
  static ComplexAsReal From(float value) { return {value, 0}; }
  double value() const { return real; }
};

struct Boolean {
  uint8_t byte;
  int64_t value() const { return byte != 0 ? 1 : 0; }
};

template <typename T>
auto Widen(T element) {
  if constexpr (std::is_class_v<T>) {
    return element.value();
  } else {
    return static_cast<std::conditional_t<std::is_integral_v<T>, int64_t, double>>(element);
  }
}

// As static_cast, but a float that the integer type cannot hold saturates, and NaN gives 0.
template <typename T, typename Wide>
T Narrow(Wide value) {
  if constexpr (std::is_same_v<T, Boolean>) {
    return {value != 0};
  } else if constexpr (std::is_class_v<T>) {
    return T::From(static_cast<float>(value));
  } else {
    if constexpr (std::is_floating_point_v<Wide> && std::is_integral_v<T>) {
      using Limits = std::numeric_limits<T>;
      if (std::isnan(value)) return 0;
      if (value <= static_cast<Wide>(Limits::min())) return Limits::min();
      if (value >= static_cast<Wide>(Limits::max())) return Limits::max();
    }
    return static_cast<T>(value);
  }
}

template <typename Wide>
using Reader = void (*)(const std::byte* input, int64_t first, int64_t count, Wide* wide);
template <typename Wide>
using Writer = void (*)(const Wide* wide, int64_t first, int64_t count, std::byte* output);

template <typename T, typename Wide>
void Read(const std::byte* input, int64_t first, int64_t count, Wide* wide) {
  for (int64_t i = 0; i < count; ++i) wide[i] = Widen(reinterpret_cast<const T*>(input)[first + i]);
}

template <typename T, typename Wide>
void Write(const Wide* wide, int64_t first, int64_t count, std::byte* output) {
  for (int64_t i = 0; i < count; ++i) reinterpret_cast<T*>(output)[first + i] = Narrow<T>(wide[i]);
}

template <typename Make>
Result<Kernel> ForCastType(DataType type, const Make& make) {
  if (type == DataType::kFloat16) return make(Half());
  if (type == DataType::kBFloat16) return make(BrainFloat());
  if (type == DataType::kComplex64) return make(ComplexAsReal());
  if (type == DataType::kBool) return make(Boolean());
  return ForType<float, double, int8_t, uint8_t, int16_t, uint16_t, int32_t, uint32_t, int64_t>(type, make);
}

template <typename Wide>
Kernel Casting(int64_t count, Reader<Wide> read, Writer<Wide> write) {
  return MakeKernel([=](const Buffers& buffers) {
    buffers.parallel_for(count, 2, [&](int64_t begin, int64_t end) {
      constexpr int64_t kChunk = 256;
      std::array<Wide, kChunk> wide;
      for (int64_t first = begin; first < end; first += kChunk) {
        read(buffers.inputs[0], first, std::min(kChunk, end - first), wide.data());
        write(wide.data(), first, std::min(kChunk, end - first), buffers.outputs[0]);
      }
    });
  });
}

template <typename Wide>
Result<Kernel> PrepareFrom(const NodeView& node, Reader<Wide> read) {
  return ForCastType(node.output().type, [&]<typename Out>(Out) {
    return Casting<Wide>(node.output().element_count(), read, Write<Out, Wide>);
  });
}

Result<Kernel> PrepareCopy(const NodeView& node) {
  return MakeKernel([bytes = node.output().byte_size()](const Buffers& buffers) {
    std::copy_n(buffers.inputs[0], bytes, buffers.outputs[0]);
  });
}

Result<Kernel> PrepareCast(const NodeView& node) {
  if (node.input().type == node.output().type) return PrepareCopy(node);
  return ForCastType(node.input().type, [&]<typename In>(In) {
    using Wide = decltype(Widen(In()));
    return PrepareFrom<Wide>(node, Read<In, Wide>);
  });
}

}  // namespace

ALLOT_OPERATOR("CAST",
               {ops::Cast(), kFixedSize - PrecisionSet{Precision::kUInt64, Precision::kComplex128}, PrepareCast});
ALLOT_OPERATOR("BITCAST", {ops::Bitcast(), kFixedSize, PrepareCopy});

}  // namespace allot::kernels
