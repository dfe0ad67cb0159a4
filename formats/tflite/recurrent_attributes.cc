// The fused recurrent operators.
#include "core/ops/recurrent.h"
#include "core/ops/svdf.h"
#include "formats/tflite/options_reader.h"

namespace allot::tflite {
namespace {

// An intermediate that makes no sense reads as unquantized; the operator's definition judges what it needs.
std::vector<allot::Quantization> Intermediates(OptionsReader& read) {
  const auto* tensors = read.site().subgraph.tensors();
  std::vector<allot::Quantization> intermediates;
  for (const uint32_t index : ToVector<uint32_t>(read.site().stored.intermediates())) {
    read.Require(index < SizeOf(tensors), ErrorCode::kInvalidModel, "an intermediate tensor does not exist");
    const Quantization* stored = index < SizeOf(tensors) ? tensors->Get(index)->quantization() : nullptr;
    allot::Quantization& quantization = intermediates.emplace_back();
    if (!stored || SizeOf(stored->scales()) != 1 || SizeOf(stored->zero_points()) > 1) continue;
    quantization = {ToVector<float>(stored->scales()), ToVector<int32_t>(stored->zero_points())};
    quantization.zero_points.resize(1);
  }
  return intermediates;
}

template <typename Table>
ops::RecurrentAttrs Recurrent(OptionsReader& read) {
  const auto& o = read.As<Table>();
  // LSTM has no such option, and takes a sequence steps first.
  ops::RecurrentAttrs attrs = {
      .activation = read(o.activation()), .time_major = true, .asymmetric_inputs = o.asymmetric_inputs()};
  if constexpr (requires { o.time_major(); }) attrs.time_major = o.time_major();
  if constexpr (requires { o.merge_outputs(); }) attrs.merge_outputs = o.merge_outputs();
  if constexpr (requires { o.basic_kernel(); }) attrs.basic = o.basic_kernel();
  if constexpr (requires { o.cell_clip(); }) {
    attrs.cell_clip = o.cell_clip();
    attrs.projection_clip = o.projection_clip();
    attrs.intermediates = Intermediates(read);
  }
  return attrs;
}

ops::SvdfAttrs Svdf(OptionsReader& read) {
  const auto& o = read.As<SVDFOptions>();
  return {o.rank(), read(o.activation()), o.asymmetric_inputs()};
}

}  // namespace

std::any RecurrentAttributes(Builtin code, OptionsReader& read) {
  using enum Builtin;
  // clang-format off
  switch (code) {
    case RNN: return Recurrent<RNNOptions>(read);
    case UNIDIRECTIONAL_SEQUENCE_RNN: return Recurrent<SequenceRNNOptions>(read);
    case BIDIRECTIONAL_SEQUENCE_RNN: return Recurrent<BidirectionalSequenceRNNOptions>(read);
    case LSTM: return Recurrent<LSTMOptions>(read);
    case UNIDIRECTIONAL_SEQUENCE_LSTM: return Recurrent<UnidirectionalSequenceLSTMOptions>(read);
    case BIDIRECTIONAL_SEQUENCE_LSTM: return Recurrent<BidirectionalSequenceLSTMOptions>(read);
    case SVDF: return Svdf(read);
    default: return {};
  }
  // clang-format on
}

}  // namespace allot::tflite
