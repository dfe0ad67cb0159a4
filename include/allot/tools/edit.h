// Writing, cutting and joining models. docs/editing.md describes them. A tensor is named as in its file, by the part
// of that name before the first ';', or by its index, as "#12".
#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "allot/model.h"
#include "allot/options.h"
#include "allot/status.h"
#include "allot/tools/array.h"

namespace allot {

// The contents of a .tflite file.
Result<std::vector<std::byte>> EncodeModel(const Model& model);

// The graph that Session::Create would place for these options, as a model of fixed shapes.
Result<Model> SimplifyModel(const Model& model, const Options& options = {});

// The part that computes `outputs` from `inputs`. An empty list means the model's own.
Result<Model> CutModel(const Model& model, std::span<const std::string> inputs, std::span<const std::string> outputs);

struct ModelHalves {
  Model front;  // Its outputs are the named tensors, and then any others that `back` or the model's user needs.
  Model back;
};
// Two models that JoinModels makes whole again.
Result<ModelHalves> SplitModel(const Model& model, std::span<const std::string> tensors);

// The names of the tensors at which a detector's network ends and its post-processing begins.
Result<std::vector<std::string>> FindHeads(const Model& model);

// A quantized constant is given as the float32 values that it stands for.
Result<Array> ReadConstant(const Model& model, const std::string& name);

enum class JoinMode {
  kAppend,  // The second model reads the first's outputs, by name.
  kConcat,  // The two run side by side, and share the inputs that have one name.
};
// `outputs`, unless empty, selects and orders the outputs. What reaches none of them is left out.
Result<Model> JoinModels(const Model& first, const Model& second, JoinMode mode = JoinMode::kAppend,
                         std::span<const std::string> outputs = {});

// A file that holds a model, for a report of its inputs and outputs.
struct WrittenModel {
  std::string path;
  Model model;
};
std::string WrittenModelsText(std::span<const WrittenModel> files);
std::string WrittenModelsJson(std::span<const WrittenModel> files);

}  // namespace allot
