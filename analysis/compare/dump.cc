#include "analysis/compare/dump.h"

#include <algorithm>

#include "allot/tools/output_files.h"
#include "core/error.h"
#include "core/precision.h"
#include "core/text.h"
#include "report/json.h"

namespace allot {
namespace {

constexpr int kFormatVersion = 1;

// The number keeps names distinct, also where the file system ignores case.
std::string FileName(size_t number, std::string_view tensor) {
  constexpr size_t kLongest = 80;
  const std::string_view name = ShortName(tensor);
  std::string safe(name.substr(name.size() - std::min(name.size(), kLongest)));
  const auto is_unsafe = [](char c) {
    return (c < 'a' || c > 'z') && (c < 'A' || c > 'Z') && (c < '0' || c > '9') && c != '-';
  };
  std::ranges::replace_if(safe, is_unsafe, '_');
  return fmt::format("{:04}_{}.npy", number, safe);
}

// The files of one run.
class Side {
 public:
  Side(std::string name, const Trace& trace) : name_(std::move(name)), trace_(trace) {
    const Graph& graph = trace.graph();
    paths_.resize(graph.tensors.size());
    for (const int input : graph.inputs) List(input, nullptr);
    for (const Layer& layer : trace.layers()) {
      for (const int output : layer.outputs) List(output, &graph.nodes[layer.host]);
    }
    for (const int output : graph.outputs) List(output, nullptr);  // One may be a constant.
  }

  const std::string& path(int tensor) const { return paths_[tensor]; }

  // Returns the index's entries, to which `amend` may add.
  template <typename Amend>
  Result<Json> Write(const std::string& folder, OutputFiles& files, const Amend& amend) const {
    Json entries = Json::array();
    for (const Entry& entry : entries_) {
      ALLOT_ASSIGN(const std::vector<std::byte> contents, EncodeNpy(*trace_.value(entry.tensor)));
      ALLOT_TRY(files.Add(fmt::format("{}/{}", folder, path(entry.tensor)), contents));
      entries.push_back(Describe(entry));
      amend(entry.tensor, entries.back());
    }
    return entries;
  }

 private:
  struct Entry {
    int tensor;
    const Node* writer;
  };

  void List(int tensor, const Node* writer) {
    const Tensor& info = trace_.graph().tensors[tensor];
    if (!trace_.value(tensor) || PrecisionOf(info.type) == Precision::kHandle || !paths_[tensor].empty()) return;
    paths_[tensor] = fmt::format("{}/{}", name_, FileName(entries_.size(), info.name));
    entries_.push_back({tensor, writer});
  }

  Json Describe(const Entry& entry) const {
    const TensorInfo& info = trace_.value(entry.tensor)->info();
    Json json = TensorJson(info);
    json["file"] = path(entry.tensor);
    json["operator"] = entry.writer ? Json(NodeView(trace_.graph(), *entry.writer).spoken_type()) : Json();
    if (const Shape& axes = trace_.graph().tensors[entry.tensor].file_axes; !std::ranges::is_sorted(axes))
      json["file_axes"] = axes;
    if (const Quantization& coding = info.quantization; !coding.empty())
      json["quantization"] = {{"scales", coding.scales}, {"zero_points", coding.zero_points}, {"axis", coding.axis}};
    return json;
  }

  std::string name_;
  const Trace& trace_;
  std::vector<Entry> entries_;
  std::vector<std::string> paths_;  // By tensor.
};

}  // namespace

Status DumpTensors(const std::string& folder, const Trace& tested, const Trace& reference,
                   const Counterparts& counterparts) {
  const Side tested_side("tested", tested);
  const Side reference_side("reference", reference);
  const auto add_counterpart = [&](int tensor, Json& entry) {
    entry["reference_file"] = counterparts[tensor] ? Json(reference_side.path(counterparts[tensor].tensor)) : Json();
  };

  OutputFiles files;
  Json index = {{"kind", "allot-dump"}, {"format", kFormatVersion}};
  ALLOT_ASSIGN(index["tested"], tested_side.Write(folder, files, add_counterpart));
  ALLOT_ASSIGN(index["reference"], reference_side.Write(folder, files, [](int /*tensor*/, Json& /*entry*/) {}));
  ALLOT_TRY(files.Add(folder + "/index.json", Dump(index)));
  return files.Commit();
}

}  // namespace allot
