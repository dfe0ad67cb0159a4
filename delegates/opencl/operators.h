#pragma once

#include <functional>
#include <map>
#include <string>

#include "core/support.h"
#include "delegates/opencl/launch.h"

namespace allot::opencl {

using Lowering = std::function<Result<Launches>(const NodeView&)>;

// What the delegate takes and how it runs it. Both come from one row for each operator, so they cannot drift apart.
class OperatorTable {
 public:
  OperatorTable();

  const SupportTable& support() const { return support_; }
  // The launches of all nodes, in order. support() must accept each node.
  Result<Launches> Lower(const Graph& segment) const;

 private:
  SupportTable support_;
  std::map<std::string, Lowering, std::less<>> lowerings_;
};

}  // namespace allot::opencl
