// The operators that draw random numbers.
#include "core/ops/random.h"
#include "formats/tflite/options_reader.h"

namespace allot::tflite {
namespace {

// Nothing but the output tensor says how many bits are wanted.
ops::RandomBitsAttrs RandomBits(OptionsReader& read) {
  const RngAlgorithm algorithm = read.As<StablehloRngBitGeneratorOptions>().algorithm();
  read.Require(algorithm >= RngAlgorithm::MIN && algorithm <= RngAlgorithm::MAX, ErrorCode::kInvalidModel,
               "its algorithm is unknown");
  ops::RandomBitsAttrs attrs;
  if (algorithm == RngAlgorithm::THREEFRY) attrs.algorithm = ops::RandomBitsAttrs::Algorithm::kThreefry;
  const std::vector<int>& outputs = read.node().outputs;
  const auto* tensors = read.site().subgraph.tensors();
  if (outputs.size() == 2 && static_cast<uint32_t>(outputs[1]) < SizeOf(tensors)) {
    attrs.shape = ToVector<int64_t>(tensors->Get(outputs[1])->shape());
  }
  return attrs;
}

}  // namespace

std::any RandomAttributes(Builtin code, OptionsReader& read) {
  using enum Builtin;
  if (code == STABLEHLO_RNG_BIT_GENERATOR) return RandomBits(read);
  if (code != RANDOM_UNIFORM && code != RANDOM_STANDARD_NORMAL && code != MULTINOMIAL) return {};
  const auto& o = read.As<RandomOptions>();
  return ops::SeedAttrs{o.seed(), o.seed2()};
}

}  // namespace allot::tflite
