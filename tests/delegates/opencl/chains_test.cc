// Elementwise nodes in the kernel of the node before them.
#include <random>

#include "core/ops/convolution.h"
#include "core/ops/reduction.h"
#include "tests/delegates/opencl/fake_driver.h"
#include "tests/delegates/opencl/on_device.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;

// The answer must be right, and the plan must tell which nodes have no launch of their own.
int Launches(const Model& model) {
  FakeDriver driver;
  Session session = ValueOf(Session::Create(model, On({"opencl"})));
  RunOnDevice(session);
  const int launches = driver->calls["clEnqueueNDRangeKernel"];
  EXPECT_EQ(std::ranges::count(session.plan().nodes, std::optional<int>(), &PlannedNode::fused_into), launches);
  ExpectThePortableKernelsResults(model, session);
  return launches;
}

TEST(OpenClChains, JoinADiamondAndASumToTheirLayer) {
  for (const DataType type : {kFloat32, kInt8}) {
    GraphBuilder b;
    const int x = b.Input(Spanning(type, 1), {1, 3, 5, 7});
    const int layer = b.Layer("CONV_2D", x, {7, 1, 1, 7}, ops::ConvAttrs{});
    const int gate = b.Op("LOGISTIC", {layer}, Spanning(type, 1));
    const int sum = b.Op("ADD", {b.Op("MUL", {layer, gate}), x});
    EXPECT_EQ(Launches(b.Build()), 1);
    EXPECT_EQ(Launches(b.Build({sum, gate})), 3);  // What leaves a chain ends it.
  }
}

TEST(OpenClChains, EndWhereTheShapeGrows) {
  GraphBuilder b;
  const int x = b.Input({}, {3, 9});
  const int variance = b.Op("MEAN", {b.Op("SQUARE", {x}), b.Ints({1})}, ops::ReduceAttrs{true});
  b.Op("MUL", {x, b.Op("RSQRT", {b.Op("ADD", {variance, b.Constant({}, {}, {1e-3})})})});
  EXPECT_EQ(Launches(b.Build()), 3);
}

TEST(OpenClChains, ChangeTypeOnTheWay) {
  GraphBuilder b;
  const int wide = b.Op("CAST", {b.Op("MUL", {b.Input({}, {19}), b.Constant({}, {}, {1e10})})}, Kind{kInt64});
  const int is_large = b.Op("GREATER", {wide, b.Constant({kInt64}, {}, {5e9})}, Kind{kBool});
  const int chosen = b.Op("SELECT_V2", {b.Op("LOGICAL_NOT", {is_large}), wide, b.Op("NEG", {wide})}, Kind{kInt64});
  b.Op("CAST", {b.Op("CAST", {chosen}, Kind{kInt8})}, Kind{});
  EXPECT_EQ(Launches(b.Build()), 1);
}

TEST(OpenClChains, TakeAnyBroadcast) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 12; ++trial) {
    Shape shape(1 + random() % 8);
    for (int64_t& size : shape) size = static_cast<int64_t>(1 + random() % 3);
    Shape part(shape.begin() + static_cast<int64_t>(random() % shape.size()), shape.end());
    for (int64_t& size : part) size = random() % 2 == 0 ? 1 : size;
    SCOPED_TRACE(ToString(shape) + " and " + ToString(part));
    GraphBuilder b;
    b.Op("SUB", {b.Input({}, part), b.Op("NEG", {b.Input({}, shape)})});
    EXPECT_EQ(Launches(b.Build()), 1);
  }
}

}  // namespace
}  // namespace allot::test
