// What the delegate takes and how it runs it. Both come from one row for each operator, so they cannot drift apart.
#pragma once

#include <string>
#include <vector>

#include "core/support.h"
#include "delegates/opencl/epilogue.h"

namespace allot::opencl {

using Lowering = Result<Launches> (*)(Step&);
// Writes an elementwise node into an epilogue, and returns its result.
using Formula = Result<Term> (*)(Epilogue&, const NodeView&);

struct Row {
  OperatorSupport support;
  Lowering lower;
  bool has_epilogue = false;  // Elementwise nodes can join its kernel.
  Formula formula = nullptr;  // It can join another's.
};

// Without the rules of a device. With `halves`, it says fp16 where it would say float32.
SupportTable MakeSupportTable(bool halves);

// The support table must accept the node.
const Row& RowOf(const NodeView& node);

bool RunsAsOne(const Graph& graph, Chain chain);

}  // namespace allot::opencl
