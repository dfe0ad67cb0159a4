#include "core/ops/densify.h"

#include "core/ops/checks.h"

namespace allot::ops {

OpDef Densify() {
  return {
      .name = "DENSIFY",
      .infer = [](const NodeView& node) -> Result<Shapes> {
        ALLOT_TRY(CheckType(node.output(), "the output", {node.input().type}));
        return Shapes{node.input().shape};
      },
      .fold = [](const NodeView& node) -> Result<std::optional<Constant>> { return node.input().constant; },
  };
}

}  // namespace allot::ops
