#include "formats/tflite/node_def.h"

#include <flatbuffers/flexbuffers.h>

#include <algorithm>
#include <protozero/pbf_reader.hpp>

#include "core/error.h"

namespace allot::tflite {
namespace {

using protozero::pbf_reader;
using protozero::pbf_wire_type;
using protozero::tag_and_type;

constexpr uint32_t Message(uint32_t field) { return tag_and_type(field, pbf_wire_type::length_delimited); }
constexpr uint32_t Varint(uint32_t field) { return tag_and_type(field, pbf_wire_type::varint); }

// Saturated, so that shape arithmetic cannot overflow.
int64_t Narrow(int64_t value) { return std::clamp<int64_t>(value, INT32_MIN, INT32_MAX); }

// AttrValue.ListValue keeps its integers in field 3, packed or not.
std::vector<int64_t> ReadIntegers(pbf_reader list) {
  std::vector<int64_t> integers;
  while (list.next()) {
    if (list.tag_and_type() == Message(3)) {
      for (const int64_t value : list.get_packed_int64()) integers.push_back(Narrow(value));
    } else if (list.tag_and_type() == Varint(3)) {
      integers.push_back(Narrow(list.get_int64()));
    } else {
      list.skip();
    }
  }
  return integers;
}

NodeDef::Value ReadAttrValue(pbf_reader message) {
  NodeDef::Value value;
  while (message.next()) {
    switch (message.tag_and_type()) {
      case Message(1):
        value.integers = ReadIntegers(message.get_message());
        break;
      case Message(2):
        value.text = message.get_string();
        break;
      case Varint(3):  // An integer, a boolean, a type.
      case Varint(5):
      case Varint(6):
        value.integer = Narrow(message.get_int64());
        break;
      case tag_and_type(4, pbf_wire_type::fixed32):
        value.real = message.get_float();
        break;
      default:
        message.skip();
    }
  }
  return value;
}

}  // namespace

Result<NodeDef> NodeDef::Parse(std::span<const std::byte> options) {
  // Copied, because FlexBuffers reads them as aligned.
  const auto* start = reinterpret_cast<const uint8_t*>(options.data());
  const std::vector<uint8_t> bytes(start, start + options.size());
  ALLOT_VALIDATE(!bytes.empty() && flexbuffers::VerifyBuffer(bytes.data(), bytes.size()) &&
                     flexbuffers::GetRoot(bytes).AsVector()[1].IsString(),
                 "its options are not those of a select-TF operator");
  const std::string serialized = flexbuffers::GetRoot(bytes).AsVector()[1].AsString().str();

  constexpr uint32_t kAttributeMap = 5;
  NodeDef def;
  try {
    for (pbf_reader node(serialized); node.next(kAttributeMap, pbf_wire_type::length_delimited);) {
      std::string name;
      Value value;
      for (pbf_reader entry = node.get_message(); entry.next();) {
        if (entry.tag_and_type() == Message(1)) {
          name = entry.get_string();
        } else if (entry.tag_and_type() == Message(2)) {
          value = ReadAttrValue(entry.get_message());
        } else {
          entry.skip();
        }
      }
      def.attributes_[name] = std::move(value);
    }
  } catch (const protozero::exception& error) {
    return MakeError(ErrorCode::kInvalidModel, "its attributes are damaged: {}", error.what());
  }
  return def;
}

const NodeDef::Value* NodeDef::Find(std::string_view name) const {
  const auto entry = attributes_.find(name);
  return entry == attributes_.end() ? nullptr : &entry->second;
}

int64_t NodeDef::Integer(std::string_view name, int64_t absent) const {
  return Find(name) ? Find(name)->integer : absent;
}

float NodeDef::Real(std::string_view name, float absent) const { return Find(name) ? Find(name)->real : absent; }

std::string NodeDef::Text(std::string_view name, std::string_view absent) const {
  return Find(name) ? Find(name)->text : std::string(absent);
}

std::vector<int64_t> NodeDef::Integers(std::string_view name, const std::vector<int64_t>& absent) const {
  return Find(name) ? Find(name)->integers : absent;
}

}  // namespace allot::tflite
