#include "core/ops/detection.h"

#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/error.h"
#include "kernels/portable/boxes.h"
#include "kernels/portable/conversion.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/scratch.h"

namespace allot::kernels {
namespace {

// NON_MAX_SUPPRESSION_V4, and V5, which adds a sigma and the selected scores.
Result<Kernel> PrepareSuppression(const NodeView& node) {
  const auto count = static_cast<int32_t>(node.input(1).shape[0]);
  const int64_t most = node.output(0).shape[0];
  const bool is_v5 = node.output_count() == 3;
  ScratchPlan scratch;
  const auto candidates = scratch.Reserve<Candidate>(count);

  const auto run = [=](const Buffers& buffers) -> Status {
    const Box* boxes = buffers.in<Box>(0);
    const float iou_threshold = *buffers.in<float>(3);
    const float score_threshold = *buffers.in<float>(4);
    const float sigma = is_v5 ? *buffers.in<float>(5) : 0;
    ALLOT_REQUIRE(sigma >= 0, kInvalidInput, "sigma is {}, but must not be negative", sigma);
    auto* selected = buffers.out<int32_t>(0);
    std::fill_n(selected, most, 0);
    if (is_v5) std::fill_n(buffers.out<float>(1), most, 0);

    CandidateQueue queue(candidates.in(buffers));
    for (int32_t row = 0; row < count; ++row) {
      if (const float score = buffers.in<float>(1)[row]; score > score_threshold) queue.Push({score, 0, row});
    }
    int32_t accepted = 0;
    while (accepted < most && !queue.empty()) {
      Candidate next = queue.Pop();
      const float ranked_score = next.score;
      bool suppressed = false;
      for (int32_t i = accepted - 1; i >= next.compared && !suppressed; --i) {
        const float iou = Overlap(boxes[next.row].Upright(), boxes[selected[i]].Upright());
        if (sigma > 0) next.score *= std::exp(-0.5F / sigma * iou * iou);
        suppressed = iou >= iou_threshold || !(next.score > score_threshold);
      }
      next.compared = accepted;
      if (suppressed) continue;
      if (next.score != ranked_score) {
        queue.Push(next);  // It lost some score, so another may be ahead now.
        continue;
      }
      if (is_v5) buffers.out<float>(1)[accepted] = next.score;
      selected[accepted++] = next.row;
    }
    *buffers.out<int32_t>(is_v5 ? 2 : 1) = accepted;
    return {};
  };
  return MakeKernel(run, scratch.bytes());
}

class SsdPostProcess {
 public:
  SsdPostProcess(const NodeView& node, ScratchPlan& scratch)
      : attrs_(node.attrs<ops::DetectionPostProcessAttrs>()),
        inputs_{node.input(0), node.input(1), node.input(2)},
        box_count_(static_cast<int32_t>(node.input(0).shape[1])),
        reals_{scratch.Reserve<float>(node.input(0).element_count()),
               scratch.Reserve<float>(node.input(1).element_count()),
               scratch.Reserve<float>(node.input(2).element_count())},
        boxes_(scratch.Reserve<Box>(box_count_)),
        candidates_(scratch.Reserve<Candidate>(box_count_ * (attrs_.regular_nms ? attrs_.class_count : 1))),
        accepted_(scratch.Reserve<Candidate>(attrs_.max_detections)),
        classes_(scratch.Reserve<int32_t>(attrs_.class_count)) {}

  Status operator()(const Buffers& buffers) const {
    for (size_t i = 0; i < inputs_.size(); ++i) ToFloat(inputs_[i], buffers.inputs[i], reals_[i].in(buffers).data());
    ALLOT_TRY(DecodeBoxes(buffers));
    Write(Suppress(buffers), buffers);
    return {};
  }

 private:
  // A box's scores, without the background's.
  std::span<const float> Scores(const Buffers& buffers, int32_t row) const {
    const int64_t columns = inputs_[1].shape[2];
    return reals_[1].in(buffers).subspan(row * columns, columns).last(attrs_.class_count);
  }

  Status DecodeBoxes(const Buffers& buffers) const {
    for (int32_t row = 0; row < box_count_; ++row) {
      const float* encoding = &reals_[0].in(buffers)[row * inputs_[0].shape[2]];
      const float* anchor = &reals_[2].in(buffers)[row * int64_t{4}];
      const auto y = static_cast<float>(double{encoding[0]} / attrs_.y_scale * anchor[2] + anchor[0]);
      const auto x = static_cast<float>(double{encoding[1]} / attrs_.x_scale * anchor[3] + anchor[1]);
      const auto half_height = static_cast<float>(0.5 * std::exp(double{encoding[2]} / attrs_.h_scale) * anchor[2]);
      const auto half_width = static_cast<float>(0.5 * std::exp(double{encoding[3]} / attrs_.w_scale) * anchor[3]);
      ALLOT_REQUIRE(!(half_height < 0 || half_width < 0), kInvalidInput,
                    "box {} is inverted: its anchor has a negative size", row);
      boxes_.in(buffers)[row] = {y - half_height, x - half_width, y + half_height, x + half_width};
    }
    return {};
  }

  CandidateQueue FindCandidates(const Buffers& buffers) const {
    CandidateQueue queue(candidates_.in(buffers));
    for (int32_t row = 0; row < box_count_; ++row) {
      const std::span<const float> scores = Scores(buffers, row);
      if (attrs_.regular_nms) {
        for (int32_t label = 0; label < std::ssize(scores); ++label) {
          if (scores[label] >= attrs_.score_threshold) queue.Push({scores[label], label, row});
        }
      } else {
        float best = -std::numeric_limits<float>::infinity();
        for (const float score : scores) best = std::max(best, score);
        if (best >= attrs_.score_threshold) queue.Push({best, 0, row});
      }
    }
    return queue;
  }

  std::span<const Candidate> Suppress(const Buffers& buffers) const {
    const std::span<const Box> boxes = boxes_.in(buffers);
    const std::span<Candidate> accepted = accepted_.in(buffers);
    size_t count = 0;
    for (CandidateQueue queue = FindCandidates(buffers); count < accepted.size() && !queue.empty();) {
      const Candidate next = queue.Pop();
      int64_t rivals = 0;
      const bool suppressed = std::ranges::any_of(accepted.first(count), [&](const Candidate& other) {
        if (other.group != next.group) return false;
        const bool class_is_full = attrs_.regular_nms && ++rivals >= attrs_.detections_per_class;
        return class_is_full || Overlap(boxes[other.row], boxes[next.row]) > attrs_.iou_threshold;
      });
      if (!suppressed) accepted[count++] = next;
    }
    return accepted.first(count);
  }

  // A box's `count` best classes, best first.
  std::span<const int32_t> BestClasses(const Buffers& buffers, int32_t row, int64_t count) const {
    const std::span<const float> scores = Scores(buffers, row);
    const std::span<int32_t> classes = classes_.in(buffers);
    const auto rank = [&](int32_t label) {
      return std::pair(std::isnan(scores[label]) ? std::numeric_limits<float>::infinity() : -scores[label], label);
    };
    std::iota(classes.begin(), classes.end(), 0);
    std::ranges::partial_sort(classes, classes.begin() + count, {}, rank);
    return classes.first(count);
  }

  void Write(std::span<const Candidate> accepted, const Buffers& buffers) const {
    const int64_t per_box = attrs_.max_classes_per_detection;
    const int64_t rows = attrs_.max_detections * per_box;
    std::fill_n(buffers.out<Box>(0), rows, Box{});
    std::fill_n(buffers.out<float>(1), rows, 0);
    std::fill_n(buffers.out<float>(2), rows, 0);
    *buffers.out<float>(3) = static_cast<float>(accepted.size());

    const auto write = [&](int64_t position, int32_t row, int32_t label) {
      buffers.out<Box>(0)[position] = boxes_.in(buffers)[row];
      buffers.out<float>(1)[position] = static_cast<float>(label);
      buffers.out<float>(2)[position] = Scores(buffers, row)[label];
    };
    for (int64_t i = 0; i < std::ssize(accepted); ++i) {
      const int32_t row = accepted[i].row;
      if (attrs_.regular_nms) {
        write(i, row, accepted[i].group);
        continue;
      }
      int64_t position = i * per_box;
      for (const int32_t label : BestClasses(buffers, row, std::min(per_box, attrs_.class_count)))
        write(position++, row, label);
    }
  }

  ops::DetectionPostProcessAttrs attrs_;
  std::array<TensorInfo, 3> inputs_;  // Encodings, scores and anchors.
  int32_t box_count_;
  std::array<ScratchArray<float>, 3> reals_;
  ScratchArray<Box> boxes_;
  ScratchArray<Candidate> candidates_;
  ScratchArray<Candidate> accepted_;
  ScratchArray<int32_t> classes_;
};

Result<Kernel> PreparePostProcess(const NodeView& node) {
  ScratchPlan scratch;
  SsdPostProcess kernel(node, scratch);
  return MakeKernel(std::move(kernel), scratch.bytes());
}

}  // namespace

ALLOT_OPERATOR("NON_MAX_SUPPRESSION_V4", {ops::NonMaxSuppressionV4(), kFloat, PrepareSuppression});
ALLOT_OPERATOR("NON_MAX_SUPPRESSION_V5", {ops::NonMaxSuppressionV5(), kFloat, PrepareSuppression});
// Dequantizing is part of this operator's definition, so it is no fallback.
ALLOT_OPERATOR("TFLite_Detection_PostProcess", {ops::DetectionPostProcess(), kFloat | kQuantized8, PreparePostProcess});

}  // namespace allot::kernels
