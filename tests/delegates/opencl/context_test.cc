#include "delegates/opencl/context.h"

#include <cstdlib>

#include "delegates/opencl/delegate.h"
#include "delegates/opencl/program.h"
#include "tests/delegates/opencl/fake_driver.h"
#include "tests/delegates/opencl/on_device.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temporary_folder.h"

namespace allot::opencl {
namespace {

using test::FailsWith;
using test::FakeDriver;
using test::Succeeds;
using test::ValueOf;

class OpenClLibrary : public testing::Test {
 protected:
  static void Use(const char* name) { setenv("ALLOT_OPENCL_LIBRARY", name, /*replace=*/1); }

  FakeDriver driver;  // It restores the variable.
};

TEST_F(OpenClLibrary, AbsenceIsADeviceErrorThatNamesTheLibrary) {
  Use("libAbsentOpenCL.so");
  const auto delegate = MakeDelegate({.any_device = true});
  const Result<std::string> device = delegate->Open();
  ASSERT_TRUE(FailsWith(device, "no OpenCL driver: libAbsentOpenCL.so"));
  EXPECT_EQ(device.error().code, ErrorCode::kDevice);
  EXPECT_TRUE(FailsWith(delegate->Compile({}, ParallelFor()), "no OpenCL device is open"));
  EXPECT_EQ(ValueOf(allot::ListDevices()).opencl_absence, device.error().message);
}

TEST_F(OpenClLibrary, TablesNeedNoDriver) {
  Use("libAbsentOpenCL.so");
  const auto delegate = MakeDelegate({});
  EXPECT_EQ(delegate->support().delegate, "opencl");
  EXPECT_EQ(delegate->support().device, Device::kGpu);
  EXPECT_GT(delegate->timing(1).CrossingUs({.shape = {1}}), 0);
}

TEST_F(OpenClLibrary, AnotherLibraryIsNotMistakenForADriver) {
  EXPECT_TRUE(FailsWith(Driver::Load({{"libm.so.6"}}), "libm.so.6 is no OpenCL 1.2 driver: it lacks cl"));
  EXPECT_TRUE(Succeeds(Driver::Load({{"libAbsentOpenCL.so", "libm.so.6", FakeDriver::path()}})));
}

TEST_F(OpenClLibrary, AndroidLoadsAVendorsLibraryThroughItsLoader) {
  DriverSearch search = DriverSearch::OnAndroid();
  std::erase(search.libraries, "libOpenCL.so");  // This machine may have that one.
  EXPECT_TRUE(FailsWith(Driver::Load(search), "<uses-native-library"));
  search.vendor_loader = FakeDriver::path();
  EXPECT_TRUE(Succeeds(FindDevices(ValueOf(Driver::Load(search)))));
  EXPECT_GT(driver->calls["clGetPlatformIDs"], 0);
}

TEST_F(OpenClLibrary, IsWorthStartingOnlyWhereAGpuHasANode) {
  const test::TemporaryFolder nodes;
  nodes.Write("null", "");
  EXPECT_TRUE(MayHaveGpu(nodes.path()));  // The user has named a library.
  Use("");
  if (std::filesystem::exists("/proc/driver/nvidia")) GTEST_SKIP() << "NVIDIA's driver needs no node";
  EXPECT_FALSE(MayHaveGpu(nodes.path()));
  EXPECT_TRUE(MayHaveGpu(nodes.PathOf("unreadable")));
  nodes.Write("mali0", "");
  EXPECT_TRUE(MayHaveGpu(nodes.path()));
}

TEST(OpenClDevice, IsTheFirstGpuUnlessNamed) {
  std::vector<DeviceInfo> devices = {
      {{.name = "Processor 1"}}, {{.name = "Small 610", .is_gpu = true}}, {{.name = "Large 4090", .is_gpu = true}}};
  const auto chosen = [&](const DeviceChoice& choice) { return ValueOf(ChooseDevice(devices, choice)).name; };
  EXPECT_EQ(chosen({}), "Small 610");
  EXPECT_EQ(chosen({.name = "1"}), "Small 610");
  EXPECT_EQ(chosen({.name = "0"}), "Processor 1");
  EXPECT_EQ(chosen({.name = "LARGE"}), "Large 4090");
  EXPECT_EQ(chosen({.name = "4090"}), "Large 4090");
  EXPECT_TRUE(FailsWith(ChooseDevice(devices, {.name = "3"}), "matches '3'; this machine has 0 'Processor 1', 1 "));

  devices.resize(1);
  EXPECT_TRUE(FailsWith(ChooseDevice(devices, {}), "'Processor 1' is not a GPU"));
  EXPECT_EQ(chosen({.any_device = true}), "Processor 1");
}

TEST(OpenClContext, IsSharedWithItsProgramsWhileASessionLives) {
  FakeDriver driver;
  const Model model = test::SmallNetwork();
  const auto builds = [&] { return driver->calls["clBuildProgram"]; };
  {
    const Session first = test::SessionWith(model, {});
    const int for_one = builds();
    const Session second = test::SessionWith(model, {});
    EXPECT_EQ(driver->calls["clCreateContext"], 1);
    EXPECT_EQ(builds(), for_one);
  }
  EXPECT_EQ(driver->calls["clReleaseContext"], 1);
  EXPECT_EQ(driver->calls["clReleaseProgram"], builds());
  EXPECT_EQ(driver->calls["clReleaseMemObject"], driver->calls["clCreateBuffer"] + driver->calls["clCreateSubBuffer"]);
}

TEST(OpenClContext, RefusesABufferAboveTheDevicesLimit) {
  const auto context = ValueOf(Context::Open({.any_device = true}));
  EXPECT_TRUE(Succeeds(context->Allocate(1024)));
  EXPECT_TRUE(FailsWith(context->Allocate(context->device().max_buffer_bytes + 1), "above the device's limit"));
}

TEST(OpenClContext, AFailedBuildGivesTheLog) {
  const auto context = ValueOf(Context::Open({.any_device = true}));
  const Program program = {{"broken", {{"broken.cl", "\nkernel void broken() { undeclared = 1; }"}}}, {}};
  const auto kernel = context->CreateKernel(program.Source(), "broken", DiskCache("", ""));
  EXPECT_TRUE(FailsWith(kernel, "cannot build a program: CL_BUILD_PROGRAM_FAILURE"));
  EXPECT_TRUE(FailsWith(kernel, "broken.cl:2"));
}

TEST(OpenClDriver, NamesErrorCodes) {
  EXPECT_TRUE(Succeeds(Check(CL_SUCCESS, "wait")));
  EXPECT_TRUE(FailsWith(Check(CL_OUT_OF_RESOURCES, "wait"), "cannot wait: CL_OUT_OF_RESOURCES"));
  EXPECT_TRUE(FailsWith(Check(-9999, "wait"), "cannot wait: OpenCL error -9999"));
}

}  // namespace
}  // namespace allot::opencl
