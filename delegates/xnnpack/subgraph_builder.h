#pragma once

#include <xnnpack.h>

#include <list>
#include <memory>
#include <string_view>
#include <vector>

#include "core/graph.h"

namespace allot::xnnpack {

// A kDevice error that names `action`, unless it succeeded.
Status Check(xnn_status status, std::string_view action);

inline std::vector<size_t> Dims(const Shape& shape) { return {shape.begin(), shape.end()}; }

// Declares a segment's tensors to XNNPACK as its nodes ask for them. The segment's inputs, and then its outputs, are
// the external values from 0 up. The first failure is kept in status(), so that a node can be defined in one call.
class SubgraphBuilder {
 public:
  explicit SubgraphBuilder(const Graph& segment);

  xnn_subgraph_t subgraph() const { return subgraph_.get(); }
  const Status& status() const { return status_; }
  // Notes the outcome of a call that is not a node's last.
  void Try(xnn_status status, std::string_view action);

  // Whether the tensor reaches an output of the segment. XNNPACK aborts on a chain of nodes that does not.
  bool Needs(const Tensor& tensor) const { return needed_[&tensor - segment_.tensors.data()]; }
  // The id of a tensor of the segment.
  uint32_t Value(const Tensor& tensor);
  // A new inner value with the type and quantization of `like`.
  uint32_t Temporary(const TensorInfo& like, const Shape& shape);

  struct Layer {
    uint32_t input;
    uint32_t weights;
    uint32_t bias;
  };
  // What to do when a float32 input meets quantized weights.
  struct Hybrid {
    // The input is quantized at each run, with one scale over this many inner axes. 0 expands the weights instead.
    int quantized_axes;
    // How many matrices the weights stack. XNNPACK wants the channels' scales once for each.
    int64_t matrices = 1;
  };
  // The operands of a convolution or a matrix product. `bias` may be null. Only float32 weights and bias may be
  // computed.
  Layer DefineLayer(const Tensor& input, const Tensor& weights, int channel_axis, const Tensor* bias, Hybrid hybrid);

  // The constants that XNNPACK reads at each run. Weights it packs into memory of its own, so those go with the
  // builder.
  std::vector<Bytes> TakeOperands() { return std::move(operands_); }

 private:
  uint32_t Define(const TensorInfo& tensor, const Shape& shape, const void* data, uint32_t external_id, uint32_t flags);
  uint32_t DefinePerChannel(xnn_datatype type, const Shape& shape, int axis, std::vector<float> scales,
                            const void* data);
  const void* Keep(Result<Bytes> values, std::vector<Bytes>& keeper);
  uint32_t QuantizeDynamically(const Tensor& input, int axes);

  const Graph& segment_;
  std::unique_ptr<xnn_subgraph, xnn_status (*)(xnn_subgraph_t)> subgraph_;
  Status status_;
  std::vector<uint32_t> ids_;  // By tensor.
  std::vector<bool> needed_;
  std::vector<Bytes> operands_;
  std::vector<Bytes> weights_;
  std::list<std::vector<float>> scales_;
};

}  // namespace allot::xnnpack
