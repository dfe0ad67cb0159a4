// What a rewrite is. Each has a file in rewrites/, and a line in catalogue.cc.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "edit/editor.h"
#include "edit/graphs.h"

namespace allot::edit {

// A node of static shapes, in the graph as it was. The editor works on a copy, with the same tensor indices.
struct Site {
  NodeView node;
  int attempt;                           // Which of the rewrite's variants to make.
  const std::set<std::string>& refused;  // The names of all nodes that the target refuses.

  const Graph& graph() const { return node.graph(); }
  int in(int position = 0) const { return node.node().inputs[position]; }
  int out() const { return node.node().outputs[0]; }
  Kind out_kind() const { return KindOf(node.output()); }

  const Node* WriterOf(int tensor) const;
  // Null unless one node reads it, and it is no output of the graph.
  const Node* SoleReaderOf(int tensor) const;
};

struct Rewrite {
  enum class Stage {
    kLayers,
    kTail,      // After the others, since it depends on what they leave.
    kAccuracy,  // It cures no refusal, and is kept only if it comes closer to a reference.
  };

  std::string name;
  std::string summary;
  std::vector<std::string> operators;   // None means any.
  std::vector<std::string> rules;       // The ids of those that it cures.
  bool (*apply)(const Site&, Editor&);  // Returns whether it fits the site.
  // A rewrite does not know the chip's limits. It offers variants, the cheapest first, and the chip's rules choose.
  int attempts = 1;
  Stage stage = Stage::kLayers;
};

const std::vector<Rewrite>& Catalogue();

// Whether its shapes and steering inputs are known, and its operands have been checked.
bool IsStatic(const NodeView& node);
// A constant's values. Empty if it cannot be read.
std::vector<float> RealsOf(const Tensor& constant);
// The divisors of `number` from 2 up, without itself.
std::vector<int64_t> Divisors(int64_t number);

}  // namespace allot::edit
