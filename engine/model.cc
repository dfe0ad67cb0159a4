#include "allot/model.h"

#include "allot/allot.h"
#include "core/error.h"
#include "core/guard.h"
#include "core/log.h"
#include "core/passes/open_variables.h"
#include "core/text.h"
#include "engine/custom_operators.h"
#include "engine/packed_weights.h"
#include "formats/file.h"
#include "formats/tflite/reader.h"
#include "kernels/portable/kernels.h"

namespace allot {
namespace {

Result<Model> ReadModel(const Bytes& file, std::string_view origin, const Log& log,
                        std::span<const CustomOperator> custom_operators) {
  const std::shared_ptr<Registry> registry = kernels::FullRegistry();
  ALLOT_TRY(AddCustomOperators(custom_operators, *registry));
  Result<Module> module = tflite::Read(file, registry);
  if (!module.ok()) return Within(fmt::format("cannot load {}", origin), module.error());
  LogInfo(log, "TFLite model loaded, {}", Counted(module->graphs[0].nodes.size(), "node"));
  return Model(*std::move(module));
}

}  // namespace

std::string_view Version() { return ALLOT_VERSION; }

struct Model::Contents {
  Module module;
  std::vector<TensorInfo> inputs;
  std::vector<TensorInfo> outputs;
  std::vector<Signature> signatures;
  std::unique_ptr<PackedWeights> packed_weights = std::make_unique<PackedWeights>();
};

Model::Model(Module module) {
  MarkOpenVariables(module);
  for (int index = 0; index < std::ssize(module.graphs); ++index) module.graphs[index].index = index;
  Contents contents{std::move(module)};
  const Graph& main = contents.module.graphs[0];
  for (const int input : main.inputs) contents.inputs.push_back(main.tensors[input]);
  for (const int output : main.outputs) contents.outputs.push_back(main.tensors[output]);
  for (const StoredSignature& stored : contents.module.signatures) {
    const auto describe = [&](const std::vector<StoredSignature::Binding>& bindings) {
      std::vector<TensorInfo> tensors;
      tensors.reserve(bindings.size());
      for (const auto& [name, tensor] : bindings)
        tensors.emplace_back(contents.module.graphs[stored.graph].tensors[tensor]).name = name;
      return tensors;
    };
    contents.signatures.push_back({stored.key, describe(stored.inputs), describe(stored.outputs)});
  }
  contents_ = std::make_shared<const Contents>(std::move(contents));
}

Result<Model> Model::Load(const std::string& path, const Log& log, std::span<const CustomOperator> custom_operators) {
  return Guarded([&]() -> Result<Model> {
    LogInfo(log, "Loading {}", path);
    ALLOT_ASSIGN(const Bytes file, MapFile(path));
    return ReadModel(file, fmt::format("'{}'", path), log, custom_operators);
  });
}

Result<Model> Model::FromDescriptor(int descriptor, size_t offset, size_t size, const Log& log,
                                    std::span<const CustomOperator> custom_operators) {
  return Guarded([&]() -> Result<Model> {
    ALLOT_ASSIGN(Bytes file, MapPart(descriptor, offset, size));
    if (offset % alignof(int32_t) != 0) {  // The file's own offsets count on that much.
      ALLOT_ASSIGN(file, Bytes::CopyOf(file.span()));
    }
    return ReadModel(file, "the model", log, custom_operators);
  });
}

Result<Model> Model::FromBytes(std::span<const std::byte> bytes, const Log& log,
                               std::span<const CustomOperator> custom_operators) {
  return Guarded([&]() -> Result<Model> {
    ALLOT_ASSIGN(const Bytes copy, Bytes::CopyOf(bytes));
    return ReadModel(copy, "the model", log, custom_operators);
  });
}

std::span<const TensorInfo> Model::inputs() const { return contents_->inputs; }

std::span<const TensorInfo> Model::outputs() const { return contents_->outputs; }

std::span<const Signature> Model::signatures() const { return contents_->signatures; }

Result<Signature> Model::FindSignature(std::string_view key) const {
  return Guarded([&]() -> Result<Signature> {
    if (key.empty()) return Signature{"", contents_->inputs, contents_->outputs};
    std::vector<std::string> keys;
    for (const Signature& signature : signatures()) {
      if (signature.key == key) return signature;
      keys.push_back(signature.key);
    }
    return MakeError(ErrorCode::kInvalidInput, "the model has no signature '{}'; it has {}", key,
                     keys.empty() ? "none" : Enumerate(keys, "and"));
  });
}

std::vector<TensorInfo> Model::tensors() const {
  const std::vector<Tensor>& all = module().graphs[0].tensors;
  return {all.begin(), all.end()};
}

std::span<const int> Model::input_indices() const { return module().graphs[0].inputs; }

std::span<const int> Model::output_indices() const { return module().graphs[0].outputs; }

Result<std::vector<std::byte>> Model::ReadConstant(int index) const {
  return Guarded([&]() -> Result<std::vector<std::byte>> {
    const std::vector<Tensor>& all = module().graphs[0].tensors;
    ALLOT_REQUIRE(index >= 0 && index < std::ssize(all), kInvalidArgument, "the index is {}, but the model has {}",
                  index, Counted(all.size(), "tensor"));
    ALLOT_REQUIRE(all[index].constant, kInvalidArgument, "tensor {}, '{}', is not a constant", index, all[index].name);
    ALLOT_ASSIGN(const Bytes values, all[index].Values());
    return std::vector(values.span().begin(), values.span().end());
  });
}

std::span<const std::byte> Model::metadata(std::string_view name) const {
  const auto entry = module().metadata.find(name);
  return entry == module().metadata.end() ? std::span<const std::byte>() : entry->second.span();
}

const Module& Model::module() const { return contents_->module; }

PackedWeights& Model::packed_weights() const { return *contents_->packed_weights; }

}  // namespace allot
