#include "core/ops/random.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <random>

#include "kernels/portable/counter_generators.h"
#include "kernels/portable/dispatch.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/scratch.h"

namespace allot::kernels {
namespace {

Philox Seeded(const NodeView& node) {
  const auto& attrs = node.attrs<ops::SeedAttrs>();
  if (attrs.seed != 0 || attrs.seed2 != 0)
    return {.key = static_cast<uint64_t>(attrs.seed), .stream = static_cast<uint64_t>(attrs.seed2)};
  std::random_device device;
  std::uniform_int_distribution<uint64_t> any;
  return {.key = any(device), .stream = any(device)};
}

// Fills `values` with what next() yields, several at a time, and drops the rest of the last batch.
template <typename T, typename Next>
void FillInBatches(std::span<T> values, Next next) {
  while (!values.empty()) {
    const auto batch = next();
    const size_t count = std::min(batch.size(), values.size());
    std::copy_n(batch.begin(), count, values.begin());
    values = values.subspan(count);
  }
}

// In [0, 1), from as many low bits as the type's fraction has.
float UnitFloat(uint32_t bits) { return static_cast<float>(bits & 0x7FFFFF) * 0x1p-23F; }
double UnitDouble(uint32_t high, uint32_t low) { return (high & 0xFFFFF) * 0x1p-20 + low * 0x1p-52; }

std::array<float, 2> Uniform(uint32_t first, uint32_t second) { return {UnitFloat(first), UnitFloat(second)}; }

// The Box-Muller transform.
std::array<float, 2> Normal(uint32_t first, uint32_t second) {
  const float radius = std::sqrt(-2 * std::log(std::max(UnitFloat(first), 1e-7F)));
  const auto angle = static_cast<float>(2 * std::numbers::pi * UnitFloat(second));
  return {radius * std::sin(angle), radius * std::cos(angle)};
}

Operator Drawing(std::string name, std::array<float, 2> (*distribute)(uint32_t, uint32_t)) {
  return {ops::RandomValues(std::move(name)), kFloat, [=](const NodeView& node) -> Result<Kernel> {
            const size_t count = node.output().element_count();
            return MakeKernel([=, generator = Seeded(node)](const Buffers& buffers) mutable {
              FillInBatches(std::span(buffers.out<float>(), count), [&] {
                const auto words = generator.Next();
                const auto first = distribute(words[0], words[1]);
                const auto second = distribute(words[2], words[3]);
                return std::array{first[0], first[1], second[0], second[1]};
              });
            });
          }};
}

// The running total of the classes' odds. A class whose logit is not finite has none.
void AccumulateOdds(std::span<const float> logits, std::span<double> totals) {
  double largest = std::numeric_limits<float>::lowest();
  for (const float logit : logits) largest = std::isfinite(logit) ? std::max<double>(largest, logit) : largest;
  double total = 0;
  for (size_t i = 0; i < logits.size(); ++i) {
    if (std::isfinite(logits[i])) total += std::exp(logits[i] - largest);
    totals[i] = total;
  }
}

Result<Kernel> PrepareMultinomial(const NodeView& node) {
  const int64_t batches = node.input().shape[0];
  const size_t classes = node.input().shape[1];
  const int64_t draws = node.output().shape[1];
  // Each run sets aside far more of the sequence than it uses, as TensorFlow's does.
  const uint64_t set_aside = batches * ((draws + 3) / 4 * 4) * 512;
  ScratchPlan scratch;
  const auto totals_array = scratch.Reserve<double>(classes);
  return ForType<int32_t, int64_t>(node.output().type, [&]<typename T>(T) {
    const auto run = [=, next_run = Seeded(node)](const Buffers& buffers) mutable {
      Philox generator = next_run;
      next_run.counter += set_aside;
      const std::span<double> totals = totals_array.in(buffers);
      std::array<uint32_t, 4> words{};
      for (int64_t i = 0; i < batches * draws; ++i) {
        if (i % draws == 0) AccumulateOdds({buffers.in<float>() + i / draws * classes, classes}, totals);
        if (i % 2 == 0) words = generator.Next();
        const double drawn = UnitDouble(words[i % 2 * 2], words[i % 2 * 2 + 1]) * totals.back();
        buffers.out<T>()[i] = static_cast<T>(std::ranges::upper_bound(totals, drawn) - totals.begin());
      }
    };
    return MakeKernel(run, scratch.bytes());
  });
}

Result<Kernel> PrepareRandomBits(const NodeView& node) {
  const bool threefry = node.attrs<ops::RandomBitsAttrs>().algorithm == ops::RandomBitsAttrs::Algorithm::kThreefry;
  const int64_t state_size = node.input().shape[0];
  return MakeKernel([=, words = node.output(1).byte_size() / sizeof(uint32_t)](const Buffers& buffers) {
    const auto* state = buffers.in<uint64_t>();
    const auto generate = [&](auto generator) {
      FillInBatches(std::span(buffers.out<uint32_t>(1), words), [&] { return generator.Next(); });
      return generator.counter;
    };
    std::copy_n(state, state_size, buffers.out<uint64_t>());
    // A state that is too short to name Philox's stream lends it the key.
    buffers.out<uint64_t>()[1] = threefry ? generate(Threefry{state[0], state[1]})
                                          : generate(Philox{state[0], state[1], state[state_size == 3 ? 2 : 0]});
  });
}

}  // namespace

ALLOT_OPERATOR("RANDOM_UNIFORM", Drawing(name, Uniform));
ALLOT_OPERATOR("RANDOM_STANDARD_NORMAL", Drawing(name, Normal));
ALLOT_OPERATOR("MULTINOMIAL", {ops::Multinomial(), kFloat, PrepareMultinomial});
ALLOT_OPERATOR("STABLEHLO_RNG_BIT_GENERATOR", {ops::RandomBits(), {Precision::kUInt64}, PrepareRandomBits});

}  // namespace allot::kernels
