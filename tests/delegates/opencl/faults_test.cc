// Drivers that fail, and devices with low limits.

#include "core/ops/convolution.h"
#include "core/ops/reduction.h"
#include "tests/delegates/opencl/fake_driver.h"
#include "tests/delegates/opencl/on_device.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

// The answer must be right. Returns why the first node is not on the device, if it is not.
std::optional<Refusal> RefusalUnder(const DriverScript& script, const Model& model = SmallNetwork()) {
  const FakeDriver driver(script);
  Session session = ValueOf(Session::Create(model, On({"opencl"})));
  ExpectThePortableKernelsResults(model, session);
  ExpectThePortableKernelsResults(model, session, 1e-5, /*seed=*/8);
  const std::vector<Refusal>& refusals = session.plan().nodes[0].refusals;
  if (refusals.empty()) return {};
  EXPECT_THAT(SegmentDelegates(session.plan()), ElementsAre("fallback"));
  return refusals[0];
}

TEST(OpenClFaults, AreRecordedRefusalsAndTheRunCompletesOnTheCpu) {
  const std::pair<DriverScript, const char*> faults[] = {
      {{.failing_function = "clBuildProgram", .fails_every_call = true}, "cannot build a program: CL_OUT_OF_RESOURCES"},
      {{.failing_function = "clCreateBuffer"}, "failed to compile: cannot allocate device memory"},
      {{.failing_function = "clEnqueueNDRangeKernel", .failing_call = 2, .loses_device = true},
       "failed to run: cannot launch a kernel"},
      {{.failing_function = "clWaitForEvents", .failing_call = 2}, "failed to run: cannot run the kernels"}};
  for (const auto& [script, reason] : faults) {
    const Refusal refusal = RefusalUnder(script).value_or(Refusal());
    EXPECT_EQ(refusal.rule, "device.failed") << reason;
    EXPECT_THAT(refusal.reason, HasSubstr(reason));
  }
  EXPECT_EQ(RefusalUnder({.failing_function = "clCreateContext"}).value_or(Refusal()).rule, "device.absent");
}

TEST(OpenClFaults, NoCallThatFailsMakesTheAnswerWrong) {
  const Model model = SmallNetwork();
  std::map<std::string, int> calls;
  {
    FakeDriver driver;
    ExpectRightOnDevice(model);
    calls = driver->calls;
  }
  int refusals = 0;
  for (const auto& [function, count] : calls) {
    if (function.starts_with("clRelease")) continue;
    for (int call = 1; call <= count; call += 1 + count / 16) {
      SCOPED_TRACE(function + ", call " + std::to_string(call));
      refusals += RefusalUnder({.failing_function = function, .failing_call = call}, model) ? 1 : 0;
    }
  }
  EXPECT_GT(refusals, 20);
}

TEST(OpenClFaults, ASessionAfterALostDeviceGetsANewContext) {
  FakeDriver driver({.failing_function = "clFinish"});
  const Model model = SmallNetwork();
  Session unlucky = ValueOf(Session::Create(model, On({"opencl"})));
  ExpectThePortableKernelsResults(model, unlucky);
  ExpectRightOnDevice(model);
  EXPECT_EQ(driver->calls["clCreateContext"], 2);
}

TEST(OpenClLimits, ATensorAboveTheLargestBufferIsRefusedAtPlacement) {
  FakeDriver driver({.max_buffer_bytes = 4096});
  const auto broken = [](int64_t floats) {
    GraphBuilder b;
    b.Op("NEG", {b.Input({}, {floats})});
    return ValueOf(Explain(b.Build(), On({"opencl"}))).nodes[0].refusals;
  };
  EXPECT_TRUE(broken(1024).empty());
  const Refusal refusal = broken(2048).at(0);
  EXPECT_EQ(refusal.rule, "device.buffer");
  EXPECT_THAT(refusal.reason, HasSubstr("one has 8.0 KiB and the limit is 4.0 KiB"));
  EXPECT_EQ(driver->calls["clCreateBuffer"], 0);
}

TEST(OpenClLimits, AnArenaAboveTheLargestBufferIsDivided) {
  GraphBuilder b;
  std::vector<int> terms = {b.Input({}, {32, 32})};
  for (const double axis : {0, 1, 0}) terms.push_back(b.Op("REVERSE_V2", {terms.back(), b.Ints({axis})}));
  b.Op("ADD_N", terms);
  EXPECT_FALSE(RefusalUnder({.max_buffer_bytes = 4096}, b.Build()));
}

TEST(OpenClLimits, SmallWorkGroupsGetKernelsThatFit) {
  GraphBuilder b;
  const int x = b.Layer("CONV_2D", b.Input({}, {1, 8, 8, 16}), {32, 1, 1, 16}, ops::ConvAttrs{});
  b.Op("MEAN", {x, b.Ints({1, 2})}, ops::ReduceAttrs{});
  EXPECT_FALSE(RefusalUnder({.is_gpu = true, .max_group_size = 16}, b.Build()));
  EXPECT_FALSE(RefusalUnder({.is_gpu = true, .max_kernel_group_size = 16}, b.Build()));
}

}  // namespace
}  // namespace allot::test
