#include "core/relabelling.h"

#include "core/movement.h"
#include "core/operator.h"
#include "core/quantization.h"

namespace allot {

std::vector<Overlay> OverlaysOf(const NodeView& node) {
  // A slice keeps all its input alive, which a small one is not worth.
  constexpr int64_t kMostWholeOverParts = 4;
  if (!node.def().movement || node.node().dynamic) return {};
  const Movement movement = node.def().movement(node);
  if (movement.regions.empty()) return {};
  const bool joins = node.output_count() == 1 && movement.regions.size() > 1;
  std::vector<Overlay> overlays;
  int64_t moved = 0;
  for (const Region& region : movement.regions) {
    const Tensor& input = node.input(region.input);
    const Tensor& output = node.output(region.output);
    const auto& row = region.loops.row();
    const bool is_one_run =
        region.loops.loops().size() == 1 && (row.count == 1 || row.strides == LoopNest<2>::Offsets{1, 1});
    const size_t offset = (joins ? region.to : region.from) * ElementSize(input.type);
    if (!is_one_run || row.count != (joins ? input : output).element_count() || offset % kAlignment != 0 ||
        input.constant || input.is_state || (movement.requantizes && !SameQuantization(input, output))) {
      return {};
    }
    const int from = node.node().inputs[region.input];
    const int to = node.node().outputs[region.output];
    overlays.push_back(joins ? Overlay{from, to, offset} : Overlay{to, from, offset});
    moved += row.count;
  }
  const int64_t whole = node.graph().tensors[overlays[0].whole].element_count();
  const bool is_complete =
      joins ? moved == whole : std::ssize(overlays) == node.output_count() && moved * kMostWholeOverParts >= whole;
  return is_complete ? overlays : std::vector<Overlay>();
}

bool OnlyRelabels(const NodeView& node) {
  const std::vector<Overlay> overlays = OverlaysOf(node);
  return overlays.size() == 1 && overlays[0].whole == node.node().inputs[0] &&
         node.input().byte_size() == node.output().byte_size();
}

}  // namespace allot
