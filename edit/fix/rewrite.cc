#include "edit/fix/rewrite.h"

#include <algorithm>

#include "analysis/inputs/reals.h"
#include "core/ops/opaque.h"

namespace allot::edit {

const Node* Site::WriterOf(int tensor) const {
  const auto writer =
      std::ranges::find_if(graph().nodes, [&](const Node& n) { return std::ranges::count(n.outputs, tensor); });
  return writer == graph().nodes.end() ? nullptr : &*writer;
}

const Node* Site::SoleReaderOf(int tensor) const {
  const auto reads = [&](const Node& other) { return std::ranges::count(other.inputs, tensor) != 0; };
  if (std::ranges::count(graph().outputs, tensor) != 0 || std::ranges::count_if(graph().nodes, reads) != 1)
    return nullptr;
  return &*std::ranges::find_if(graph().nodes, reads);
}

bool IsStatic(const NodeView& node) {
  if (IsOpaque(node.node()) || node.output_count() == 0) return false;
  for (int i = 0; i < node.input_count(); ++i) {
    if (!node.has_input(i)) continue;
    if (node.input(i).dynamic || (node.def().steering.contains(i) && !node.input(i).constant)) return false;
  }
  return !node.output().dynamic;
}

std::vector<float> RealsOf(const Tensor& constant) {
  if (!constant.constant || !IsReal(constant.type)) return {};
  const Result<Bytes> values = constant.Values();
  if (!values.ok()) return {};
  const RealReader reader({constant, values->data()});
  std::vector<float> reals(reader.size());
  for (int64_t i = 0; i < reader.size(); ++i) reals[i] = static_cast<float>(reader[i]);
  return reals;
}

std::vector<int64_t> Divisors(int64_t number) {
  std::set<int64_t> divisors;
  for (int64_t divisor = 2; divisor * divisor <= number; ++divisor) {
    if (number % divisor == 0) divisors.insert({divisor, number / divisor});
  }
  return {divisors.begin(), divisors.end()};
}

}  // namespace allot::edit
