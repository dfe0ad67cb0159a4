// What the edits of a whole graph share.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "allot/model.h"
#include "core/graph.h"

namespace allot::edit {

inline constexpr int kNoNode = -1;

// For each tensor, the node that writes it.
std::vector<int> Writers(const Graph& graph);
// Whether it is that operator, and not an opaque one of the same name, whose operands nobody has checked.
bool Is(const NodeView& node, std::string_view type);

// The tensor of the main graph that a user means. The error gives the nearest names.
Result<int> FindTensor(const Graph& graph, const std::string& name);
Result<std::vector<int>> FindTensors(const Graph& graph, std::span<const std::string> names);
// "'a', 'b' and 'c'".
std::string ListNames(const Graph& graph, std::span<const int> tensors);

// The module with the inferred shapes in its main graph, since those of a file may be stale or absent.
Module WithInferredShapes(const Model& model);

// The nodes on which `tensors` depend, up to the graph's inputs. A node that reads a variable or a table depends on
// those that write it.
std::vector<bool> NodesBehind(const Graph& graph, std::span<const int> tensors);
// Keeps only the nodes behind the outputs, and the inputs that are then read.
void Prune(Graph& graph);

// The model that a file of `module` holds, less the subgraphs that nothing calls. Signatures of the main graph follow
// its inputs and outputs.
Result<Model> Seal(Module module);

}  // namespace allot::edit
