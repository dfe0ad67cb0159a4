#include "core/kernel.h"

#include "core/error.h"

namespace allot {

Result<BoundKernel> BoundKernel::Bind(const NodeView& node, Kernel kernel) {
  BoundKernel bound;
  bound.kernel_ = std::move(kernel);
  bound.label_ = node.label();
  bound.input_count_ = node.input_count();
  bound.operands_.resize(node.input_count() + node.output_count());
  for (int i = 0; i < node.input_count(); ++i) {
    if (!node.has_input(i)) continue;
    if (node.input(i).constant) {
      ALLOT_ASSIGN(Bytes values, node.input(i).Values());
      bound.operands_[i] = const_cast<std::byte*>(values.data());
      bound.constants_.push_back(std::move(values));
    } else {
      bound.variables_.push_back({static_cast<size_t>(i), node.node().inputs[i]});
    }
  }
  for (int i = 0; i < node.output_count(); ++i) {
    bound.variables_.push_back({bound.input_count_ + i, node.node().outputs[i]});
  }
  return bound;
}

Status BoundKernel::Run(std::span<std::byte* const> addresses, std::byte* scratch, ParallelFor& parallel_for) {
  for (const auto [position, tensor] : variables_) operands_[position] = addresses[tensor];
  const std::span<std::byte* const> operands = operands_;
  const Status status =
      kernel_.run({operands.first(input_count_), operands.subspan(input_count_), scratch, parallel_for});
  return status.ok() ? status : Within(label_, status.error());
}

}  // namespace allot
