#include "edit/fix/catalogue.h"

namespace allot::edit {
namespace {

// What LiteRT requires of the output, where it has a rule.
Kind ResultKind(std::string_view type, const Kind& wanted) {
  if (type == "LOGISTIC") return {DataType::kInt8, {{1.0F / 256}, {-128}}};
  if (type == "TANH") return {DataType::kInt8, {{1.0F / 128}, {0}}};
  return wanted;
}

bool Apply(const Site& site, Editor& editor) {
  const Graph& graph = site.graph();
  const Node* reader = site.SoleReaderOf(site.out());
  if (site.node.output().type != DataType::kFloat32 || !reader || !Is({graph, *reader}, "QUANTIZE")) return false;
  const Kind wanted = editor.kind(reader->outputs[0]);
  if (wanted.type != DataType::kInt8) return false;

  std::vector<int> inputs = site.node.node().inputs;
  for (int& input : inputs) {
    const Node* writer = site.WriterOf(input);
    if (const std::vector<float> reals = RealsOf(graph.tensors[input]); !reals.empty()) {
      input = editor.Operand(wanted.type, graph.tensors[input].shape, reals);
    } else if (writer && Is({graph, *writer}, "DEQUANTIZE") && graph.tensors[writer->inputs[0]].type == wanted.type) {
      input = writer->inputs[0];
    } else {
      return false;
    }
  }
  std::string type(site.node.type());
  std::any attributes = site.node.node().attributes;
  if (type == "SQUARE" || type == "NEG") {
    inputs.push_back(type == "NEG" ? editor.Operand(wanted.type, {1}, {-1}) : inputs[0]);
    type = "MUL";
    attributes = ops::ArithmeticAttrs();
  }
  const int result = editor.OpTo(ResultKind(type, wanted), type, inputs, attributes);
  editor.Replace(reader->outputs[0], editor.Convert(result, wanted));
  return true;
}

}  // namespace

Rewrite IntegerKernel() {
  return {"integer_kernel",
          "closes a float break with the operator's int8 form",
          {"ABS", "ADD", "ELU", "EXP", "GELU", "HARD_SWISH", "LEAKY_RELU", "LOG", "LOGISTIC", "MUL", "NEG", "RELU",
           "RELU6", "RSQRT", "SQUARE", "SQUARED_DIFFERENCE", "SUB", "TANH"},
          {"precision.unsupported", "precision.fp16", "op.unsupported"},
          Apply};
}

}  // namespace allot::edit
