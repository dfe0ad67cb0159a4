#include "core/operator.h"

#include <algorithm>

namespace allot {

std::span<const std::string_view> OperatorNames() {
  static constexpr std::string_view kNames[] = {
#include "core/operator_names.inc"
  };
  return kNames;
}

Registry::Registry(const OperatorSet& operators) {
  for (const OperatorSet::Maker make : operators.makers()) Add(make());
}

void Registry::Add(Operator op) {
  std::string name = op.def.name;
  operators_.insert_or_assign(std::move(name), std::move(op));
}

const Operator* Registry::Find(std::string_view name) const {
  const auto found = operators_.find(name);
  return found == operators_.end() ? nullptr : &found->second;
}

Work EstimateWork(const NodeView& node) {
  Work work;
  const auto count = [&](const Tensor& tensor) {
    work.bytes += static_cast<double>(tensor.byte_size());
    work.operations = std::max(work.operations, static_cast<double>(tensor.element_count()));
  };
  for (int i = 0; i < node.input_count(); ++i) {
    if (node.has_input(i)) count(node.input(i));
  }
  for (int i = 0; i < node.output_count(); ++i) count(node.output(i));
  if (node.def().operations && !node.node().dynamic) work.operations = node.def().operations(node);
  if (node.type().starts_with("GATHER") && !node.node().dynamic)  // It reads only what it picks.
    work.bytes -=
        std::max(0.0, static_cast<double>(node.input().byte_size()) - static_cast<double>(node.output().byte_size()));
  return work;
}

}  // namespace allot
