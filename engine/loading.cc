#include "engine/loading.h"

#include "core/error.h"
#include "core/guard.h"
#include "core/log.h"
#include "core/text.h"
#include "engine/custom_operators.h"
#include "formats/tflite/reader.h"

namespace allot {

Result<Model> ReadModel(const Bytes& file, std::string_view origin, const OperatorSet& operators, const Log& log,
                        std::span<const CustomOperator> custom_operators) {
  const auto registry = std::make_shared<Registry>(operators);
  ALLOT_TRY(AddCustomOperators(custom_operators, *registry));
  Result<Module> module = tflite::Read(file, registry);
  if (!module.ok()) return Within(fmt::format("cannot load {}", origin), module.error());
  LogInfo(log, "TFLite model loaded, {}", Counted(module->graphs[0].nodes.size(), "node"));
  return Model(*std::move(module));
}

Result<Model> Model::FromBytes(std::span<const std::byte> bytes, const Log& log,
                               std::span<const CustomOperator> custom_operators) {
  return FromBytes(bytes, OperatorSet::All(), log, custom_operators);
}

Result<Model> Model::FromBytes(std::span<const std::byte> bytes, const OperatorSet& operators, const Log& log,
                               std::span<const CustomOperator> custom_operators) {
  return Guarded([&]() -> Result<Model> {
    ALLOT_ASSIGN(const Bytes copy, Bytes::CopyOf(bytes));
    return ReadModel(copy, "the model", operators, log, custom_operators);
  });
}

Result<Model> Model::FromMemory(std::span<const std::byte> bytes, const OperatorSet& operators, const Log& log,
                                std::span<const CustomOperator> custom_operators) {
  return Guarded([&]() -> Result<Model> {
    ALLOT_REQUIRE(reinterpret_cast<uintptr_t>(bytes.data()) % 16 == 0, kInvalidArgument,
                  "a model that is used in place must be aligned to 16 bytes");
    return ReadModel(Bytes(nullptr, bytes), "the model", operators, log, custom_operators);
  });
}

}  // namespace allot
