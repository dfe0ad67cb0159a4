#include "kernels/simd/epilogue.h"

#include <cstring>
#include <numeric>

#include "core/error.h"
#include "core/ops/elementwise.h"
#include "core/ops/normalization.h"
#include "kernels/portable/kernels.h"
#include "kernels/simd/copying.h"

namespace allot::kernels::simd {
namespace {

Shape PixelShape(const Tensor& tensor) {
  return {tensor.shape.begin(), tensor.shape.end() - (tensor.rank() > 0 ? 1 : 0)};
}

// Runs the portable kernels on every code, so that the table has their very bits.
Result<std::array<uint8_t, 256>> Tabulate(const Graph& graph, const StageMatch& match) {
  std::array<uint8_t, 256> table{};
  std::vector<int> nodes;
  for (const Node* node : match.nodes) nodes.push_back(static_cast<int>(node - graph.nodes.data()));
  Graph part = ExtractGraph(graph, nodes, {&match.input, 1}, match.nodes.back()->outputs);
  ALLOT_ASSIGN(const Buffer memory, Buffer::Allocate(part.tensors.size() * table.size()));
  std::vector<std::byte*> addresses;
  for (Tensor& tensor : part.tensors) {
    tensor.shape = {tensor.constant ? 1 : std::ssize(table)};
    addresses.push_back(memory.data() + addresses.size() * table.size());
  }
  std::iota(table.begin(), table.end(), uint8_t{0});
  std::memcpy(addresses[part.inputs[0]], table.data(), table.size());
  ParallelFor one_thread;
  for (const Node& node : part.nodes) {
    ALLOT_ASSIGN(Kernel kernel, kernels::Prepare({part, node}));
    ALLOT_ASSIGN(BoundKernel bound, BoundKernel::Bind({part, node}, std::move(kernel)));
    ALLOT_ASSIGN(const Buffer scratch, Buffer::Allocate(bound.scratch_bytes()));
    ALLOT_TRY(bound.Run(addresses, scratch.data(), one_thread));
  }
  std::memcpy(table.data(), addresses[part.outputs[0]], table.size());
  for (size_t code = table.size() - 1; code > 0; --code) {
    if (code % 128 >= 16) table[code] ^= table[code - 16];
  }
  return table;
}

Result<Stage> Describe(const Graph& graph, const StageMatch& match) {
  const NodeView last(graph, *match.nodes.back());
  const Tensor& output = last.output();
  Stage stage = {.kind = match.kind, .type = output.type, .range = ops::ClampRange(ops::FusedActivation(last))};
  if (match.kind == Stage::Kind::kTable) {
    ALLOT_ASSIGN(stage.table, Tabulate(graph, match));
    return stage;
  }
  stage.offset = match.epsilon;
  if (last.type() == "LEAKY_RELU") stage.gain = last.attrs<ops::LeakyReluAttrs>().alpha;
  if (last.type() == "SOFTMAX") stage.gain = last.attrs<ops::SoftmaxAttrs>().beta;
  // A slope of 1 leaves all the work to the clamp.
  if (last.type() == "RELU") stage.range = ops::ClampRange(ops::Activation::kRelu);
  if (last.type() == "RELU6") stage.range = ops::ClampRange(ops::Activation::kRelu6);
  if (last.type() == "SUB") (last.node().inputs[0] == match.input ? stage.operand_gain : stage.gain) = -1;
  if (!IsCodeType(output.type)) return stage;

  const Quantizer input(graph.tensors[match.input]);
  const Quantizer result(output);
  const Range<int32_t> codes = result.Quantize(stage.range);
  stage.offset = static_cast<float>(result.zero_point);
  stage.range = {static_cast<float>(codes.min), static_cast<float>(codes.max)};
  if (match.kind == Stage::Kind::kSoftmax) {
    stage.gain *= input.scale;
    stage.operand_gain /= result.scale;
    return stage;
  }
  const Quantizer operand(graph.tensors[match.operand]);
  stage.input_zero_point = input.zero_point;
  stage.operand_zero_point = operand.zero_point;
  stage.gain *= (match.kind == Stage::Kind::kProduct ? operand.scale : 1) * input.scale / result.scale;
  stage.operand_gain *= operand.scale / result.scale;
  return stage;
}

}  // namespace

Result<Epilogue> Epilogue::Prepare(const Graph& graph, std::span<const StageMatch> matches, const Routines& routines) {
  Epilogue epilogue;
  epilogue.routines_ = &routines;
  for (const StageMatch& match : matches) {
    Step& step = epilogue.steps_.emplace_back();
    ALLOT_ASSIGN(step.stage, Describe(graph, match));
    if (match.operand == kNoTensor || match.operand == match.input) continue;
    const Tensor& operand = graph.tensors[match.operand];
    step.operand_width = operand.rank() > 0 ? operand.shape.back() : 1;
    step.operand_rows = BroadcastLoops<1>(PixelShape(graph.tensors[match.input]), {PixelShape(operand)});
    if (operand.constant) {
      ALLOT_ASSIGN(step.constant_operand, operand.Values());
    } else {
      step.operand_input = PositionOf(graph, match.operand);
    }
  }
  return epilogue;
}

bool Epilogue::needs_all_channels() const {
  return std::ranges::any_of(steps_, [](const Step& step) { return Stage::NeedsWholeRows(step.stage.kind); });
}

void Epilogue::Run(const Tile& tile, const std::byte* from, std::byte* to, int64_t stride,
                   const Buffers& buffers) const {
  for (const Step& step : steps_) {
    StageRun run = {from, from, to, tile.rows(), tile.channels(), stride, stride};
    from = to;
    if (step.operand_width == 0) {
      Apply(step.stage, run);
      continue;
    }
    const size_t element = ElementSize(step.stage.type);
    const std::byte* operand = step.operand_input ? buffers.inputs[*step.operand_input] : step.constant_operand.data();
    if (step.operand_width > 1) operand += tile.first_channel * element;
    run.operand_stride = step.operand_rows.row().strides[0] * step.operand_width;
    run.operand_is_scalar = step.operand_width == 1 && !(stride == 1 && run.operand_stride == 1);
    ForEachRun<1>(step.operand_rows.loops(), tile.first_row, tile.end_row, [&](const auto& offsets, int64_t rows) {
      run.operand = operand + offsets[0] * step.operand_width * element;
      run.rows = rows;
      Apply(step.stage, run);
      run.input += rows * stride * element;
      run.output += rows * stride * element;
    });
  }
}

// Short rows would spend their time starting and ending, so where it can, it makes longer ones of them.
void Epilogue::Apply(const Stage& stage, StageRun run) const {
  constexpr int64_t kMostSpelled = 512;
  if (run.width != run.stride || Stage::NeedsWholeRows(stage.kind)) return routines_->apply_stage(stage, run);
  if (run.operand_stride == (run.operand_is_scalar ? 0 : run.width)) {
    run.width *= std::exchange(run.rows, 1);
    return routines_->apply_stage(stage, run);
  }
  const int64_t unit = std::lcm(run.width, 4 * kMostLanes);  // What the widest routines take at a time.
  const int64_t count = run.rows * run.width;
  if (run.operand_stride != 0 || unit > std::min(kMostSpelled, count / 2)) return routines_->apply_stage(stage, run);

  const size_t element = ElementSize(stage.type);
  std::array<std::byte, kMostSpelled * sizeof(float)> spelled;
  const auto row_bytes = static_cast<int64_t>(run.width * element);
  CopyRows(run.operand, 0, spelled.data(), row_bytes, unit / run.width, row_bytes);
  const size_t rest = count / unit * unit * element;
  routines_->apply_stage(stage, {run.input, spelled.data(), run.output, count / unit, unit, unit, 0});
  routines_->apply_stage(stage, {run.input + rest, spelled.data(), run.output + rest, 1, count % unit, 0, 0});
}

}  // namespace allot::kernels::simd
