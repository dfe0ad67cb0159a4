#include "formats/tflite/operators.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/operator.h"
#include "core/ops/opaque.h"
#include "formats/tflite/options_reader.h"
#include "formats/tflite/versions.h"

namespace allot::tflite {
namespace {

Builtin BuiltinOf(const OperatorCode& code) { return std::max(code.code(), static_cast<Builtin>(code.short_code())); }

OpaqueAttrs ExplainUnknown(Builtin builtin, const std::string& name, bool is_linked) {
  if (builtin > Builtin::MAX || builtin < Builtin::MIN) {
    return {name, "it is a builtin operator that is unknown to this version of Allot, so the file is newer or damaged",
            "update Allot, or convert the model with an older converter"};
  }
  if (!is_linked && std::ranges::count(OperatorNames(), name) != 0) {
    return {name, "it is not in the OperatorSet that this program loads the model with",
            "add it there; `allot ops --for MODEL` writes the whole set"};
  }
  if (builtin != Builtin::CUSTOM) {
    return {name, "it is a builtin operator that the format lists, but that neither LiteRT nor Allot has a kernel for",
            "express it with the operators that `allot ops` lists, and convert the model again"};
  }
  if (name.starts_with("Flex")) {
    return {name, fmt::format("it is a select-TF operator, which needs TensorFlow's own kernel for {}", name.substr(4)),
            "convert the model without SELECT_TF_OPS, after replacing this step with builtin operators or moving it "
            "out of the model; or register a kernel of this name with --custom-ops"};
  }
  if (name == "edgetpu-custom-op" || name == "ethos-u") {
    return {name,
            "it is a custom operator that holds a model already compiled for one NPU, which only that chip can run",
            "use the .tflite file that was given to the vendor's compiler"};
  }
  return {name, "it is a custom operator, whose kernel ships with the app or library that the model was made for",
          "register its kernel with --custom-ops, or convert the model again with builtin operators in its place"};
}

OpaqueAttrs ExplainTooNew(Builtin builtin, const std::string& name, int version) {
  return {name,
          fmt::format("the file needs version {} of this operator, and Allot knows it up to version {}", version,
                      NewestVersion(builtin)),
          "update Allot, or convert the model with an older converter"};
}

Status ReadBuiltinAttributes(Builtin code, const OperatorSite& site, Node& node) {
  OptionsReader read(site, node);
  for (const auto group : {SessionAttributes, TensorAttributes, RecurrentAttributes, LookupAttributes, RandomAttributes,
                           StablehloAttributes}) {
    if (!node.attributes.has_value()) node.attributes = group(code, read);
  }
  return read.status();
}

}  // namespace

std::string OperatorName(const OperatorCode& code) {
  const Builtin builtin = BuiltinOf(code);
  if (builtin == Builtin::CUSTOM) return ToText(code.custom_name());
  const std::string name = EnumNameBuiltin(builtin);
  return name.empty() ? fmt::format("BUILTIN_{}", static_cast<int>(builtin)) : name;
}

Status ResolveOperator(const OperatorCode& code, const OperatorSite& site, const Registry& registry, Node& node) {
  const Builtin builtin = BuiltinOf(code);
  const std::string name = OperatorName(code);
  node.op = registry.Find(name);
  const bool known = node.op && node.op->def.custom == (builtin == Builtin::CUSTOM);
  const auto make_opaque = [&](OpaqueAttrs attrs) {
    node.op = &OpaqueOperator();
    node.attributes = std::move(attrs);
    return Status();
  };
  if (builtin != Builtin::CUSTOM) {
    if (!known) return make_opaque(ExplainUnknown(builtin, name, node.op != nullptr));
    if (code.version() > NewestVersion(builtin)) return make_opaque(ExplainTooNew(builtin, name, code.version()));
    return ReadBuiltinAttributes(builtin, site, node);
  }

  if (!known) {
    OpaqueAttrs attrs = ExplainUnknown(builtin, name, node.op != nullptr);
    attrs.custom = true;
    attrs.options = site.custom_options;
    return make_opaque(std::move(attrs));
  }
  node.attributes = CustomAttrs{site.custom_options};
  return ReadCustomAttributes(name, site.custom_options.as<uint8_t>(), node);
}

}  // namespace allot::tflite
