// COCO's mean average precision for boxes, as pycocotools computes it.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "allot/tools/findings.h"

namespace allot::eval {

struct Object {
  int64_t category = 0;
  Box box;
  bool is_crowd = false;  // It need not be found, and what is found within it does not count.
};

// The intersection over the union; for a crowd, over the found box.
double Overlap(const Box& found, const Object& truth);

// It keeps 16 bytes for each detection.
class AveragePrecision {
 public:
  static constexpr int kThresholds = 10;  // The overlaps 0.5, 0.55, ... 0.95.

  // One picture's, best first. Of equal scores, those of earlier pictures rank first.
  void Add(std::span<const Detection> found, std::span<const Object> truth);
  // At each threshold, the mean over the categories that have objects. 0 if none has.
  std::array<double, kThresholds> Means() const;

 private:
  struct Outcome {
    double score;
    uint32_t position;  // Breaks ties.
    uint16_t hits = 0;  // A bit for each threshold.
    uint16_t ignored = 0;
  };
  struct Category {
    int64_t objects = 0;
    std::vector<Outcome> outcomes;
  };
  static double Area(std::span<const Outcome> ranked, int64_t objects, int threshold);

  std::map<int64_t, Category> categories_;
};

}  // namespace allot::eval
