#include "delegates/opencl/ops/code_tables.h"

#include "core/error.h"
#include "kernels/portable/conversion.h"
#include "kernels/portable/kernels.h"

namespace allot::opencl {
namespace {

int64_t CodeCount(DataType type) { return CodeRange(type).max - CodeRange(type).min + 1; }

Result<Buffer> EveryCode(DataType type) {
  ALLOT_ASSIGN(Buffer codes, Buffer::Allocate(CodeCount(type) * ElementSize(type)));
  for (int64_t i = 0; i < CodeCount(type); ++i) {
    const int64_t code = CodeRange(type).min + i;
    if (type == DataType::kInt16) {
      codes.as<int16_t>()[i] = static_cast<int16_t>(code);
    } else {
      codes.as<uint8_t>()[i] = static_cast<uint8_t>(code);
    }
  }
  return codes;
}

TensorInfo ListOf(const TensorInfo& tensor, int64_t count) {
  return {.type = tensor.type,
          .shape = {count},
          .quantization = {{tensor.quantization.scale()}, {tensor.quantization.zero_point()}}};
}

}  // namespace

Result<Table> TabulateNode(const NodeView& node) {
  const int64_t count = CodeCount(node.input().type);
  Graph graph{.tensors = {{ListOf(node.input(), count)}, {ListOf(node.output(), count)}}, .nodes = {node.node()}};
  graph.nodes[0].inputs = {0};
  graph.nodes[0].outputs = {1};
  ALLOT_ASSIGN(const Kernel kernel, kernels::Prepare(NodeView(graph, graph.nodes[0])));

  ALLOT_ASSIGN(const Buffer codes, EveryCode(node.input().type));
  ALLOT_ASSIGN(Buffer results, Buffer::Allocate(graph.tensors[1].byte_size()));
  ALLOT_ASSIGN(const Buffer scratch, Buffer::Allocate(kernel.scratch_bytes));
  std::byte* const inputs[] = {codes.data()};
  std::byte* const outputs[] = {results.data()};
  ParallelFor this_thread;
  ALLOT_TRY(kernel.run({inputs, outputs, scratch.data(), this_thread}));
  return Table(Bytes(std::move(results)));
}

Result<Table> TabulateRequantization(const Tensor& from, const Tensor& to) {
  const int64_t count = CodeCount(from.type);
  ALLOT_ASSIGN(const Buffer codes, EveryCode(from.type));
  ALLOT_ASSIGN(Buffer results, Buffer::Allocate(count * ElementSize(to.type)));
  std::vector<float> reals(count);
  kernels::ToFloat(ListOf(from, count), codes.data(), reals.data());
  kernels::FromFloat(ListOf(to, count), reals.data(), results.data());
  return Table(Bytes(std::move(results)));
}

}  // namespace allot::opencl
