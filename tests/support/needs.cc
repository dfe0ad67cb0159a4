#include "tests/support/needs.h"

#include <algorithm>
#include <cstdlib>
#include <map>

#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

// Empty if the delegate is there.
std::string AbsenceOf(const std::string& delegate) {
  GraphBuilder b;
  b.Op("NEG", {b.Input({}, {4})});
  const Plan plan = ValueOf(Explain(b.Build(), On({delegate})));
  const auto absence = std::ranges::find(plan.nodes[0].refusals, "device.absent", &Refusal::rule);
  return absence == plan.nodes[0].refusals.end() ? "" : absence->reason;
}

void SkipWithout(const std::string& delegate) {
  if (std::getenv("CI")) return;
  static std::map<std::string, std::string> absences;
  if (!absences.contains(delegate)) absences[delegate] = AbsenceOf(delegate);
  if (!absences[delegate].empty()) GTEST_SKIP() << delegate << ": " << absences[delegate];
}

class Skipper final : public testing::EmptyTestEventListener {
 public:
  Skipper(std::string delegate, std::vector<std::string> exceptions)
      : delegate_(std::move(delegate)), exceptions_(std::move(exceptions)) {}

  void OnTestStart(const testing::TestInfo& test) override {
    const std::string name = std::string(test.test_suite_name()) + "." + test.name();
    if (std::ranges::none_of(exceptions_, [&](const std::string& start) { return name.starts_with(start); }))
      SkipWithout(delegate_);
  }

 private:
  std::string delegate_;
  std::vector<std::string> exceptions_;
};

}  // namespace

void Needs(const std::string& delegate) {
  SkipWithout(delegate);
  // GoogleTest takes this exception to mean that the outcome has been reported.
  if (testing::Test::IsSkipped()) throw testing::AssertionException({testing::TestPartResult::kSkip, nullptr, 0, ""});
}

bool AllTestsNeed(std::string delegate, std::vector<std::string> exceptions) {
  testing::UnitTest::GetInstance()->listeners().Append(new Skipper(std::move(delegate), std::move(exceptions)));
  return true;
}

}  // namespace allot::test
