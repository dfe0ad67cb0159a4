#include "edit/editor.h"

#include <algorithm>

#include "core/error.h"
#include "core/ops/joining.h"
#include "core/ops/reshape.h"
#include "core/passes/infer_shapes.h"
#include "core/quantization.h"
#include "core/text.h"

namespace allot::edit {

std::string ClaimName(const std::string& name, std::set<std::string>& taken) {
  std::string free = name;
  for (int suffix = 1; !taken.insert(free).second; ++suffix) free = fmt::format("{}_{}", name, suffix);
  return free;
}

Editor::Editor(Graph& graph, const Registry& registry)
    : graph_(graph), registry_(registry), first_new_node_(graph.nodes.size()) {
  for (const Tensor& tensor : graph.tensors) names_.insert(tensor.name);
}

void Editor::Rename(int tensor, const std::string& name) { graph_.tensors[tensor].name = ClaimName(name, names_); }

int Editor::NewTensor(std::string_view what, const Kind& kind, const Shape& shape) {
  const std::string name = ClaimName(fmt::format("{}/{}", scope_, what), names_);
  graph_.tensors.push_back({{name, kind.type, shape, kind.quantization}});
  return static_cast<int>(graph_.tensors.size()) - 1;
}

int Editor::Input(const TensorInfo& tensor) {
  Note(CheckShape(tensor.shape, tensor.type));
  names_.insert(tensor.name);
  graph_.tensors.push_back({tensor});
  return graph_.inputs.emplace_back(static_cast<int>(graph_.tensors.size()) - 1);
}

int Editor::Constant(const Kind& kind, const Shape& shape, std::span<const std::byte> bytes) {
  const int index = NewTensor("constant", kind, shape);
  Result<Bytes> copy = Bytes::CopyOf(bytes);
  Note(copy.status());
  if (copy.ok()) graph_.tensors[index].constant = {*std::move(copy)};
  return index;
}

int Editor::Floats(const std::vector<float>& values, const Shape& shape) {
  return Constant({}, shape, std::as_bytes(std::span(values)));
}

int Editor::Ints(const Shape& values, const Shape& shape) {
  const std::vector<int32_t> narrow(values.begin(), values.end());
  return Constant({DataType::kInt32}, shape, std::as_bytes(std::span(narrow)));
}

int Editor::Codes(const Kind& kind, const Shape& shape, const std::vector<int32_t>& codes) {
  std::vector<std::byte> bytes;
  for (const int32_t code : codes) {
    for (size_t i = 0; i < ElementSize(kind.type); ++i) bytes.push_back(static_cast<std::byte>(code >> (8 * i)));
  }
  return Constant(kind, shape, bytes);
}

int Editor::Operand(DataType type, const Shape& shape, const std::vector<float>& reals) {
  if (!IsCodeType(type)) return Floats(reals, shape);
  float peak = 0;
  for (const float real : reals) peak = std::max(peak, std::fabs(real));
  const int32_t zero_point = type == DataType::kUInt8 ? 128 : 0;
  const float scale = peak > 0 ? peak / static_cast<float>(CodeRange(type).max - zero_point) : 1;
  const TensorInfo tensor = {.type = type, .quantization = {{scale}, {zero_point}}};
  std::vector<int32_t> codes;
  for (const float real : reals) codes.push_back(Quantizer(tensor).Quantize(real));
  return Codes(KindOf(tensor), shape, codes);
}

std::vector<int> Editor::MultiOp(const std::string& type, const std::vector<int>& inputs,
                                 const std::vector<Kind>& outputs, std::any attributes) {
  Node node = {.op = registry_.Find(type), .inputs = inputs, .attributes = std::move(attributes)};
  for (const Kind& kind : outputs) node.outputs.push_back(NewTensor(ToLower(type), kind, {}));
  node.name = graph_.tensors[node.outputs[0]].name;
  if (!node.op) Note(MakeError(ErrorCode::kUnsupported, "there is no operator {}", type));
  if (status_.ok()) Note(InferShapes(graph_, node));
  if (status_.ok()) graph_.nodes.push_back(node);
  return node.outputs;
}

int Editor::Reshape(int tensor, const Shape& to) {
  return shape(tensor) == to ? tensor : Op("RESHAPE", {tensor, Ints(to)}, ops::ReshapeAttrs{to});
}

int Editor::Transpose(int tensor, const Shape& permutation) {
  return std::ranges::is_sorted(permutation) ? tensor : Op("TRANSPOSE", {tensor, Ints(permutation)});
}

int Editor::Slice(int tensor, int axis, int64_t begin, int64_t count) {
  Shape sizes = shape(tensor);
  if (!status_.ok() || count == sizes[axis]) return tensor;
  Shape begins(sizes.size());
  begins[axis] = begin;
  sizes[axis] = count;
  return Op("SLICE", {tensor, Ints(begins), Ints(sizes)});
}

int Editor::Concat(const std::vector<int>& parts, int axis) {
  return parts.size() == 1 ? parts[0] : Op("CONCATENATION", parts, ops::AxisAttrs{axis});
}

int Editor::Pad(int tensor, const Shape& margins) {
  if (margins == Shape(margins.size())) return tensor;
  return Op("PAD", {tensor, Ints(margins, {std::ssize(margins) / 2, 2})});
}

int Editor::Convert(int tensor, const Kind& to) {
  const Kind from = kind(tensor);
  if (from.type == to.type && from.quantization == to.quantization) return tensor;
  return OpTo(to, to.type == DataType::kFloat32 ? "DEQUANTIZE" : "QUANTIZE", {tensor});
}

void Editor::Replace(int tensor, int replacement) {
  const auto writer_of = [&](int written) {
    return std::ranges::find_if(graph_.nodes,
                                [&](const Node& node) { return std::ranges::count(node.outputs, written); });
  };
  const auto first_new = [&] { return graph_.nodes.begin() + static_cast<ptrdiff_t>(first_new_node_); };
  if (const auto writer = writer_of(replacement); writer < first_new() || writer == graph_.nodes.end())
    replacement = Op("RESHAPE", {replacement, Ints(shape(replacement))}, ops::ReshapeAttrs{shape(replacement)});
  if (shape(tensor) != shape(replacement)) Note(MakeError(ErrorCode::kInternal, "a replacement has another shape"));
  if (!status_.ok()) return;

  const auto exchange = [&](std::vector<int>& tensors) {
    for (int& index : tensors) index = index == tensor ? replacement : index == replacement ? tensor : index;
  };
  Node& old_writer = *writer_of(tensor);
  std::swap(old_writer.name, writer_of(replacement)->name);
  exchange(old_writer.outputs);
  for (auto node = first_new(); node != graph_.nodes.end(); ++node) {
    exchange(node->inputs);
    exchange(node->outputs);
  }
  std::swap(graph_.tensors[tensor].type, graph_.tensors[replacement].type);
  std::swap(graph_.tensors[tensor].quantization, graph_.tensors[replacement].quantization);
}

}  // namespace allot::edit
