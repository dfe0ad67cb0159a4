#include <algorithm>

#include "core/ops/rearranging.h"
#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

// A run of the input's axes that stays together in the output.
struct Block {
  int64_t size;
  int64_t place;  // Among the blocks of the output.
};

// In the input's order. Axes of size 1 belong to none.
std::vector<Block> BlocksOf(const NodeView& node) {
  const Shape& shape = node.input().shape;
  std::vector<int> order = ops::Permutation(node);
  std::erase_if(order, [&](int axis) { return shape[axis] == 1; });
  std::vector<Block> blocks;
  int64_t previous = -2;
  for (int axis = 0; axis < std::ssize(shape); ++axis) {
    if (shape[axis] == 1) continue;
    const int64_t place = std::ranges::find(order, axis) - order.begin();
    if (place == previous + 1) blocks.back().size *= shape[axis];
    if (place != previous + 1) blocks.push_back({shape[axis], place});
    previous = place;
  }
  return blocks;
}

int Transposed(Editor& editor, int tensor, std::vector<Block> blocks) {
  const auto volume = [&](auto first, auto last) {
    int64_t product = 1;
    for (; first != last; ++first) product *= first->size;
    return product;
  };
  if (blocks.size() <= 4) {
    blocks.insert(blocks.begin(), 4 - blocks.size(), {1, -1});
    Shape shape;
    for (const Block& block : blocks) shape.push_back(block.size);
    Shape permutation = {0, 1, 2, 3};
    std::ranges::sort(permutation, {}, [&](int64_t axis) { return std::pair(blocks[axis].place, axis); });
    return editor.Transpose(editor.Reshape(tensor, shape), permutation);
  }
  // Each step brings the next block forward, past those in its way.
  for (auto done = blocks.begin(); done != blocks.end(); ++done) {
    const auto next = std::ranges::min_element(done, blocks.end(), {}, &Block::place);
    if (next == done) continue;
    const Shape shape = {volume(blocks.begin(), done), volume(done, next), next->size, volume(next + 1, blocks.end())};
    tensor = editor.Transpose(editor.Reshape(tensor, shape), {0, 2, 1, 3});
    std::rotate(done, next, next + 1);
  }
  return tensor;
}

// The reshapes on either side merge with those of the neighbours, which is where the high rank goes.
bool Apply(const Site& site, Editor& editor) {
  const NodeView& node = site.node;
  const Tensor& input = node.input();
  if (input.rank() < 4 || input.element_count() == 0) return false;
  int result = kNoTensor;
  if (node.type() == "TRANSPOSE") {
    result = Transposed(editor, site.in(), BlocksOf(node));
  } else {
    const int64_t width = input.shape[input.rank() - 2];
    const Shape flat = {1, input.element_count() / width / input.shape.back(), width, input.shape.back()};
    std::vector<int> inputs = node.node().inputs;
    for (int& operand : inputs) {
      const Shape& shape = site.graph().tensors[operand].shape;
      if (shape != node.output().shape && (shape.size() > 1 || input.shape != node.output().shape)) return false;
      if (shape.size() > 1) operand = editor.Reshape(operand, flat);
    }
    result = editor.OpTo(site.out_kind(), std::string(node.type()), inputs, node.node().attributes);
  }
  editor.Replace(site.out(), editor.Reshape(result, node.output().shape));
  return true;
}

}  // namespace

Rewrite LowRank() {
  return {"low_rank",
          "merges axes until the rank is 4",
          {"TRANSPOSE", "ADD", "SUB", "MUL", "LOGISTIC", "TANH", "RELU", "RELU6", "QUANTIZE", "SOFTMAX"},
          {"rank.max", "batch.max"},
          Apply};
}

}  // namespace allot::edit
