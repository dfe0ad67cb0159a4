// Builds a model from buffers, tensors and operators that refer to each other by name. docs/editing.md has an example.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "allot/model.h"
#include "allot/status.h"
#include "allot/tools/operator_options.h"

namespace allot {

// Turns the encodings of N boxes into corners. Along each axis, from the encodings t of the centre and s of the size:
//   centre = (centre_function(t) * gain + origin) * centre_scale
//   half size = exp(size_function(s)) * prior * size_scale
struct BoxDecoding {
  struct Function {
    std::string type = "RESHAPE";  // A builtin without options, or ADD, SUB, MUL or DIV. RESHAPE is the identity.
    float operand = 0;             // The second one, if it takes two.
  };
  // Each list has 1 value or N.
  struct Axis {
    Function centre_function = {};
    std::vector<float> gain = {1};
    std::vector<float> origin = {0};
    std::vector<float> centre_scale = {1};
    Function size_function = {};
    std::vector<float> prior = {1};
    std::string prior_function = {};  // If given, this unary builtin of s takes the place of `prior`.
    std::vector<float> size_scale = {1};
  };
  Axis x;
  Axis y;
  // The encodings have been through a logistic function. There is then no gain, and s / (1 - s) stands for exp(s).
  bool after_logistic = false;
};

// A call that fails changes nothing.
class ModelBuilder {
 public:
  ModelBuilder();
  ModelBuilder(ModelBuilder&&) noexcept;
  ModelBuilder& operator=(ModelBuilder&&) noexcept;
  ~ModelBuilder();

  // Copies little-endian constant data. An empty buffer makes no tensor constant.
  Status AddBuffer(const std::string& name, std::span<const std::byte> bytes);
  // Returns the tensor's index. A tensor may be declared again, exactly as before.
  Result<int> AddTensor(const TensorInfo& tensor, const std::string& buffer = {});

  // Operators run in the order in which they are added. An empty name leaves an input out.
  Status AddOperator(const std::string& type, const std::vector<std::string>& inputs,
                     const std::vector<std::string>& outputs, const OperatorOptions& options = {});
  // Its options are stored as a FlexBuffer map.
  Status AddCustomOperator(const std::string& type, const std::vector<std::string>& inputs,
                           const std::vector<std::string>& outputs, const OperatorOptions& options = {});
  // From the tensors tx, ty, tw and th, each float32 [1, N], to the names of x1, y1, x2 and y2.
  Result<std::array<std::string, 4>> AddBoxDecoding(const BoxDecoding& decoding,
                                                    const std::array<std::string, 4>& encodings);

  // Checks options, the order of the operators, and that each yields the shapes declared. EncodeModel in
  // allot/tools/edit.h makes a file of the result.
  Result<Model> Build(const std::vector<std::string>& inputs, const std::vector<std::string>& outputs) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace allot
