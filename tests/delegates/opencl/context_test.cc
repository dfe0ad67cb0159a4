#include "delegates/opencl/context.h"

#include <cstdlib>

#include "delegates/opencl/delegate.h"
#include "tests/support/status_matchers.h"

namespace allot::opencl {
namespace {

using test::FailsWith;
using test::Succeeds;
using test::ValueOf;

class OpenClLibrary : public testing::Test {
 protected:
  static void Use(const char* name) { setenv("ALLOT_OPENCL_LIBRARY", name, /*replace=*/1); }
  void TearDown() override { unsetenv("ALLOT_OPENCL_LIBRARY"); }
};

TEST_F(OpenClLibrary, AbsenceIsADeviceErrorThatNamesTheLibrary) {
  Use("libAbsentOpenCL.so");
  const auto delegate = MakeDelegate(/*any_device=*/true);
  const Result<std::string> device = delegate->Open();
  ASSERT_TRUE(FailsWith(device, "no OpenCL driver: libAbsentOpenCL.so"));
  EXPECT_EQ(device.error().code, ErrorCode::kDevice);
  EXPECT_TRUE(FailsWith(delegate->Compile({}, ParallelFor()), "no OpenCL device is open"));
}

TEST_F(OpenClLibrary, TablesNeedNoDriver) {
  Use("libAbsentOpenCL.so");
  const auto delegate = MakeDelegate(/*any_device=*/false);
  EXPECT_EQ(delegate->support().delegate, "opencl");
  EXPECT_EQ(delegate->support().device, Device::kGpu);
  EXPECT_GT(delegate->timing(1).CrossingUs({.shape = {1}}), 0);
}

TEST_F(OpenClLibrary, AnotherLibraryIsNotMistakenForADriver) {
  Use("libm.so.6");
  EXPECT_TRUE(FailsWith(Context::Open(/*any_device=*/true), "libm.so.6 is no OpenCL driver: it lacks cl"));
}

TEST(OpenClContext, TakesADeviceThatIsNoGpuOnlyOnRequest) {
  const auto context = ValueOf(Context::Open(/*any_device=*/true));
  const Result<std::string> by_default = MakeDelegate(/*any_device=*/false)->Open();
  if (context->device().is_gpu) {
    EXPECT_EQ(ValueOf(by_default), context->device().name);
  } else {
    EXPECT_TRUE(FailsWith(by_default, "runs only when asked for by name"));
  }
}

TEST(OpenClContext, RefusesABufferAboveTheDevicesLimit) {
  const auto context = ValueOf(Context::Open(/*any_device=*/true));
  EXPECT_TRUE(Succeeds(context->Allocate(1024)));
  EXPECT_TRUE(FailsWith(context->Allocate(context->device().max_buffer_bytes + 1), "above the device's limit"));
}

TEST(OpenClContext, AFailedBuildGivesTheLog) {
  const auto context = ValueOf(Context::Open(/*any_device=*/true));
  const Program program = {{"broken.cl", "\nkernel void broken() { undeclared = 1; }"}, DataType::kFloat32};
  const auto kernel = context->CreateKernel(program, "broken");
  EXPECT_TRUE(FailsWith(kernel, "cannot build broken.cl for float32: CL_BUILD_PROGRAM_FAILURE"));
  EXPECT_TRUE(FailsWith(kernel, "broken.cl:2"));
}

TEST(OpenClDriver, NamesErrorCodes) {
  EXPECT_TRUE(Succeeds(Check(CL_SUCCESS, "wait")));
  EXPECT_TRUE(FailsWith(Check(CL_OUT_OF_RESOURCES, "wait"), "cannot wait: CL_OUT_OF_RESOURCES"));
  EXPECT_TRUE(FailsWith(Check(-9999, "wait"), "cannot wait: OpenCL error -9999"));
}

}  // namespace
}  // namespace allot::opencl
