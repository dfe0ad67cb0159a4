#include "core/support.h"

#include <fmt/core.h>

#include "core/ops/opaque.h"
#include "core/text.h"

namespace allot {
namespace {

std::string ListOf(PrecisionSet precisions) {
  std::vector<std::string> names;
  for (const Precision precision : precisions.members()) names.emplace_back(Name(precision));
  return Enumerate(names, "or");
}

// No use to an operator that is on the CPU anyway, or that the vendor's runtime could not take over.
std::string_view OrLeaveIt(const SupportTable& table, std::string_view type) {
  const auto& cpu_forms = table.runtime.cpu_operators;
  const bool useless = table.device == Device::kCpu || (cpu_forms && !cpu_forms->contains(type));
  return useless ? "" : ", or leave it to the CPU at an end of the model";
}

std::string PrecisionRemedy(Precision own, PrecisionSet taken, std::string_view otherwise) {
  const bool float_arithmetic = own == Precision::kFloat32 || own == Precision::kDynamicRange;
  if (float_arithmetic && taken.contains(Precision::kInt8)) return "quantize the operator's activations to int8";
  return fmt::format("give the operator {} tensors{}", ListOf(taken), otherwise);
}

bool HasFloat32(const NodeView& node) {
  const auto holds = [](const Tensor& tensor) {
    return tensor.type == DataType::kFloat32 || tensor.type == DataType::kComplex64;
  };
  return (node.has_input(0) && holds(node.input())) || (node.output_count() > 0 && holds(node.output()));
}

std::vector<RuleInfo> DescribeRules(const std::vector<Rule>& rules) {
  std::vector<RuleInfo> described;
  described.reserve(rules.size());
  for (const Rule& rule : rules) {
    described.push_back(
        {rule.id, rule.requirement + (rule.exemption.empty() ? "" : ", unless " + rule.exemption), rule.remedy});
  }
  return described;
}

}  // namespace

Refusal MakeRefusal(std::string delegate, std::string_view rule, std::string requirement, std::string found,
                    std::string remedy) {
  std::string reason = found.empty() ? requirement : requirement + ", " + found;
  return {std::move(delegate), std::string(rule),      std::move(reason),
          std::move(remedy),   std::move(requirement), std::move(found)};
}

Verdict SupportTable::Judge(const NodeView& node, bool allow_fp16) const {
  const Precision own = node.precision();
  Verdict verdict{own};
  const auto refuse = [&](std::string_view rule, std::string requirement, std::string remedy, std::string found = {}) {
    verdict.refusals.push_back(
        MakeRefusal(delegate, rule, std::move(requirement), std::move(found), std::move(remedy)));
  };
  const auto refuse_dynamic_shapes = [&] {
    refuse(rule_id::kStaticShape, "shapes must be known before the run, but depend on data here",
           "make sizes, axes and bounds constant, or pad to a fixed size");
  };

  if (IsOpaque(node.node())) {
    const auto& opaque = node.attrs<OpaqueAttrs>();
    refuse(rule_id::kOperator, opaque.reason, opaque.remedy);
    return verdict;
  }
  // What a vendor says of a whole ONNX operator holds for each of its nodes.
  auto entry = device == Device::kNpu && !node.node().adapts_layout ? operators.find("onnx::" + node.node().onnx_type)
                                                                    : operators.end();
  if (entry == operators.end()) entry = operators.find(node.type());
  if (node.type().starts_with("onnx::") && entry == operators.end()) {  // It is lowered anew for each run.
    refuse_dynamic_shapes();
    return verdict;
  }
  if (entry == operators.end()) {
    refuse(
        rule_id::kOperator, "no such operator",
        fmt::format("express it with operators from `allot ops {}`{}",
                    device == Device::kNpu ? "--npu CHIP" : "--delegates " + delegate, OrLeaveIt(*this, node.type())));
    return verdict;
  }

  const OperatorSupport& support = entry->second;
  const bool has_fp16 = support.precisions.contains(Precision::kFloat16);
  // An NPU holds float32 as fp16, unless it is only the float end of a QUANTIZE or a DEQUANTIZE.
  const bool rounds = device == Device::kNpu && has_fp16 && support.precisions.contains(own) &&
                      !kQuantized.contains(own) && HasFloat32(node);
  if (support.precisions.contains(own) && !rounds) {
    verdict.precision = own;
  } else if (support.through_float.contains(own)) {
    verdict.precision = Precision::kFloat32;
  } else if (rounds || (own == Precision::kFloat32 && has_fp16)) {
    verdict.precision = Precision::kFloat16;
    if (!allow_fp16) {
      refuse(rule_id::kNeedsFp16, "float32 runs only as fp16, which is not allowed",
             support.precisions.contains(Precision::kInt8) ? "pass --allow-fp16, or quantize the model to int8"
                                                           : "pass --allow-fp16");
    }
  } else {
    refuse(rule_id::kPrecision, "precision must be " + ListOf(support.precisions),
           PrecisionRemedy(own, support.precisions, OrLeaveIt(*this, node.type())), fmt::format("is {}", Name(own)));
  }

  if (node.node().dynamic) {  // Rules are about shapes, which are not known yet.
    if (!takes_dynamic_shapes) refuse_dynamic_shapes();
    return verdict;
  }
  // A vendor's own runtime changes layouts on the way in and out of its NPU, whatever their size.
  if (device == Device::kNpu && node.node().adapts_layout) return verdict;
  for (const auto* rules : {&common_rules, &support.rules}) {
    for (const Rule& rule : *rules) {
      if (const Violation found = rule.check(node)) {
        refuse(rule.id, rule.requirement, rule.remedy, *found);
      }
    }
  }
  return verdict;
}

DelegateSupportInfo SupportTable::Describe() const {
  DelegateSupportInfo info{delegate, device, DescribeRules(common_rules)};
  for (const auto& [type, support] : operators) {
    info.operators.push_back(
        {type, support.precisions.members(), support.through_float.members(), DescribeRules(support.rules)});
  }
  return info;
}

}  // namespace allot
