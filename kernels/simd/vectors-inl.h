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
constexpr bool kHasMasks = HWY_TARGET == HWY_AVX3;
static_assert(kLanes <= (kHasMasks ? kMostLanes : kChannelUnit));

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

// `count` is less than all lanes only with kHasMasks.
template <typename D>
HWY_INLINE void StoreFirst(hn::Vec<D> values, D lanes, hn::TFromD<D>* to, int64_t count) {
  if constexpr (kHasMasks) {
    hn::BlendedStore(values, hn::FirstN(lanes, count), lanes, to);
  } else {
    hn::StoreU(values, lanes, to);
  }
}

// Has store(place) write the `count` elements, of at most a vector's, that belong at `to`.
template <int64_t Lanes, typename T, typename Write>
HWY_INLINE void StoreRest(T* to, int64_t count, const Write& store) {
  T part[Lanes];
  const bool is_direct = kHasMasks || count == Lanes;
  store(is_direct ? to : part);
  if (!is_direct) std::copy_n(part, count, to);
}

#undef ALLOT_X86
#if HWY_TARGET == HWY_AVX3
#define ALLOT_X86(name) _mm512_##name
#elif HWY_TARGET == HWY_AVX2
#define ALLOT_X86(name) _mm256_##name
#else
#define ALLOT_X86(name) _mm_##name
#endif

// Clamps and rounds four vectors into one of bytes, in half the instructions that Highway needs for each on its own.
template <typename T>
HWY_INLINE auto ToBytes(Floats a, Floats b, Floats c, Floats d, const Range<float>& range) {
  constexpr hn::ScalableTag<T> kBytes;
  const auto whole = [&](Floats x)
                         ALLOT_INLINED { return ALLOT_X86(cvtps_epi32)(hn::Min(x, hn::Set(kFloats, range.max)).raw); };
  const auto low = ALLOT_X86(packs_epi32)(whole(a), whole(b));
  const auto high = ALLOT_X86(packs_epi32)(whole(c), whole(d));
  const Ints mixed = {std::is_signed_v<T> ? ALLOT_X86(packs_epi16)(low, high) : ALLOT_X86(packus_epi16)(low, high)};
  // Each 128 bits now have four codes of every vector.
  static constexpr auto kOrder = [] {
    std::array<int32_t, kLanes> order = {};
    for (int i = 0; i < kLanes; ++i) order[i % 4 * (kLanes / 4) + i / 4] = i;
    return order;
  }();
  return hn::Max(hn::BitCast(kBytes, hn::TableLookupLanes(mixed, hn::SetTableIndices(kInts, kOrder.data()))),
                 hn::Set(kBytes, static_cast<T>(range.min)));
}

// Clamps, rounds and stores rows of so many vectors. `width` is less than they hold only with kHasMasks.
template <int Vectors, typename T, int Count>
HWY_INLINE void Store(const Floats (&values)[Count], const Range<float>& range, T* to, int64_t stride,
                      int64_t width = Vectors * kLanes) {
  if constexpr (sizeof(T) == 1) {
    constexpr hn::FixedTag<T, Vectors * kLanes> kRow;
    ALLOT_UNROLL for (int first = 0; first < Count; first += 4) {
      const auto at = [&](int i) ALLOT_INLINED { return values[std::min(first + i, Count - 1)]; };
      const auto bytes = ToBytes<T>(at(0), at(1), at(2), at(3), range);
      ALLOT_UNROLL for (int i = 0; i < 4; i += Vectors) {
        if (first + i < Count)
          StoreFirst(hn::LoadU(kRow, reinterpret_cast<const T*>(&bytes) + i * kLanes), kRow,
                     to + (first + i) / Vectors * stride, width);
      }
    }
  } else {
    constexpr hn::Rebind<T, decltype(kInts)> kElements;
    ALLOT_UNROLL for (int i = 0; i < Count; ++i) {
      T* place = to + i / Vectors * stride + i % Vectors * kLanes;
      const int64_t count = i % Vectors == Vectors - 1 ? width - (Vectors - 1) * kLanes : kLanes;
      if constexpr (std::is_same_v<T, float>) {
        StoreFirst(Clamp(values[i], range), kElements, place, count);
      } else {
        StoreFirst(hn::DemoteTo(kElements, hn::NearestInt(Clamp(values[i], range))), kElements, place, count);
      }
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
    const int64_t rest = std::min(kLanes, count - i);
    StoreRest<kLanes>(to + i, rest, [&](T* place) ALLOT_INLINED { Store<1>(values, range, place, 0, rest); });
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
