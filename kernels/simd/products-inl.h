// Matrix products. Part of routines.cc.

// So many products of an int16 and an int8 pair fit an int32.
constexpr int64_t kWordsInInt32 = 128;

// Adds the products of one word of each row with that word of the weights.
template <int Vectors, int Count>
HWY_INLINE void AddWord(const float* const* rows, int64_t index, const float* weights, Floats (&sums)[Count]) {
  Floats factors[Vectors];
  ALLOT_UNROLL for (int i = 0; i < Vectors; ++i) factors[i] = hn::Load(kFloats, weights + i * kLanes);
  ALLOT_UNROLL for (int i = 0; i < Count; ++i) sums[i] =
      hn::MulAdd(hn::Set(kFloats, rows[i / Vectors][index]), factors[i % Vectors], sums[i]);
}

template <int Vectors, int Count>
HWY_INLINE void AddWord(const int16_t* const* rows, int64_t index, const int16_t* weights, Ints (&sums)[Count]) {
  hn::Vec<decltype(kShorts)> factors[Vectors];
  ALLOT_UNROLL for (int i = 0; i < Vectors; ++i) factors[i] = hn::Load(kShorts, weights + i * 2 * kLanes);
  ALLOT_UNROLL for (int row = 0; row < Count / Vectors; ++row) {
    int32_t pair = 0;
    std::memcpy(&pair, rows[row] + index, sizeof pair);
    const auto values = hn::BitCast(kShorts, hn::Set(kInts, pair));
    ALLOT_UNROLL for (int i = 0; i < Vectors; ++i) {
      Ints& sum = sums[row * Vectors + i];
      Ints odd = hn::Zero(kInts);
      const Ints even = hn::ReorderWidenMulAccumulate(kInts, values, factors[i], sum, odd);
      sum = hn::RearrangeToOddPlusEven(even, odd);
      // Otherwise the compiler multiplies all before it adds any, and runs out of registers.
      asm("" : "+v"(sum.raw));
    }
  }
}

// Walks through the upcoming weights, a step for each two words that are multiplied.
struct Fetcher {
  const std::byte* next;
  int64_t step;
};

template <int Vectors, typename Element, typename Sum, int Count>
HWY_INLINE void Accumulate(const Element* panel, int64_t stride, const Element* weights, int64_t words,
                           Fetcher& fetcher, Sum (&sums)[Count]) {
  constexpr int64_t kInWord = sizeof(float) / sizeof(Element);
  constexpr int64_t kWeightsInWord = Vectors * kLanes * kInWord;
  const int64_t paired = words / 2 * 2 * kInWord;
  const Element* ends[Count / Vectors];  // Counting up to 0 saves a comparison.
  ALLOT_UNROLL for (int row = 0; row < Count / Vectors; ++row) ends[row] = InRegister(panel + row * stride + paired);
  ALLOT_NO_UNROLL for (int64_t i = -paired; i != 0; i += 2 * kInWord, weights += 2 * kWeightsInWord) {
    __builtin_prefetch(std::exchange(fetcher.next, fetcher.next + fetcher.step), 0, 2);
    AddWord<Vectors>(ends, i, weights, sums);
    AddWord<Vectors>(ends, i + kInWord, weights + kWeightsInWord, sums);
  }
  if (words % 2 != 0) AddWord<Vectors>(ends, 0, weights, sums);
}

template <typename Element, typename Out, int Rows, int Vectors>
HWY_INLINE void MultiplyTile(const Product& product, const Element* panel, Fetcher& fetcher, Out* output) {
  const auto* weights = reinterpret_cast<const Element*>(product.weights);
  Floats results[Rows * Vectors];
  const auto for_each = [](const auto& visit)
                            ALLOT_INLINED { ALLOT_UNROLL for (int i = 0; i < Rows * Vectors; ++i) visit(i); };
  const auto bias = [&](int i)
                        ALLOT_INLINED { return hn::Load(kFloats, product.results.biases + i % Vectors * kLanes); };
  if constexpr (std::is_same_v<Element, float>) {
    for_each([&](int i) ALLOT_INLINED { results[i] = bias(i); });
    Accumulate<Vectors>(panel, product.panel_stride, weights, product.words, fetcher, results);
  } else {
    const auto add_sums = [&](int64_t first, int64_t words, const auto& addend) ALLOT_INLINED {
      Ints sums[Rows * Vectors];
      for_each([&](int i) ALLOT_INLINED { sums[i] = hn::Zero(kInts); });
      Accumulate<Vectors>(panel + 2 * first, product.panel_stride, weights + first * Vectors * 2 * kLanes, words,
                          fetcher, sums);
      for_each([&](int i) ALLOT_INLINED {
        const Floats scale = hn::Load(kFloats, product.scales + i % Vectors * kLanes);
        results[i] = hn::MulAdd(hn::ConvertTo(kFloats, sums[i]), scale, addend(i));
      });
    };
    if constexpr (std::is_same_v<Out, int16_t>) {
      for_each([&](int i) ALLOT_INLINED { results[i] = bias(i); });
      for (int64_t first = 0; first < product.words; first += kWordsInInt32)
        add_sums(first, std::min(kWordsInInt32, product.words - first),
                 [&](int i) ALLOT_INLINED { return results[i]; });
    } else {
      add_sums(0, product.words, bias);
    }
    if constexpr (std::is_same_v<Out, float>)
      for_each([&](int i) ALLOT_INLINED { results[i] = hn::Round(results[i]); });
  }
  Store<Vectors>(results, product.results.range, output, product.results.stride, product.results.width);
}

template <typename Element, typename Out, int Vectors>
HWY_NOINLINE void MultiplyAs(const Product& __restrict product) {
  constexpr int kMostRows = Vectors == 1 ? 8 : kTileRows;
  const auto* panel = reinterpret_cast<const Element*>(product.panel);
  auto* output = reinterpret_cast<Out*>(product.results.data);
  int64_t rows = product.rows;
  Fetcher fetcher = {product.weights, 0};
  if (!product.upcoming.empty()) {
    const int64_t steps = DivideUp(rows, kMostRows) * (product.words / 2) + 1;
    fetcher = {product.upcoming.data(), std::min<int64_t>(std::ssize(product.upcoming) / steps, kAlignment)};
  }
  // Fewer than three rows wait for their own sums, so a tile leaves none, or enough.
  const auto take = [&](auto count) ALLOT_INLINED {
    for (; rows == count || rows >= count + (count > 3 ? 3 : 0);
         rows -= count, panel += count * product.panel_stride, output += count * product.results.stride) {
      MultiplyTile<Element, Out, count, Vectors>(product, panel, fetcher, output);
    }
  };
  take(kCount<kMostRows>);
  take(kCount<4>);
  take(kCount<3>);
  take(kCount<1>);
}

void Multiply(const Product& product) {
  const auto as = [&]<typename Element, typename Out>(Element, Out) ALLOT_INLINED {
    (product.results.vectors == 2 ? MultiplyAs<Element, Out, 2> : MultiplyAs<Element, Out, 1>)(product);
  };
  if (product.type == DataType::kFloat32) return as(float{}, float{});
  ForElementType(product.results.type, [&](auto out) ALLOT_INLINED { as(int16_t{}, out); });
}

// One row uses each weight once, so codes are widened on their way into the sums.
template <int Vectors, typename Weight>
HWY_INLINE void AddRow(const float* row, int64_t words, const Weight* weights, int32_t /*zero_point*/,
                       Floats (&sums)[Vectors]) {
  constexpr int kWays = 4;  // Or each product would wait for the one before.
  Floats parts[kWays * Vectors];
  ALLOT_UNROLL for (Floats& part : parts) part = hn::Zero(kFloats);
  const auto add = [&](int64_t word, int i) ALLOT_INLINED {
    parts[i] = hn::MulAdd(hn::Set(kFloats, row[word + i / Vectors]),
                          LoadReals(weights + (word * Vectors + i) * kLanes, hn::Zero(kInts)), parts[i]);
  };
  int64_t word = 0;
  for (; word + kWays <= words; word += kWays) {
    ALLOT_UNROLL for (int i = 0; i < kWays * Vectors; ++i) add(word, i);
  }
  for (; word < words; ++word) {
    ALLOT_UNROLL for (int i = 0; i < Vectors; ++i) add(word, i);
  }
  ALLOT_UNROLL for (int i = 0; i < kWays * Vectors; ++i) sums[i % Vectors] += parts[i];
}

template <int Vectors, typename Weight>
HWY_INLINE void AddRow(const int16_t* row, int64_t words, const Weight* weights, int32_t zero_point,
                       Floats (&sums)[Vectors]) {
  for (int64_t first = 0; first < words; first += kWordsInInt32) {
    Ints parts[Vectors];
    ALLOT_UNROLL for (Ints& part : parts) part = hn::Zero(kInts);
    for (int64_t word = first; word < std::min(first + kWordsInInt32, words); ++word) {
      alignas(kAlignment) int16_t widened[Vectors * 2 * kLanes];
      ALLOT_UNROLL for (int i = 0; i < Vectors; ++i)
          CopyVector<2 * kLanes>(weights + (word * Vectors + i) * 2 * kLanes, zero_point, widened + i * 2 * kLanes);
      AddWord<Vectors>(&row, 2 * word, widened, parts);
    }
    ALLOT_UNROLL for (int i = 0; i < Vectors; ++i) sums[i] += hn::ConvertTo(kFloats, parts[i]);
  }
}

template <typename Element, typename Weight, int Vectors>
HWY_NOINLINE void MultiplyRowAs(const Product& product, int32_t zero_point) {
  const Results& to = product.results;
  Floats sums[Vectors];
  ALLOT_UNROLL for (Floats& sum : sums) sum = hn::Zero(kFloats);
  AddRow(reinterpret_cast<const Element*>(product.panel), product.words,
         reinterpret_cast<const Weight*>(product.weights), zero_point, sums);
  ALLOT_UNROLL for (int i = 0; i < Vectors; ++i) {
    const Floats scale =
        std::is_same_v<Weight, float> ? hn::Set(kFloats, 1) : hn::Load(kFloats, product.scales + i * kLanes);
    sums[i] = hn::MulAdd(sums[i], scale, hn::Load(kFloats, to.biases + i * kLanes));
    if constexpr (!std::is_same_v<Element, float>) sums[i] = hn::Round(sums[i]);
  }
  ForElementType(to.type, [&]<typename T>(T) ALLOT_INLINED {
    Store<Vectors>(sums, to.range, reinterpret_cast<T*>(to.data), 0, to.width);
  });
}

void MultiplyRow(const Product& product, DataType weight_type, int32_t zero_point) {
  const auto as = [&]<typename Element, typename Weight>(Element, Weight) ALLOT_INLINED {
    (product.results.vectors == 2 ? MultiplyRowAs<Element, Weight, 2> : MultiplyRowAs<Element, Weight, 1>)(product,
                                                                                                           zero_point);
  };
  if (product.type == DataType::kFloat32)
    return weight_type == DataType::kFloat32 ? as(float{}, float{}) : as(float{}, int8_t{});
  return weight_type == DataType::kInt8 ? as(int16_t{}, int8_t{}) : as(int16_t{}, uint8_t{});
}
