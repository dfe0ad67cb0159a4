// An LSTM's four gates as one matrix. The input's part of them is computed for all steps at once, which leaves each
// step one product and one pass over the cell.
#include <cstring>

#include "core/ops/recurrent.h"
#include "kernels/simd/layers.h"
#include "kernels/simd/products.h"

namespace allot::kernels::simd {
namespace {

// That constant of each gate, one after the other.
Result<Bytes> Stacked(const NodeView& node, const ops::RecurrentPass& pass, int ops::Gate::* constant) {
  const size_t bytes = node.input(pass.gates[0].*constant).byte_size();
  ALLOT_ASSIGN(Buffer stacked, Buffer::Allocate(bytes * pass.gates.size()));
  for (size_t i = 0; i < pass.gates.size(); ++i) {
    ALLOT_ASSIGN(const Bytes values, node.input(pass.gates[i].*constant).Values());
    std::memcpy(stacked.data() + i * bytes, values.data(), bytes);
  }
  return Bytes(std::move(stacked));
}

// A kernel from so many rows to the sums of all gates.
Result<Kernel> GateProduct(const NodeView& node, const ops::RecurrentPass& pass, int ops::Gate::* weights, Bytes biases,
                           int64_t rows, const Target& target) {
  const Tensor& first = node.input(pass.gates[0].*weights);
  const int64_t depth = first.shape[1];
  const int64_t channels = ops::kLstmGates * pass.units;
  ALLOT_ASSIGN(Buffer scales, Buffer::Allocate(channels * sizeof(float)));
  for (int64_t i = 0; i < channels && IsCodeType(first.type); ++i)
    scales.as<float>()[i] = node.input(pass.gates[i / pass.units].*weights).quantization.scale(i % pass.units);
  const Products products(
      {RowsOfPixels(rows, depth, channels), DataType::kFloat32}, first,
      {DataType::kFloat32, ops::ClampRange(ops::Activation::kNone), Bytes(std::move(scales)), std::move(biases)},
      target.routines);

  ALLOT_ASSIGN(const Bytes stacked, Stacked(node, pass, weights));
  ALLOT_ASSIGN(Buffer packed, Buffer::Allocate(products.weight_bytes()));
  PackMatrix({first, channels, depth, depth}, /*in_pairs=*/false, stacked.data(), target.routines, packed.data());
  TiledLayer layer = products.Tiled(rows);
  layer.operations = static_cast<double>(products.Work(rows));
  layer.run = [products, packed = Bytes(std::move(packed)), most_rows = layer.most_rows](const TileCall& call) {
    products.Run(call, packed.data(), most_rows);
  };
  return Threaded(std::move(layer), 0, target);
}

}  // namespace

Result<Kernel> PrepareLstm(const NodeView& node, const Target& target) {
  const ops::RecurrentPass pass = ops::Passes(node)[0];
  const ops::Sequence sequence = ops::SequenceOf(node);
  const int64_t width = ops::kLstmGates * pass.units;
  ALLOT_ASSIGN(const Bytes biases, Stacked(node, pass, &ops::Gate::bias));
  ALLOT_ASSIGN(Buffer zeros, Buffer::Allocate(biases.size()));
  ALLOT_ASSIGN(const Kernel of_input,
               GateProduct(node, pass, &ops::Gate::weights, biases, sequence.batches * sequence.steps, target));
  ALLOT_ASSIGN(const Kernel of_hidden, GateProduct(node, pass, &ops::Gate::recurrent_weights, Bytes(std::move(zeros)),
                                                   sequence.batches, target));

  ScratchParts scratch;
  scratch.Add(static_cast<int64_t>(std::max(of_input.scratch_bytes, of_hidden.scratch_bytes)));
  const size_t input_sums = scratch.Add(sequence.batches * sequence.steps * width * 4);
  const size_t hidden_sums = scratch.Add(sequence.batches * width * 4);
  const auto position = [&](int input) { return PositionOf(node.graph(), node.node().inputs[input]); };
  const float clip = node.attrs<ops::RecurrentAttrs>().cell_clip;
  const Range<float> cell_range = clip > 0 ? Range{-clip, clip} : ops::ClampRange(ops::Activation::kNone);

  auto run = [=, input = position(pass.input), hidden = position(pass.hidden_state), cell = position(pass.cell_state),
              units = pass.units, &routines = target.routines](const Buffers& buffers) -> Status {
    const auto multiply = [&](const Kernel& kernel, size_t from, size_t to) {
      std::byte* sums = buffers.scratch + to;
      return kernel.run({buffers.inputs.subspan(from, 1), {&sums, 1}, buffers.scratch, buffers.parallel_for});
    };
    ALLOT_TRY(multiply(of_input, input, input_sums));
    for (int64_t step = 0; step < sequence.steps; ++step) {
      ALLOT_TRY(multiply(of_hidden, hidden, hidden_sums));
      for (int64_t batch = 0; batch < sequence.batches; ++batch) {
        const int64_t row = sequence.Row(batch, step);
        float* result = reinterpret_cast<float*>(buffers.inputs[hidden]) + batch * units;
        routines.step_lstm({reinterpret_cast<const float*>(buffers.scratch + input_sums) + row * width,
                            reinterpret_cast<const float*>(buffers.scratch + hidden_sums) + batch * width, units,
                            cell_range, reinterpret_cast<float*>(buffers.inputs[cell]) + batch * units, result});
        std::copy_n(result, units, buffers.out<float>() + row * units);
      }
    }
    return {};
  };
  return MakeKernel(std::move(run), scratch.bytes());
}

}  // namespace allot::kernels::simd
