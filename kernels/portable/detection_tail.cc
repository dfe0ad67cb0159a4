#include "core/ops/detection_tail.h"

#include <cmath>
#include <limits>

#include "kernels/portable/boxes.h"
#include "kernels/portable/elementwise.h"
#include "kernels/portable/operators.h"
#include "kernels/portable/scratch.h"

namespace allot::kernels {
namespace {

// Some adjacent columns of a matrix.
struct Columns {
  int64_t rows;
  int64_t width;  // Of the matrix.
  int64_t first;
  int64_t count;

  std::span<const float> Row(const float* matrix, int64_t row) const {
    return {matrix + row * width + first, static_cast<size_t>(count)};
  }
};

struct Best {
  float score;
  int32_t column;
};

Best BestOf(std::span<const float> scores) {
  // Separate maxima let the compiler use vectors, which it may not for one.
  std::array<float, 8> peaks;
  peaks.fill(-std::numeric_limits<float>::infinity());
  size_t i = 0;
  for (; i + peaks.size() <= scores.size(); i += peaks.size()) {
    for (size_t lane = 0; lane < peaks.size(); ++lane) peaks[lane] = std::max(peaks[lane], scores[i + lane]);
  }
  for (; i < scores.size(); ++i) peaks[0] = std::max(peaks[0], scores[i]);
  const auto best = std::ranges::find(scores, std::ranges::max(peaks));
  return best == scores.end() ? Best{scores[0], 0} : Best{*best, static_cast<int32_t>(best - scores.begin())};
}

// Without an early exit, so that it runs on vectors.
bool AnyReaches(std::span<const float> scores, float threshold) {
  int32_t reached = 0;
  for (const float score : scores) reached += score >= threshold ? 1 : 0;
  return reached != 0;
}

void WriteBest(const Columns& columns, const float* matrix, float* scores, float* classes) {
  for (int64_t row = 0; row < columns.rows; ++row) {
    const Best best = BestOf(columns.Row(matrix, row));
    scores[row] = best.score;
    classes[row] = static_cast<float>(best.column);
  }
}

Result<Kernel> PrepareHeadFields(const NodeView& node) {
  return MakeKernel([attrs = node.attrs<ops::HeadFieldsAttrs>(), shape = node.input().shape](const Buffers& buffers) {
    size_t output = 0;
    for (const auto& field : attrs.fields) {
      if (field.length == 0) continue;
      const Columns columns = {shape[1], shape[2], field.offset, field.length};
      auto* to = buffers.out<float>(output++);
      if (attrs.best_only && &field == &attrs.fields.back()) {
        WriteBest(columns, buffers.in<float>(), to, buffers.out<float>(output));
      } else {
        for (int64_t row = 0; row < columns.rows; ++row)
          to = std::ranges::copy(columns.Row(buffers.in<float>(), row), to).out;
      }
    }
  });
}

Result<Kernel> PrepareBestClass(const NodeView& node) {
  const Shape& shape = node.input().shape;
  const int64_t skip = node.attrs<ops::BestClassAttrs>().skip;
  return MakeKernel([columns = Columns{shape[1], shape[2], skip, shape[2] - skip}](const Buffers& buffers) {
    WriteBest(columns, buffers.in<float>(), buffers.out<float>(0), buffers.out<float>(1));
  });
}

class BoxSuppression {
 public:
  BoxSuppression(const NodeView& node, ScratchPlan& scratch)
      : attrs_(node.attrs<ops::BoxSuppressionAttrs>()),
        scores_(ScoreColumns(node.input(static_cast<int>(attrs_.scores)).shape)),
        candidates_(scratch.Reserve<Candidate>(scores_.rows * (attrs_.per_class ? scores_.count : 1))) {}

  void operator()(const Buffers& buffers) const {
    const std::span boxes(buffers.out<Box>(attrs_.found_boxes), attrs_.max_detections);
    auto* classes = buffers.out<float>(attrs_.found_classes);
    auto* scores = buffers.out<float>(attrs_.found_scores);
    float* rows = attrs_.found_rows == kNoTensor ? nullptr : buffers.out<float>(attrs_.found_rows);
    std::ranges::fill(boxes, Box{});
    for (float* list : {classes, scores, rows}) std::fill_n(list, list ? boxes.size() : 0, 0);

    size_t count = 0;
    for (CandidateQueue queue = FindCandidates(buffers); count < boxes.size() && !queue.empty();) {
      const Candidate next = queue.Pop();
      const Box box = BoxAt(buffers, next.row);
      const float label = ClassOf(buffers, next);
      bool suppressed = false;
      for (size_t i = 0; i < count && !suppressed; ++i)
        suppressed = (!attrs_.per_class || classes[i] == label) && Overlap(boxes[i], box) > attrs_.iou_threshold;
      if (suppressed) continue;
      boxes[count] = box;
      classes[count] = label;
      scores[count] = next.score;
      if (rows) rows[count] = static_cast<float>(next.row);
      ++count;
    }
    *buffers.out<float>(attrs_.found_count) = static_cast<float>(count);
  }

 private:
  Columns ScoreColumns(const Shape& shape) const {
    if (shape.size() == 2) return {shape[1], 1, 0, 1};
    const int64_t classes = attrs_.class_count.value_or(shape[2]);
    return {shape[1], shape[2], shape[2] - classes, classes};
  }

  CandidateQueue FindCandidates(const Buffers& buffers) const {
    CandidateQueue queue(candidates_.in(buffers));
    for (int32_t row = 0; row < scores_.rows; ++row) {
      const std::span<const float> scores = scores_.Row(buffers.in<float>(attrs_.scores), row);
      if (!AnyReaches(scores, attrs_.score_threshold)) continue;
      if (!attrs_.per_class) {
        queue.Push({BestOf(scores).score, 0, row});
      } else if (attrs_.classes != kNoTensor) {
        // The group only breaks ties, so a class that is no small number may share one.
        const float label = buffers.in<float>(attrs_.classes)[row];
        queue.Push({scores[0], std::fabs(label) < 0x1p30F ? static_cast<int32_t>(label) : 0, row});
      } else {
        for (int32_t label = 0; label < scores_.count; ++label) {
          if (scores[label] >= attrs_.score_threshold) queue.Push({scores[label], label, row});
        }
      }
    }
    return queue;
  }

  float ClassOf(const Buffers& buffers, const Candidate& candidate) const {
    if (attrs_.classes != kNoTensor) return buffers.in<float>(attrs_.classes)[candidate.row];
    if (attrs_.per_class) return static_cast<float>(candidate.group);
    return static_cast<float>(BestOf(scores_.Row(buffers.in<float>(attrs_.scores), candidate.row)).column);
  }

  Box BoxAt(const Buffers& buffers, int32_t row) const {
    const auto corner = [&](int64_t input) {
      const float value = buffers.in<float>(input)[row];
      return attrs_.clip ? std::clamp(value, 0.0F, 1.0F) : value;
    };
    return {corner(attrs_.y1), corner(attrs_.x1), corner(attrs_.y2), corner(attrs_.x2)};
  }

  ops::BoxSuppressionAttrs attrs_;
  Columns scores_;
  ScratchArray<Candidate> candidates_;
};

Result<Kernel> PrepareBoxSuppression(const NodeView& node) {
  ScratchPlan scratch;
  const BoxSuppression kernel(node, scratch);
  return MakeKernel(kernel, scratch.bytes());
}

Result<Kernel> PrepareReciprocal(const NodeView& node) {
  return Mapping<float>(node, [](float x) { return 1 / x; });
}

}  // namespace

ALLOT_OPERATOR("PostProcess_Unpack", {ops::HeadFields(), kFloat, PrepareHeadFields});
ALLOT_OPERATOR("PostProcess_Max", {ops::BestClass(), kFloat, PrepareBestClass});
ALLOT_OPERATOR("TFLite_Detection_NMS", {ops::BoxSuppression(), kFloat, PrepareBoxSuppression});
ALLOT_OPERATOR("Reciprocal", {ops::Reciprocal(), kFloat, PrepareReciprocal});

}  // namespace allot::kernels
