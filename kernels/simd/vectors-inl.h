// Loading and storing each element type as vectors of float32. Part of routines.cc.

namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kFloats;
constexpr hn::ScalableTag<int32_t> kInts;
constexpr hn::ScalableTag<int16_t> kShorts;
using Floats = hn::Vec<decltype(kFloats)>;
using Ints = hn::Vec<decltype(kInts)>;
constexpr int64_t kLanes = hn::MaxLanes(kFloats);
constexpr int64_t kBlock = kLanes * kBlockVectors;
constexpr float kInfinity = std::numeric_limits<float>::infinity();
static_assert(kLanes <= kMostLanes);

template <int Value>
constexpr std::integral_constant<int, Value> kCount;

// Loops over accumulators must be unrolled for those to stay in registers.
#define ALLOT_UNROLL _Pragma("GCC unroll 16")
#define ALLOT_NO_UNROLL _Pragma("GCC unroll 1")
// And lambdas inlined.
#define ALLOT_INLINED HWY_ATTR __attribute__((always_inline))

// The compiler would work out each of several strided addresses anew in every turn of a loop, unless it cannot see that
// it could.
template <typename T>
HWY_INLINE T InRegister(T value) {
  asm("" : "+r"(value));
  return value;
}

// Calls visit(T{}) for the type's elements.
template <typename Visit>
HWY_INLINE void ForElementType(DataType type, const Visit& visit) {
  if (type == DataType::kFloat32) return visit(float{});
  if (type == DataType::kInt8) return visit(int8_t{});
  return type == DataType::kUInt8 ? visit(uint8_t{}) : visit(int16_t{});
}

template <typename T>
HWY_INLINE Floats LoadReals(const T* from, Ints zero_point) {
  if constexpr (std::is_same_v<T, float>) {
    return hn::LoadU(kFloats, from);
  } else {
    const auto codes = hn::PromoteTo(kInts, hn::LoadU(hn::Rebind<T, decltype(kInts)>(), from));
    return hn::ConvertTo(kFloats, hn::Sub(codes, zero_point));
  }
}

// A NaN stays a NaN: x86 returns the second operand when either is one.
HWY_INLINE Floats Clamp(Floats values, const Range<float>& range) {
  return hn::Min(hn::Set(kFloats, range.max), hn::Max(hn::Set(kFloats, range.min), values));
}

// Clamps, rounds and stores rows of so many vectors.
template <int Vectors, typename T, int Count>
HWY_INLINE void Store(const Floats (&values)[Count], const Range<float>& range, T* to, int64_t stride) {
#if HWY_TARGET == HWY_AVX2
  // Narrowing four vectors together takes half the instructions that Highway needs for each on its own.
  if constexpr (sizeof(T) == 1) {
    const __m256i least = _mm256_set1_epi8(static_cast<char>(static_cast<int>(range.min)));
    ALLOT_UNROLL for (int first = 0; first < Count; first += 4) {
      const auto whole = [&](int i) ALLOT_INLINED {
        return _mm256_cvtps_epi32(hn::Min(values[std::min(first + i, Count - 1)], hn::Set(kFloats, range.max)).raw);
      };
      const __m256i low = _mm256_packs_epi32(whole(0), whole(1));
      const __m256i high = _mm256_packs_epi32(whole(2), whole(3));
      const __m256i bytes =
          _mm256_permutevar8x32_epi32(std::is_signed_v<T> ? _mm256_max_epi8(_mm256_packs_epi16(low, high), least)
                                                          : _mm256_max_epu8(_mm256_packus_epi16(low, high), least),
                                      _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
      ALLOT_UNROLL for (int i = 0; i < 4; i += Vectors) {
        if (first + i < Count)
          std::memcpy(to + (first + i) / Vectors * stride, reinterpret_cast<const T*>(&bytes) + i * kLanes,
                      Vectors * kLanes);
      }
    }
    return;
  }
#endif
  ALLOT_UNROLL for (int i = 0; i < Count; ++i) {
    T* place = to + i / Vectors * stride + i % Vectors * kLanes;
    if constexpr (std::is_same_v<T, float>) {
      hn::StoreU(Clamp(values[i], range), kFloats, place);
    } else {
      const hn::Rebind<T, decltype(kInts)> codes;
      hn::StoreU(hn::DemoteTo(codes, hn::NearestInt(Clamp(values[i], range))), codes, place);
    }
  }
}

// Four at a time hide each other's latencies.
constexpr int kRowVectors = 4;

// Stores `count` elements, and no more. compute(index, values) fills an array of vectors with those from `index` on.
template <typename T, typename Compute>
HWY_INLINE void StoreRow(int64_t count, const Range<float>& range, T* to, const Compute& compute) {
  int64_t i = 0;
  for (; i + kRowVectors * kLanes <= count; i += kRowVectors * kLanes) {
    Floats values[kRowVectors];
    compute(i, values);
    Store<kRowVectors>(values, range, to + i, 0);
  }
  for (; i < count; i += kLanes) {
    Floats values[1];
    compute(i, values);
    T part[kLanes];
    const bool is_whole = i + kLanes <= count;
    Store<1>(values, range, is_whole ? to + i : part, 0);
    if (!is_whole) std::copy_n(part, count - i, to + i);
  }
}

template <typename T, int Vectors>
HWY_INLINE void ToRealsAs(const Elements& elements, float* to) {
  Floats scales[Vectors];
  ALLOT_UNROLL for (int i = 0; i < Vectors; ++i) scales[i] =
      elements.scales ? hn::LoadU(kFloats, elements.scales + i * kLanes) : hn::Set(kFloats, 1);
  const Floats offset = hn::Set(kFloats, static_cast<float>(-elements.zero_point));
  const T* from = reinterpret_cast<const T*>(elements.data);
  const int64_t stride = elements.stride;
  for (int64_t rows = elements.rows; rows > 0; --rows, from += stride, to += Vectors * kLanes) {
    ALLOT_UNROLL for (int i = 0; i < Vectors; ++i) {
      const Floats values = LoadReals(from + i * kLanes, hn::Zero(kInts));
      hn::Store(std::is_same_v<T, float> ? values : hn::MulAdd(values, scales[i], offset), kFloats, to + i * kLanes);
    }
  }
}

void ToReals(const Elements& elements, float* to) {
  ForElementType(elements.type, [&]<typename T>(T) ALLOT_INLINED {
    return elements.vectors == 2 ? ToRealsAs<T, 2>(elements, to) : ToRealsAs<T, 1>(elements, to);
  });
}
