#include "formats/onnx/lowering.h"

#include <algorithm>

namespace allot::onnx {

Value Call::in(size_t position) const {
  Require(static_cast<bool>(optional(position)), "input {} is left out, but it is required", position);
  return inputs[position];
}

const Attribute* Call::Find(std::string_view name) const {
  const auto entry = node.attributes.find(name);
  return entry == node.attributes.end() ? nullptr : &entry->second;
}

int64_t Call::Int(std::string_view name, int64_t absent) const {
  const Shape values = Ints(name, Shape{absent});
  return values.empty() ? 0 : values[0];
}

float Call::Real(std::string_view name, float absent) const {
  return !Find(name) ? absent : Find(name)->reals.empty() ? 0 : Find(name)->reals[0];
}

std::string Call::Text(std::string_view name, std::string_view absent) const {
  return Find(name) && !Find(name)->texts.empty() ? Find(name)->texts[0] : std::string(absent);
}

Shape Call::Ints(std::string_view name, const Shape& absent) const {
  if (!Find(name)) return absent;
  Shape values = Find(name)->integers;
  for (int64_t& value : values) value = std::clamp<int64_t>(value, INT32_MIN, INT32_MAX);
  return values;
}

Shape Call::Ints(std::string_view name, size_t position, const Shape& absent) const {
  return optional(position) ? in(position).Integers() : Ints(name, absent);
}

size_t Call::Choice(std::string_view name, std::initializer_list<std::string_view> choices) const {
  const std::string text = Text(name, *choices.begin());
  const auto* chosen = std::ranges::find(choices, text);
  if (chosen == choices.end()) Refuse("its {} is '{}', which is not supported", name, text);
  return chosen - choices.begin();
}

const Lowerings& AllLowerings() {
  static const Lowerings all = [] {
    Lowerings table;
    for (const auto add : {AddElementwise, AddIndexing, AddLayers, AddNormalizations, AddPools, AddProducts,
                           AddRecurrent, AddReductions, AddSampling, AddShapes, AddQuantized}) {
      add(table);
    }
    return table;
  }();
  return all;
}

Values Lower(const Lowering& lowering, Call call) {
  if (call.Int("broadcast", 0) != 0) Refuse("it broadcasts as before opset 7");
  for (Value& input : call.inputs) {
    if (input && !lowering.keeps_codes) input = input.Relabelled({});
  }
  Values results = lowering.lower(call);
  results.resize(call.node.outputs.size());
  for (size_t i = 0; i < results.size(); ++i) {
    if (call.wants(i) && !results[i]) Refuse("its output {} is not supported", i);
  }
  return results;
}

}  // namespace allot::onnx
