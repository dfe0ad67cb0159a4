// What each delegate takes. These are the tables that placement itself uses.
#pragma once

#include <string>
#include <vector>

#include "allot/options.h"
#include "allot/plan.h"
#include "allot/status.h"

namespace allot {

struct RuleInfo {
  std::string id;
  std::string requirement;
  std::string remedy;
};

struct OperatorSupportInfo {
  std::string type;
  std::vector<Precision> precisions;
  // Further precisions that run as dequantize, float kernel, requantize.
  std::vector<Precision> through_float;
  std::vector<RuleInfo> rules;
};

struct DelegateSupportInfo {
  std::string delegate;
  Device device = Device::kCpu;
  std::vector<RuleInfo> common_rules;          // These apply to every operator.
  std::vector<OperatorSupportInfo> operators;  // By name.
};

// The tables of the delegates that `options` names, or of all if it names none. No device is needed.
Result<std::vector<DelegateSupportInfo>> DescribeSupport(const Options& options = {});

// One line for the top of a log: Allot's version, and the simulated chip and revision of its rules if there is one.
// It fails if `options` names a delegate or a profile that does not exist.
Result<std::string> DescribeSetup(const Options& options);

}  // namespace allot
