#include "core/passes/fold_constants.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

constexpr int64_t kMostConcatenated = 16;

// Repeats the operand up to `shape`: with a TILE, or for a chip without one, with concatenations.
int Expanded(Editor& editor, int operand, const Shape& shape, bool tiles) {
  Shape own = editor.shape(operand);
  own.insert(own.begin(), shape.size() - own.size(), 1);
  Shape repeats(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) repeats[axis] = shape[axis] / own[axis];
  const bool is_constant = editor.graph().tensors[operand].constant.has_value();
  if (is_constant) {
    editor.graph().tensors.emplace_back(Tensor(editor.graph().tensors[operand])).shape = own;
    const int tiled = editor.Op("TILE", {static_cast<int>(editor.graph().tensors.size()) - 1, editor.Ints(repeats)});
    const Result<bool> folded =
        editor.status().ok() ? FoldConstants(editor.graph(), editor.graph().nodes.back()) : Result(false);
    if (folded.ok() && *folded) editor.graph().nodes.pop_back();
    return tiled;
  }
  int expanded = editor.Reshape(operand, own);
  if (tiles) return editor.Op("TILE", {expanded, editor.Ints(repeats)});
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    int64_t copies = 1;
    while (copies < repeats[axis]) {
      const int64_t factor = std::min(kMostConcatenated, (repeats[axis] + copies - 1) / copies);
      expanded = editor.Concat(std::vector(factor, expanded), axis);
      copies *= factor;
    }
    expanded = editor.Slice(expanded, axis, 0, shape[axis]);
  }
  return expanded;
}

bool Apply(const Site& site, Editor& editor) {
  const Tensor& output = site.node.output();
  std::vector<int> inputs = site.node.node().inputs;
  for (int& input : inputs) {
    const Tensor& operand = site.graph().tensors[input];
    const int64_t count = operand.element_count();
    const bool is_simple = count <= 1 || count == output.element_count() ||
                           (count == operand.shape.back() && count == output.shape.back());
    if (!is_simple) input = Expanded(editor, input, output.shape, site.attempt == 0);
  }
  editor.Replace(site.out(),
                 editor.OpTo(site.out_kind(), std::string(site.node.type()), inputs, site.node.node().attributes));
  return inputs != site.node.node().inputs;
}

}  // namespace

Rewrite Broadcast() {
  return {"broadcast",
          "expands an operand to the shape of the result",
          {"ADD", "SUB", "MUL", "DIV", "MAXIMUM", "MINIMUM", "SQUARED_DIFFERENCE"},
          {"broadcast.channels"},
          Apply,
          2};
}

}  // namespace allot::edit
