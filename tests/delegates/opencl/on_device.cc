#include "tests/delegates/opencl/on_device.h"

#include <algorithm>
#include <cmath>

#include "core/ops/convolution.h"
#include "delegates/fallback/delegate.h"
#include "engine/session_with_lineup.h"
#include "engine/tuning.h"
#include "tests/support/needs.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

const bool kNeedsDriver = AllTestsNeed(
    "opencl", {"OpenClDevice.", "OpenClDiskCache.", "OpenClDriver.", "OpenClLibrary.Absence", "OpenClLibrary.Tables"});

}  // namespace

Session SessionWith(const Model& model, opencl::Settings settings) {
  const Options options = {.tuning = "none", .allow_fp16 = settings.allows_halves, .threads = 1};
  settings.any_device = true;
  if (settings.cache_folder.empty()) settings.cache_folder = CacheFolder(options) + "/opencl-tests";
  Lineup lineup;
  lineup.Add(opencl::MakeDelegate(std::move(settings)), true);
  lineup.Add(fallback::MakeDelegate(*AllOperators()), false);
  return ValueOf(CreateWithLineup(model, options, std::move(lineup)));
}

std::vector<Values> RunOnDevice(Session& session) {
  std::vector<Values> outputs = RunAndRead(session);
  std::string refusals;
  for (const PlannedNode& node : session.plan().nodes) refusals += node.refusals.empty() ? "" : node.refusals[0].reason;
  EXPECT_THAT(SegmentDelegates(session.plan()), testing::ElementsAre("opencl")) << refusals;
  return outputs;
}

void ExpectThePortableKernelsResults(const Model& model, Session& session, double of_peak, uint32_t seed) {
  SetRandomInputs(session, seed);
  const std::vector<Values> outputs = RunAndRead(session);
  const std::vector<Values> expected = RunRandomly(model, On({"none"}), seed);
  for (size_t i = 0; i < outputs.size(); ++i) {
    double peak = 0;
    for (const double number : expected[i].numbers)
      peak = std::isfinite(number) ? std::max(peak, std::fabs(number)) : peak;
    const double allowed = expected[i].info.type == DataType::kFloat32 ? peak * of_peak : 0;
    EXPECT_LE(LargestDifference(outputs[i], expected[i]), allowed)
        << "output " << i << ", " << ToString(outputs[i].info);
  }
}

void ExpectRightOnDevice(const Model& model, const Options& options, double of_peak) {
  Session session = ValueOf(Session::Create(model, options));
  RunOnDevice(session);
  ExpectThePortableKernelsResults(model, session, of_peak);
}

Model SmallNetwork() {
  GraphBuilder b;
  const int first = b.Layer("CONV_2D", b.Input({}, {1, 8, 8, 16}), {16, 1, 1, 16}, ops::ConvAttrs{});
  b.Op("ADD", {b.Layer("CONV_2D", first, {16, 3, 3, 16}, ops::ConvAttrs{}), first});
  return b.Build();
}

}  // namespace allot::test
