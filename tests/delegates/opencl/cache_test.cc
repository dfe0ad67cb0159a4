#include "delegates/opencl/disk_cache.h"

#include <sys/wait.h>
#include <unistd.h>

#include <fstream>
#include <random>

#include "delegates/opencl/tuner.h"
#include "tests/delegates/opencl/fake_driver.h"
#include "tests/delegates/opencl/on_device.h"
#include "tests/support/status_matchers.h"
#include "tests/support/temporary_folder.h"

namespace allot::test {
namespace {

using opencl::DiskCache;

std::vector<std::filesystem::path> FilesIn(const std::string& folder) {
  return {std::filesystem::directory_iterator(folder), std::filesystem::directory_iterator()};
}

void Overwrite(const std::filesystem::path& path, const std::string& contents) {
  std::ofstream(path, std::ios::binary) << contents;
}

TEST(OpenClDiskCache, TellsKeysKindsAndDevicesApart) {
  const TemporaryFolder folder;
  const DiskCache cache(folder.PathOf("a/b"), "device");
  const std::string value("two\nlines\0", 10);
  EXPECT_TRUE(cache.Store("kind", "key", value));
  EXPECT_EQ(cache.Load("kind", "key"), value);
  EXPECT_FALSE(cache.Load("kind", "other"));
  EXPECT_FALSE(cache.Load("other", "key"));
  EXPECT_FALSE(DiskCache(folder.PathOf("a/b"), "other").Load("kind", "key"));
  EXPECT_FALSE(DiskCache(folder.Write("file", ""), "device").Store("kind", "key", value));
  EXPECT_FALSE(DiskCache("", "device").Store("kind", "key", value));
}

TEST(OpenClDiskCache, NoticesAnyDamage) {
  const TemporaryFolder folder;
  const DiskCache cache(folder.path(), "device");
  ASSERT_TRUE(cache.Store("kind", "key", "a value of some length"));
  const std::filesystem::path path = FilesIn(folder.path()).at(0);
  const std::string whole = ReadWholeFile(path);
  std::mt19937 random(1);
  for (size_t i = 0; i < whole.size(); ++i) {
    std::string changed = whole;
    changed[i] = static_cast<char>(changed[i] ^ 1 << random() % 8);
    for (const std::string& damaged : {changed, whole.substr(0, i), whole + whole[i]}) {
      Overwrite(path, damaged);
      EXPECT_FALSE(cache.Load("kind", "key")) << i;
    }
  }
}

TEST(OpenClDiskCache, TwoProcessesNeverSeeHalfAnEntry) {
  const TemporaryFolder folder;
  const DiskCache cache(folder.path(), "device");
  const std::string values[] = {std::string(100'000, 'a'), std::string(60'000, 'b')};
  const auto race = [&](const std::string& own) {
    bool is_whole = true;
    for (int i = 0; i < 100; ++i) {
      is_whole &= cache.Store("kind", "key", own);
      const std::optional<std::string> seen = cache.Load("kind", "key");
      is_whole &= seen == values[0] || seen == values[1];
    }
    return is_whole;
  };
  const pid_t child = fork();
  if (child == 0) _exit(race(values[0]) ? 0 : 1);
  EXPECT_TRUE(race(values[1]));
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(FilesIn(folder.path()).size(), 1);
}

class OpenClCache : public testing::Test {
 protected:
  // What a session with one kernel asks of the driver. Its answer must be right.
  std::map<std::string, int> Start(const DriverScript& script = {}, bool tunes = false) {
    GraphBuilder b;
    b.Op("NEG", {b.Input({}, {64})});
    FakeDriver driver(script);
    Session session =
        SessionWith(b.Build(), {.cache_folder = cache, .tunes = tunes, .log = log.At(LogLevel::kWarning)});
    std::map<std::string, int> calls = driver->calls;
    RunOnDevice(session);
    ExpectThePortableKernelsResults(b.Build(), session);
    return calls;
  }
  int Compilations(const DriverScript& script = {}) { return Start(script)["clCreateProgramWithSource"]; }

  TemporaryFolder folder;
  std::string cache = folder.path();
  LogRecorder log;
};

TEST_F(OpenClCache, CompilesOnceForEachDriver) {
  EXPECT_EQ(Compilations(), 1);
  EXPECT_EQ(Compilations(), 0);
  EXPECT_EQ(Compilations({.driver_version = "newer"}), 1);
}

TEST_F(OpenClCache, RebuildsWhatIsDamagedOrRejected) {
  EXPECT_EQ(Compilations(), 1);
  std::filesystem::resize_file(FilesIn(cache).at(0), 500);
  EXPECT_EQ(Compilations(), 1);
  EXPECT_EQ(Compilations(), 0);
  EXPECT_EQ(Compilations({.failing_function = "clCreateProgramWithBinary"}), 1);
  EXPECT_TRUE(log.lines().empty());
}

TEST_F(OpenClCache, TunesOnRequestAndOnlyOnce) {
  EXPECT_EQ(Start()["clEnqueueNDRangeKernel"], 0);
  EXPECT_GT(Start({}, /*tunes=*/true)["clEnqueueNDRangeKernel"], 3);
  EXPECT_EQ(Start({}, /*tunes=*/true)["clEnqueueNDRangeKernel"], 0);
  EXPECT_TRUE(log.lines().empty());
}

TEST_F(OpenClCache, ALaterSessionUsesTheTunedTiling) {
  GraphBuilder b;
  b.Op("NEG", {b.Input({}, {64})});
  Graph graph = ValueOf(b.BuildModule()).graphs[0];
  graph.tensors[graph.outputs[0]].shape = {64};
  FakeDriver driver({.is_gpu = true});
  const opencl::DeviceInfo device = ValueOf(opencl::Context::Open({}))->device();
  const opencl::Schedule schedule(graph, /*halves=*/false);
  const std::string key = opencl::TuningKey({schedule, schedule.chains[0], device, 0});
  ASSERT_TRUE(opencl::RememberVariant({cache, device.Identity()}, key, 2));

  SessionWith(b.Build(), {.cache_folder = cache});
  const opencl::Tilings tilings = opencl::VectorTilings(device, 64);
  ASSERT_NE(tilings[2].lanes, tilings[0].lanes);
  EXPECT_THAT(driver->sources, testing::StartsWith("#define LANES " + std::to_string(tilings[2].lanes)));
}

TEST(OpenClTuner, PassesOverWhatCannotBeBuilt) {
  const auto context = ValueOf(opencl::Context::Open({.any_device = true}));
  opencl::Queue queue = ValueOf(opencl::Queue::Create(*context));
  const auto build = [](size_t variant) -> Result<opencl::Commands> {
    if (variant != 2) return Error{ErrorCode::kDevice, "too many registers"};
    return opencl::Commands();
  };
  EXPECT_EQ(opencl::FastestVariant(4, build, queue), 2);
}

TEST_F(OpenClCache, AFolderThatCannotBeWrittenCostsOnlyTime) {
  cache = folder.Write("a file", "");
  EXPECT_EQ(Compilations(), 1);
  EXPECT_TRUE(log.lines().empty());
  Start({}, /*tunes=*/true);
  EXPECT_THAT(log.lines(), testing::ElementsAre(testing::StartsWith("W Cannot save the GPU's tuning in")));
}

}  // namespace
}  // namespace allot::test
