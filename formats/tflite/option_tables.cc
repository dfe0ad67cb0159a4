#include "formats/tflite/option_tables.h"

#include <flatbuffers/flexbuffers.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>

#include "core/error.h"
#include "core/text.h"
#include "formats/tflite/flex_map.h"

namespace allot::tflite {
namespace {

using flatbuffers::FlatBufferBuilder;
using flatbuffers::TypeTable;

// Most tables are named after their operator, as LeakyReluOptions is. These are the others.
std::string TableName(Builtin code) {
  using enum Builtin;
  // clang-format off
  switch (code) {
    case AVERAGE_POOL_2D: case MAX_POOL_2D: case L2_POOL_2D: return "Pool2D";
    case MEAN: case SUM: case REDUCE_PROD: case REDUCE_MAX: case REDUCE_MIN: case REDUCE_ALL: case REDUCE_ANY:
      return "Reducer";
    case RANDOM_UNIFORM: case RANDOM_STANDARD_NORMAL: case MULTINOMIAL: return "Random";
    case CONV_3D_TRANSPOSE: return "Conv3D";
    case L2_NORMALIZATION: return "L2Norm";
    case UNIDIRECTIONAL_SEQUENCE_RNN: return "SequenceRNN";
    default: break;
  }
  // clang-format on
  std::string name = EnumNameBuiltin(code);
  std::erase(name, '_');
  return name;
}

// The position of a table's field, or of an enumeration's or a union's member.
std::optional<size_t> Find(const TypeTable& type, std::string_view name) {
  for (size_t i = 0; i < type.num_elems; ++i) {
    if (ToLower(type.names[i]) == ToLower(name)) return i;
  }
  return {};
}

std::string ListNames(const TypeTable& type) {
  return Enumerate(std::vector<std::string>(type.names, type.names + type.num_elems), "and");
}

const TypeTable* TypeOf(const TypeTable& parent, size_t position) {
  const int reference = parent.type_codes[position].sequence_ref;
  return reference < 0 ? nullptr : parent.type_refs[reference]();
}

template <typename T>
Result<T> NumberOf(const OptionValue& value) {
  return std::visit(
      []<typename Given>(const Given& given) -> Result<T> {
        if constexpr (!std::is_arithmetic_v<Given>) {
          return MakeError(ErrorCode::kInvalidInput, "it must be a number");
        } else if constexpr (std::is_floating_point_v<T>) {
          return static_cast<T>(given);
        } else {
          const auto real = static_cast<double>(given);
          const bool whole = std::is_integral_v<Given> || (real == std::floor(real) && std::fabs(real) < 0x1p62);
          ALLOT_REQUIRE(whole && std::in_range<T>(static_cast<int64_t>(given)), kInvalidInput,
                        "it must be a whole number from {} to {}", std::numeric_limits<T>::min(),
                        std::numeric_limits<T>::max());
          return static_cast<T>(given);
        }
      },
      value);
}

// Adds a field to the table that is being built. Lists and texts must be written before that is begun.
using Field = std::function<void()>;

template <typename T>
Result<Field> NumberField(FlatBufferBuilder& file, flatbuffers::voffset_t slot, bool is_list,
                          const OptionValue& value) {
  if (!is_list) {
    ALLOT_ASSIGN(const T number, NumberOf<T>(value));
    return Field([&file, slot, number] { file.AddElement(slot, number); });
  }
  std::vector<T> numbers;
  ALLOT_TRY(std::visit(
      [&]<typename Given>(const Given& given) -> Status {
        if constexpr (std::is_arithmetic_v<Given> || std::is_same_v<Given, std::string>) {
          return MakeError(ErrorCode::kInvalidInput, "it must be a list");
        } else {
          for (const auto element : given) {
            ALLOT_ASSIGN(numbers.emplace_back(), NumberOf<T>(element));
          }
          return {};
        }
      },
      value));
  return Field([&file, slot, list = file.CreateVector(numbers)] { file.AddOffset(slot, list); });
}

Result<Field> PrepareField(FlatBufferBuilder& file, const TypeTable& table, size_t position, OptionValue value) {
  const auto slot = flatbuffers::FieldIndexToOffset(static_cast<flatbuffers::voffset_t>(position));
  const auto* text = std::get_if<std::string>(&value);
  if (const TypeTable* enumeration = TypeOf(table, position); enumeration && text) {
    const std::optional<size_t> member = Find(*enumeration, *text);
    ALLOT_REQUIRE(member, kInvalidInput, "it is '{}', and not one of {}", *text, ListNames(*enumeration));
    value = static_cast<int64_t>(*member);
  }
  const bool is_list = table.type_codes[position].is_repeating != 0;
  switch (table.type_codes[position].base_type) {
    case flatbuffers::ET_STRING:
      ALLOT_REQUIRE(text, kInvalidInput, "it must be text");
      return Field([&file, slot, stored = file.CreateString(*text)] { file.AddOffset(slot, stored); });
    case flatbuffers::ET_BOOL:
    case flatbuffers::ET_CHAR:
      return NumberField<int8_t>(file, slot, is_list, value);
    case flatbuffers::ET_LONG:
      return NumberField<int64_t>(file, slot, is_list, value);
    case flatbuffers::ET_FLOAT:
      return NumberField<float>(file, slot, is_list, value);
    default:
      return NumberField<int32_t>(file, slot, is_list, value);
  }
}

Result<flatbuffers::Offset<void>> WriteTable(FlatBufferBuilder& file, const TypeTable& table,
                                             const OperatorOptions& options) {
  std::vector<Field> fields;
  for (const auto& [name, value] : options) {
    const std::optional<size_t> position = Find(table, name);
    ALLOT_REQUIRE(position, kInvalidInput, "it has no option '{}', only {}", name, ListNames(table));
    Result<Field> field = PrepareField(file, table, *position, value);
    if (!field.ok()) return Within(fmt::format("option '{}'", name), field.error());
    fields.push_back(*std::move(field));
  }
  const flatbuffers::uoffset_t start = file.StartTable();
  for (const Field& add : fields) add();
  return flatbuffers::Offset<void>(file.EndTable(start));
}

}  // namespace

Result<OptionTable> WriteOptionTable(FlatBufferBuilder& file, Builtin code, const OperatorOptions& options) {
  const std::string name = TableName(code) + "Options";
  OptionTable table;
  if (const auto member = Find(*OptionsTypeTable(), name)) {
    table.type = EnumValuesOptions()[*member];
    ALLOT_ASSIGN(table.offset, WriteTable(file, *TypeOf(*OptionsTypeTable(), *member), options));
  } else if (const auto later_member = Find(*MoreOptionsTypeTable(), name)) {
    table.more_type = EnumValuesMoreOptions()[*later_member];
    ALLOT_ASSIGN(table.offset, WriteTable(file, *TypeOf(*MoreOptionsTypeTable(), *later_member), options));
  } else {
    ALLOT_REQUIRE(options.empty(), kInvalidInput, "it has no option '{}', nor any other", options.begin()->first);
  }
  return table;
}

std::vector<uint8_t> EncodeFlexMap(const OperatorOptions& options) {
  flexbuffers::Builder map;
  const size_t start = map.StartMap();
  for (const auto& [name, value] : options) {
    map.Key(name);
    std::visit([&](const auto& given) { map.Add(given); }, value);
  }
  map.EndMap(start);
  map.Finish();
  return map.GetBuffer();
}

}  // namespace allot::tflite
