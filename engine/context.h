#pragma once

#include <atomic>
#include <memory>

#include "allot/model.h"
#include "allot/options.h"
#include "core/error.h"
#include "engine/lineup.h"
#include "engine/resources.h"
#include "engine/thread_pool.h"

namespace allot {

// What all executors of a session share.
struct SessionContext {
  Model model;
  Options options;
  Lineup lineup;
  std::unique_ptr<ThreadPool> threads = {};
  Resources resources = {};
  std::atomic<bool> cancelled = false;
  bool state_is_lost = false;  // A device failed in the middle of a run that changes state.

  // Kept only in a run that is profiled. An NPU may work at any depth of subgraphs, and each level above it needs to
  // count its modelled time, and not what simulating it took.
  struct Simulation {
    int64_t segments = 0;
    double correction_us = 0;
  };
  std::optional<Simulation> simulation = {};

  Status CheckNotCancelled() const {
    ALLOT_REQUIRE(!cancelled.load(std::memory_order_relaxed), kCancelled, "the run was cancelled");
    return {};
  }
};

}  // namespace allot
