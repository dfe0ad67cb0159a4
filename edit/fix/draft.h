// A model while rewrites are tried on it. Its nodes have unique names, by which a list of steps can be replayed.
#pragma once

#include <map>
#include <memory>
#include <optional>

#include "allot/session.h"
#include "edit/fix/rewrite.h"

namespace allot::edit {

struct Step {
  const Rewrite* rewrite;
  std::string node;
  int attempt = 0;
  std::shared_ptr<const std::set<std::string>> refused;  // As in Site, when the step was found.
};

// What the target makes of a draft.
struct Verdict {
  std::map<std::string, std::set<std::string>> broken_rules;  // By node.
  size_t board_failures = 0;
  double estimated_us = 0;

  std::shared_ptr<const std::set<std::string>> refused() const;
  // A model that fails on the board is worse than any that only takes longer.
  bool IsBetterThan(const Verdict& other) const;
};

class Draft {
 public:
  explicit Draft(const Model& model);

  const Graph& graph() const { return module_.graphs[0]; }
  // Nothing if the step does not fit.
  std::optional<Draft> After(const Step& step) const;
  // Steps that do not fit are passed over.
  Draft After(std::span<const Step> steps) const;

  // With the draft's own tensor indices.
  Model AsModel() const;
  Result<Verdict> Judge(const Options& options) const;

 private:
  Module module_;
};

// Whether the rewrite is meant for such a node that breaks these rules.
bool Addresses(const Rewrite& rewrite, const NodeView& node, const std::set<std::string>& broken_rules);

}  // namespace allot::edit
