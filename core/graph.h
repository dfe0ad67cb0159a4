// The one graph that every format loads into: NHWC, with LiteRT's semantics.
#pragma once

#include <any>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "allot/plan.h"
#include "core/tensor.h"

namespace allot {

struct OpDef;
struct Operator;
class Registry;

// Stands for an optional input that is left out.
inline constexpr int kNoTensor = -1;

struct Node {
  const Operator* op = nullptr;
  std::string name;
  std::vector<int> inputs;  // Indices into Graph::tensors.
  std::vector<int> outputs;
  std::any attributes;         // The struct that the operator's definition names.
  std::vector<int> subgraphs;  // Indices into Module::graphs, for control flow.
  std::vector<int> sources;    // Indices into Graph::source_operators; none for a node that a pass inserted.
  // Some shape here depends on data, so it is inferred and validated at each run instead of once.
  bool dynamic = false;
  bool calls_stateful = false;  // One of its subgraphs has a stateful node.
  // Only in a graph from an ONNX file: the type of the operator that it is a part of, such as "Conv".
  std::string onnx_type = {};
  bool adapts_layout = false;  // It is none of the file's, but turns a tensor between the file's axis order and NHWC.
};

// An operator as the user's file has it, for messages.
struct SourceOperator {
  std::string type;
  std::string name;
};

struct Graph {
  std::vector<Tensor> tensors;
  std::vector<Node> nodes;  // Each after those whose outputs it reads.
  std::vector<int> inputs;
  std::vector<int> outputs;
  std::vector<SourceOperator> source_operators;
  int index = 0;  // In Module::graphs.
};

struct StoredSignature {
  struct Binding {
    std::string name;
    int tensor;
  };
  std::string key;
  int graph = 0;
  std::vector<Binding> inputs;  // The graph's inputs, in another order.
  std::vector<Binding> outputs;
};

// A whole model.
struct Module {
  std::shared_ptr<const Registry> registry;  // Keeps alive what Node::op points to.
  std::vector<Graph> graphs;                 // The main graph first.
  std::map<std::string, Bytes, std::less<>> metadata;
  std::vector<StoredSignature> signatures;
  std::string operator_set = "builtins";  // As in Plan.
};

// A node together with its tensors: what definitions, rules and kernels look at.
class NodeView {
 public:
  NodeView(const Graph& graph, const Node& node) : graph_(graph), node_(node) {}

  const Graph& graph() const { return graph_; }
  const Node& node() const { return node_; }
  const OpDef& def() const;
  // Such as "CONV_2D".
  std::string_view type() const;
  // The type that the user's file calls it by.
  std::string_view spoken_type() const { return node_.onnx_type.empty() ? type() : node_.onnx_type; }
  // Such as "CONV_2D(backbone/conv1)".
  std::string label() const;
  // Such as "node CONV_2D(backbone/conv1) (#3)", to put before an error.
  std::string Locate() const;
  Precision precision() const;

  int input_count() const { return static_cast<int>(node_.inputs.size()); }
  int output_count() const { return static_cast<int>(node_.outputs.size()); }
  bool has_input(int index) const { return index < input_count() && node_.inputs[index] != kNoTensor; }
  const Tensor& input(int index = 0) const { return graph_.tensors[node_.inputs[index]]; }
  const Tensor& output(int index = 0) const { return graph_.tensors[node_.outputs[index]]; }

  template <typename Attributes>
  const Attributes& attrs() const {
    return *std::any_cast<Attributes>(&node_.attributes);
  }

 private:
  const Graph& graph_;
  const Node& node_;
};

// Calls `visit` with the index of each tensor that the node reads.
template <typename Visit>
void ForEachInput(const Node& node, Visit&& visit) {
  for (const int tensor : node.inputs) {
    if (tensor != kNoTensor) visit(tensor);
  }
}

// Whether running the node changes or depends on anything but its inputs' present values. Such nodes keep their
// order, and are never folded or removed.
bool IsStateful(const NodeView& node);
bool IsStateful(const Graph& graph);

// Adds a constant list of int32, and returns its index.
Result<int> AddIntegerList(Graph& graph, const Shape& values);

// The given nodes as a graph of their own, whose inputs and outputs are the given tensors of `graph`.
Graph ExtractGraph(const Graph& graph, std::span<const int> nodes, std::span<const int> inputs,
                   std::span<const int> outputs);

}  // namespace allot
