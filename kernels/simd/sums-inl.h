// Sums along either axis, and the normalizations that need them. Part of routines.cc.

template <typename T, typename Term>
HWY_INLINE float SumOfRow(const T* row, int64_t width, Term term) {
  const auto load = [&](int64_t at) ALLOT_INLINED { return term(LoadReals(row + at, hn::Zero(kInts))); };
  Floats sums[kRowVectors];
  ALLOT_UNROLL for (Floats& sum : sums) sum = hn::Zero(kFloats);
  int64_t at = 0;
  for (; at + kRowVectors * kLanes <= width; at += kRowVectors * kLanes) {
    ALLOT_UNROLL for (int i = 0; i < kRowVectors; ++i) sums[i] += load(at + i * kLanes);
  }
  for (; at < width; at += kLanes) sums[0] += hn::IfThenElseZero(hn::FirstN(kFloats, width - at), load(at));
  return hn::GetLane(hn::SumOfLanes(kFloats, (sums[0] + sums[1]) + (sums[2] + sums[3])));
}

void SumRows(const Addends& addends, float* sums) {
  ForElementType(addends.type, [&]<typename T>(T) ALLOT_INLINED {
    for (int64_t row = 0; row < addends.rows; ++row) {
      sums[row] = SumOfRow(reinterpret_cast<const T*>(addends.data) + row * addends.stride, addends.width,
                           [](Floats x) ALLOT_INLINED { return x; });
    }
  });
}

void SumColumns(const Addends& addends, float* sums) {
  ForElementType(addends.type, [&]<typename T>(T) ALLOT_INLINED {
    StoreRow(addends.width, {-kInfinity, kInfinity}, sums,
             [&]<int Count>(int64_t first, Floats(&sum)[Count]) ALLOT_INLINED {
               const T* from = reinterpret_cast<const T*>(addends.data) + first;
               ALLOT_UNROLL for (int i = 0; i < Count; ++i) sum[i] = hn::Zero(kFloats);
               for (int64_t rows = addends.rows; rows > 0; --rows, from += addends.stride) {
                 ALLOT_UNROLL for (int i = 0; i < Count; ++i) sum[i] += LoadReals(from + i * kLanes, hn::Zero(kInts));
               }
             });
  });
}

template <bool Centers>
HWY_NOINLINE void Normalize(const Stage& stage, const StageRun& run) {
  for (int64_t row = 0; row < run.rows; ++row) {
    const float* input = reinterpret_cast<const float*>(run.input) + row * run.stride;
    const float mean = SumOfRow(input, run.width, [](Floats x) ALLOT_INLINED { return Centers ? x : x * x; }) /
                       static_cast<float>(run.width);
    const Floats operand = hn::Set(kFloats, Centers ? mean : 1 / std::sqrt(mean + stage.offset));
    StoreRow(run.width, stage.range, reinterpret_cast<float*>(run.output) + row * run.stride,
             [&]<int Count>(int64_t first, Floats(&values)[Count]) ALLOT_INLINED {
               ALLOT_UNROLL for (int i = 0; i < Count; ++i) {
                 const Floats x = hn::LoadU(kFloats, input + first + i * kLanes);
                 values[i] = Centers ? x - operand : x * operand;
               }
             });
  }
}
