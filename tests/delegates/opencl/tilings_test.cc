// Every tiling of every kernel, as a GPU and as a processor would get it, on seeded random shapes. Each tiling is a
// program, so CTest leaves these to Oclgrind, whose compiler is quick.
#include <random>

#include "core/ops/convolution.h"
#include "core/ops/matrix.h"
#include "core/ops/normalization.h"
#include "core/ops/pooling.h"
#include "core/ops/reduction.h"
#include "core/ops/resize.h"
#include "delegates/opencl/queue.h"
#include "tests/delegates/opencl/fake_driver.h"
#include "tests/delegates/opencl/on_device.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using testing::HasSubstr;

constexpr size_t kMostTilings = 8;

class Tilings : public testing::TestWithParam<bool> {
 protected:
  int64_t Between(int64_t low, int64_t high) { return low + static_cast<int64_t>(random() % (high - low + 1)); }
  DataType AnyType() { return std::array{kFloat32, kInt8, kUInt8}[random() % 3]; }
  ops::ConvAttrs AnyWindow() {
    return {ops::Padding::kSame, {Between(1, 2), Between(1, 3)}, {Between(1, 2), Between(1, 2)}};
  }

  static void ExpectRight(const Model& model, size_t variant) {
    SCOPED_TRACE("tiling " + std::to_string(variant));
    Session session = SessionWith(model, {.variant = variant});
    ExpectThePortableKernelsResults(model, session);
    EXPECT_THAT(SegmentDelegates(session.plan()), testing::ElementsAre("opencl"));
  }

  FakeDriver driver{{.is_gpu = GetParam()}};
  // It keeps the programs from one session to the next.
  std::shared_ptr<opencl::Context> context = ValueOf(opencl::Context::Open({.any_device = true}));
  std::mt19937 random{1};
};

TEST_P(Tilings, OfConvolutions) {
  for (size_t trial = 0; trial < 3 * kMostTilings; ++trial) {
    GraphBuilder b;
    const int64_t groups = Between(1, 2);
    const int64_t depth = Between(1, 5) * Between(1, 4);
    const int x = b.Input(Spanning(AnyType(), 1), {Between(1, 2), Between(1, 5), Between(1, 7), groups * depth});
    b.Layer("CONV_2D", x, {groups * Between(1, 20), Between(1, 3), Between(1, 2), depth}, AnyWindow());
    ExpectRight(b.Build(), trial);
  }
}

// Large enough for local memory, with a last chunk, block and tile that are not full.
TEST_P(Tilings, OfLargeProducts) {
  for (size_t variant = 0; variant < kMostTilings; ++variant) {
    GraphBuilder b;
    const int64_t depth = variant % 4 < 2 ? 36 : 11;
    const int x = b.Input(Spanning(variant % 2 == 0 ? kFloat32 : kInt8, 1), {1, 5, 7, depth});
    b.Layer("CONV_2D", x, {variant % 3 == 0 ? 72 : 67, 1, 2, depth}, ops::ConvAttrs{});
    ExpectRight(b.Build(), variant);
  }
}

TEST_P(Tilings, OfMatrixProducts) {
  for (size_t trial = 0; trial < kMostTilings; ++trial) {
    GraphBuilder b;
    const Kind kind = Spanning(AnyType(), 1);
    const ops::BatchMatMulAttrs attrs = {trial % 2 == 1, trial % 4 >= 2};
    const int64_t depth = Between(1, 3) * 4;
    Shape left = {Between(1, 2), 1, Between(1, 9), depth};
    Shape right = {Between(1, 2), depth, Between(1, 35)};
    if (attrs.transpose_left) std::swap(left[2], left[3]);
    if (attrs.transpose_right) std::swap(right[1], right[2]);
    b.Op("BATCH_MATMUL", {b.Input(kind, left), b.Input(kind, right)}, Spanning(kind.type, 4), attrs);
    ExpectRight(b.Build(), trial);
  }
}

TEST_P(Tilings, OfDepthwiseConvolutions) {
  for (size_t trial = 0; trial < 10; ++trial) {
    GraphBuilder b;
    const int64_t channels = trial < 5 ? 16 : Between(1, 21);
    const int x = b.Input(Spanning(AnyType(), 1), {Between(1, 2), Between(1, 5), Between(4, 9), channels});
    b.Layer("DEPTHWISE_CONV_2D", x, {1, Between(1, 3), Between(1, 3), channels}, AnyWindow());
    ExpectRight(b.Build(), trial);
  }
}

TEST_P(Tilings, OfReductionsAndRows) {
  for (size_t trial = 0; trial < 4; ++trial) {
    GraphBuilder b;
    const Shape shape = {2, Between(17, 70), 1, trial < 2 ? 72 : 67};
    const int x = b.Input({}, shape);
    const int codes = b.Input(Spanning(kInt8, 1), shape);
    const int across = b.Op("MEAN", {x, b.Ints({1})}, ops::ReduceAttrs{});
    ExpectRight(b.Build({across, b.Op("SUM", {x, b.Ints({0, 3})}, ops::ReduceAttrs{}),
                         b.Op("REDUCE_MIN", {codes, b.Ints({1, 3})}, ops::ReduceAttrs{}),
                         b.Op("SOFTMAX", {across}, ops::SoftmaxAttrs{})}),
                trial);
  }
}

TEST_P(Tilings, OfVectorKernels) {
  for (size_t trial = 0; trial < 6; ++trial) {
    GraphBuilder b;
    const Kind kind = Spanning(trial < 3 ? kFloat32 : kUInt8, 1);
    const int64_t channels = trial % 2 == 0 ? 16 : 11;
    const int pooled = b.Op("AVERAGE_POOL_2D", {b.Input(kind, {2, 3, 4, channels})},
                            ops::PoolAttrs{ops::Padding::kSame, {1, 2}, {2, 2}});
    const int scaled = b.Op("MUL", {b.Op("RESIZE_BILINEAR", {pooled, b.Ints({4, 5})}, ops::ResizeAttrs{}),
                                    b.Input(kind, {2, 1, 1, channels})});
    b.Op("MAXIMUM",
         {b.Op("RESIZE_NEAREST_NEIGHBOR", {scaled, b.Ints({3, 7})}, ops::ResizeAttrs{}), b.Input(kind, {7, 1})});
    ExpectRight(b.Build(), trial);
  }
}

INSTANTIATE_TEST_SUITE_P(OpenCl, Tilings, testing::Bool(), [](const auto& kind) { return kind.param ? "Gpu" : "Cpu"; });

// Returns the sources of the programs that ran.
std::string RunWithExtensions(DataType type, bool halves, double of_peak) {
  FakeDriver driver({.is_gpu = true, .imitates_extensions = true});
  GraphBuilder b;
  const int x = b.Layer("CONV_2D", b.Input(Spanning(type, 1), {1, 3, 11, 4}), {12, 1, 1, 4}, ops::ConvAttrs{});
  b.Layer("CONV_2D", x, {66, 1, 2, 12}, ops::ConvAttrs{});
  for (const size_t variant : {0, 3, 7}) {
    Session session =
        SessionWith(b.Build(), {.cache_folder = "/dev/null", .allows_halves = halves, .variant = variant});
    ExpectThePortableKernelsResults(b.Build(), session, of_peak);
    EXPECT_THAT(SegmentDelegates(session.plan()), testing::ElementsAre("opencl"));
  }
  EXPECT_THAT(driver->sources, HasSubstr("#define GROUP_X 8"));
  return driver->sources;
}

TEST(TilingsWithExtensions, UseDotProductsForInt8) {
  EXPECT_THAT(RunWithExtensions(kInt8, /*halves=*/false, 0), HasSubstr("#define DOT 1"));
}

TEST(TilingsWithExtensions, UseHalfProductsOnlyWhenAllowed) {
  EXPECT_THAT(RunWithExtensions(kFloat32, /*halves=*/true, 2e-3), HasSubstr("#define HALVES 1"));
  EXPECT_THAT(RunWithExtensions(kFloat32, /*halves=*/false, 1e-5), testing::Not(HasSubstr("#define HALVES 1")));
}

// CTest expects Oclgrind to report it, which shows that its silence about the others means something.
TEST(DISABLED_Oclgrind, HasARaceToFind) {
  const auto context = ValueOf(opencl::Context::Open({.any_device = true}));
  const auto kernel = ValueOf(context->CreateKernel(
      "kernel void race() { local volatile int last; last = get_local_id(0); }", "race", opencl::DiskCache("", "")));
  opencl::Queue queue = ValueOf(opencl::Queue::Create(*context));
  queue.Launch(kernel.get(), {.items = {2, 1, 1}, .group = {2, 1, 1}});
  EXPECT_TRUE(Succeeds(queue.Wait()));
}

}  // namespace
}  // namespace allot::test
