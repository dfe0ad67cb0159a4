// From an operator's stored options to the attributes that its definition names.
#pragma once

#include <any>
#include <string_view>

#include "core/graph.h"
#include "core/ops/activation.h"
#include "core/ops/window.h"
#include "formats/tflite/operators.h"

namespace allot::tflite {

// Reads one operator's options. The first problem is kept, so that a row below can be one expression.
class OptionsReader {
 public:
  OptionsReader(const OperatorSite& site, Node& node) : site_(site), node_(node) {}

  const OperatorSite& site() const { return site_; }
  // Its inputs and outputs are set.
  Node& node() { return node_; }

  const Status& status() const { return status_; }

  // Absent options read as a table of defaults.
  template <typename Table>
  const Table& As() {
    alignas(4) static constexpr uint8_t kEmptyTable[] = {4, 0, 4, 0, 4, 0, 0, 0};
    const Operator& stored = site_.stored;
    if constexpr (OptionsTraits<Table>::enum_value != Options::NONE) {
      if (const Table* table = stored.options_as<Table>()) return *table;
    } else {
      if (const Table* table = stored.more_options_as<Table>()) return *table;
    }
    Require((stored.options_type() == Options::NONE || !stored.options()) &&
                (stored.more_options_type() == MoreOptions::NONE || !stored.more_options()),
            ErrorCode::kInvalidModel, "it carries the options of another operator");
    return *reinterpret_cast<const Table*>(kEmptyTable + 4);
  }

  ops::Padding operator()(Padding padding) {
    Require(padding == Padding::SAME || padding == Padding::VALID, ErrorCode::kInvalidModel,
            "its padding is neither SAME nor VALID");
    return padding == Padding::SAME ? ops::Padding::kSame : ops::Padding::kValid;
  }

  ops::Activation operator()(Activation activation) {
    Require(activation >= Activation::MIN && activation <= Activation::MAX, ErrorCode::kInvalidModel,
            "its fused activation is unknown");
    return static_cast<ops::Activation>(activation);
  }

  void Require(bool condition, ErrorCode code, const char* message) {
    if (!condition && status_.ok()) status_ = Error{code, message};
  }

 private:
  const OperatorSite& site_;
  Node& node_;
  Status status_;
};

// One function for each group of builtins. It returns nothing for an operator of another group, or without attributes.
std::any LookupAttributes(Builtin code, OptionsReader& read);
std::any RandomAttributes(Builtin code, OptionsReader& read);
std::any RecurrentAttributes(Builtin code, OptionsReader& read);
std::any SessionAttributes(Builtin code, OptionsReader& read);
std::any StablehloAttributes(Builtin code, OptionsReader& read);
std::any TensorAttributes(Builtin code, OptionsReader& read);

// Leaves the node as it is if the operator has no attributes.
Status ReadCustomAttributes(std::string_view name, std::span<const uint8_t> options, Node& node);

}  // namespace allot::tflite
