#include "tests/support/conformance.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "core/precision.h"
#include "tests/support/operator_cases.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

double AllowedDifference(const Values& expected, Precision precision, Tolerance tolerance) {
  if (expected.info.type != DataType::kFloat32) return expected.info.quantization.empty() ? 0 : tolerance.codes;
  double peak = 0;
  for (const double number : expected.numbers) peak = std::isfinite(number) ? std::max(peak, std::fabs(number)) : peak;
  // A dynamic-range layer may round its input to 8 bits, which the portable kernels do not.
  return peak * (precision == Precision::kDynamicRange ? 0.02 : tolerance.of_float_peak);
}

}  // namespace

void ExpectConformance(const Options& options, Tolerance tolerance) {
  const DelegateSupportInfo support = ValueOf(DescribeSupport(options))[0];
  std::set<std::pair<std::string, Precision>> exercised;
  for (const DataType type :
       {DataType::kFloat32, DataType::kInt8, DataType::kUInt8, DataType::kInt16, DataType::kInt32}) {
    for (const auto& [name, model] : OperatorCases(type)) {
      SCOPED_TRACE(name);
      Session session = ValueOf(Session::Create(model, options));
      SetRandomInputs(session);
      const std::vector<Values> outputs = RunAndRead(session);
      const PlannedNode& node = session.plan().nodes.at(0);
      EXPECT_EQ(std::ranges::count(node.refusals, "device.failed", &Refusal::rule), 0) << node.refusals.back().reason;
      if (session.plan().segments[0].delegate != support.delegate) continue;

      exercised.emplace(node.type, node.precision);
      if (node.precision == Precision::kFloat16) exercised.emplace(node.type, PrecisionOf(type));  // A conversion.
      const std::vector<Values> expected = RunRandomly(model, On({"none"}));
      for (size_t i = 0; i < outputs.size(); ++i) {
        EXPECT_LE(LargestDifference(outputs[i], expected[i]),
                  AllowedDifference(expected[i], node.precision, tolerance));
      }
    }
  }

  const PrecisionSet common =
      kFloat | kQuantized8 |
      PrecisionSet{Precision::kDynamicRange, options.allow_fp16 ? Precision::kFloat16 : Precision::kFloat32};
  for (const OperatorSupportInfo& op : support.operators) {
    if (op.type.starts_with("onnx::")) continue;  // Each is made of operators that have cases.
    for (const Precision precision : op.precisions) {
      EXPECT_TRUE(!common.contains(precision) || exercised.contains({op.type, precision}))
          << support.delegate << " claims " << op.type << " in " << Name(precision) << ", but took no such case";
    }
  }
}

}  // namespace allot::test
