// Where tensors are kept, in what form, and how they get there.
#include "allot/opencl.h"
#include "core/ops/matrix.h"
#include "core/ops/reshape.h"
#include "delegates/opencl/queue.h"
#include "tests/delegates/opencl/fake_driver.h"
#include "tests/delegates/opencl/on_device.h"
#include "tests/support/needs.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;

uint64_t DeviceBytes(const Model& model, bool halves = false) {
  FakeDriver driver({.shares_host_memory = false});
  Session session = SessionWith(model, {.allows_halves = halves});
  RunOnDevice(session);
  return driver->allocated_bytes;
}

TEST(OpenClMemory, IsReusedByLifetimeAndHalvedOnRequest) {
  GraphBuilder b;
  int x = b.Input({}, {32, 32});
  for (int i = 0; i < 9; ++i)
    x = b.Op("RESHAPE", {b.Op("REVERSE_V2", {x, b.Ints({0})}), b.Ints({16.0 * (1 + i % 2), -1})}, ops::ReshapeAttrs{});
  // The input, the output, two tensors in between, and a few small tables.
  EXPECT_EQ(DeviceBytes(b.Build()) / 1024, 16);
  EXPECT_EQ(DeviceBytes(b.Build(), /*halves=*/true) / 1024, 12);
}

TEST(OpenClMemory, KeepsWeightsAsCompactAsTheFileHasThem) {
  constexpr int64_t kSide = 256;
  const auto bytes_per_weight = [](DataType input, DataType weights) {
    GraphBuilder b;
    const int x = b.Input(Spanning(input, 1), {1, kSide});
    int matrix = b.RandomConstant(Spanning(weights, 1), {kSide, kSide});
    if (weights == kFloat16) matrix = b.Op("DEQUANTIZE", {matrix}, Kind{});
    b.Op("FULLY_CONNECTED", {x, matrix}, Spanning(input, 16), ops::FullyConnectedAttrs{});
    return DeviceBytes(b.Build()) / (kSide * kSide);
  };
  EXPECT_EQ(bytes_per_weight(kFloat32, kFloat32), 4);
  EXPECT_EQ(bytes_per_weight(kFloat32, kFloat16), 2);
  EXPECT_EQ(bytes_per_weight(kFloat32, kInt8), 1);
  EXPECT_EQ(bytes_per_weight(kUInt8, kUInt8), 1);
}

TEST(OpenClMemory, IsTheHostsOwnWhereItIsSharedAndARunWaitsOnce) {
  for (const bool shared : {true, false}) {
    FakeDriver driver({.shares_host_memory = shared});
    const Model model = SmallNetwork();
    Session session = SessionWith(model, {});
    RunOnDevice(session);
    driver->calls.clear();
    ExpectThePortableKernelsResults(model, session);
    EXPECT_EQ(driver->wrapped_buffers, shared ? 2 : 0);
    EXPECT_EQ(driver->calls["clCreateBuffer"], 0);
    EXPECT_EQ(driver->calls["clEnqueueNDRangeKernel"], 2);
    EXPECT_EQ(driver->calls["clFinish"], 1);
  }
}

TEST(OpenClMemory, FollowsTheCallersBuffersAtAnyAlignmentAndReadOnly) {
  GraphBuilder b;
  b.Op("NEG", {b.Input({}, {16})});
  Session session = SessionWith(b.Build(), {});
  alignas(kAlignment) static constexpr std::array<float, 64> kInputs = {1, 2};
  for (const size_t first : {0, 1, 0}) {
    ASSERT_TRUE(Succeeds(session.BindInput(0, std::as_bytes(std::span(kInputs).subspan(first)))));
    EXPECT_EQ(RunOnDevice(session)[0].numbers[0], -kInputs[first]);
  }
}

class OpenClAppBuffers : public testing::Test {
 protected:
  // Even a skipped test's fixture is made.
  static OpenClContext Open() {
    Needs("opencl");
    return ValueOf(OpenClContext::Open());
  }

  // -x, backwards.
  static Session Create(const Options& options) {
    GraphBuilder b;
    b.Op("REVERSE_V2", {b.Op("NEG", {b.Input({}, {3})}), b.Ints({0})});
    return ValueOf(Session::Create(b.Build(), options));
  }

  // Returns the output, and counts the transfers of the run itself.
  std::array<float, 3> Run(Session& session, const std::array<float, 3>& values) {
    queue.Write(std::as_bytes(std::span(values)), input.get());
    EXPECT_TRUE(Succeeds(queue.Wait()));
    const int before = Transfers();
    EXPECT_TRUE(Succeeds(shared.Run(session, std::array<void*, 1>{input.get()}, std::array<void*, 1>{output.get()})));
    transfers = Transfers() - before;
    std::array<float, 3> results = {};
    queue.Read(output.get(), std::as_writable_bytes(std::span(results)));
    EXPECT_TRUE(Succeeds(queue.Wait()));
    return results;
  }
  int Transfers() { return driver->calls["clEnqueueReadBuffer"] + driver->calls["clEnqueueWriteBuffer"]; }

  FakeDriver driver;
  OpenClContext shared = Open();
  std::shared_ptr<opencl::Context> context = ValueOf(opencl::Context::Open({.any_device = true}));
  opencl::Queue queue = ValueOf(opencl::Queue::Create(*context));
  opencl::Handle<cl_mem> input = ValueOf(context->Allocate(12));
  opencl::Handle<cl_mem> output = ValueOf(context->Allocate(16));
  int transfers = 0;
};

TEST_F(OpenClAppBuffers, AreUsedInPlaceAndOnlyForThatRun) {
  EXPECT_EQ(shared.context(), context->handle());
  Session session = Create(On({"opencl"}));
  EXPECT_THAT(Run(session, {1, 2, 3}), testing::ElementsAre(-3, -2, -1));
  EXPECT_EQ(transfers, 0);
  SetInputs(session, {{4, 5, 6}});
  EXPECT_THAT(RunOnDevice(session)[0].numbers, testing::ElementsAre(-6, -5, -4));
}

TEST_F(OpenClAppBuffers, GoThroughTheHostWhenTheCpuTakesPart) {
  Options options = On({"opencl"});
  options.pins = {{"NEG", "none"}};
  Session session = Create(options);
  EXPECT_THAT(Run(session, {1, 2, 3}), testing::ElementsAre(-3, -2, -1));
  EXPECT_GT(transfers, 0);
}

TEST_F(OpenClAppBuffers, GetTheRightAnswerWhenAKernelFails) {
  Session session = Create(On({"opencl"}));
  driver->failing_function = "clEnqueueNDRangeKernel";
  EXPECT_THAT(Run(session, {1, 2, 3}), testing::ElementsAre(-3, -2, -1));
  EXPECT_THAT(SegmentDelegates(session.plan()), testing::ElementsAre("fallback"));
}

TEST_F(OpenClAppBuffers, MustFitAndBelongToTheContext) {
  Session session = Create(On({"opencl"}));
  const auto small = ValueOf(context->Allocate(8));
  EXPECT_TRUE(
      FailsWith(shared.Run(session, {}, std::array<void*, 1>{small.get()}), "has 8 bytes, but [3] float32 takes 12"));
  EXPECT_TRUE(FailsWith(shared.Run(session, std::array<void*, 2>{}, {}), "2 input buffers for 1 inputs"));
  context->Retire();
  const auto other = ValueOf(opencl::Context::Open({.any_device = true}));
  const auto foreign = ValueOf(other->Allocate(12));
  EXPECT_TRUE(FailsWith(shared.Run(session, std::array<void*, 1>{foreign.get()}, {}), "does not belong"));
}

}  // namespace
}  // namespace allot::test
