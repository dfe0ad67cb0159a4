#include "core/ops/recurrent.h"

#include <cmath>
#include <numeric>

#include "core/ops/svdf.h"
#include "tests/support/running.h"
#include "tests/support/status_matchers.h"

namespace allot::test {
namespace {

using enum DataType;
using testing::DoubleNear;
using testing::ElementsAre;
using testing::Pointwise;
using Vector = std::vector<double>;

constexpr int64_t kBatches = 2, kSteps = 4, kDepth = 3, kUnits = 8;

double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }

Vector Reals(const TensorInfo& tensor, Vector numbers) {
  for (double& number : numbers) number = (number - tensor.quantization.zero_point()) * tensor.quantization.scale();
  return numbers;
}

struct Variant {
  bool coupled = false, peephole = false, projection = false, norm = false, diagonal = false, auxiliary = false;
  DataType values = kFloat32;
  DataType weights = values;
};

// An LSTM's tensors in a graph, and the textbook's equations on their real values.
class TextbookLstm {
 public:
  TextbookLstm(GraphBuilder& builder, const Variant& variant)
      : builder_(builder), variant_(variant), width_(variant.projection ? 5 : kUnits) {
    const bool integer = variant.values == kInt8;
    const Kind matrix = variant.weights == kInt8 ? Quantized(kInt8, 0.004F) : Kind();
    const Kind vector = integer ? Quantized(kInt16, 3e-5F) : Kind();
    // The scale of a bias follows from that of what it is added to.
    const auto bias = [&](int64_t count, float scale) {
      Vector numbers(count);
      for (int64_t i = 0; i < count; ++i) numbers[i] = static_cast<double>(i % 3 - 1) / 4 / (integer ? scale : 1);
      return builder.Constant(integer ? Quantized(kInt32, scale) : Kind(), {count}, numbers);
    };
    for (int gate = variant.coupled ? 1 : 0; gate < 4; ++gate) {
      weights[gate] = builder.RandomConstant(matrix, {kUnits, kDepth});
      weights[4 + gate] = builder.RandomConstant(matrix, variant.diagonal ? Shape{kUnits} : Shape{kUnits, width_});
      if (variant.peephole && gate != 2) weights[8 + std::min(gate, 2)] = builder.RandomConstant(vector, {kUnits});
      weights[11 + gate] = bias(kUnits, variant.norm ? 3e-5F / 1024 : 0.004F * kCodes.quantization.scale());
      if (variant.norm) norms[gate] = builder.RandomConstant(vector, {kUnits});
      if (variant.auxiliary) auxiliary[gate] = builder.RandomConstant(matrix, {kUnits, kDepth});
    }
    if (variant.projection) {
      weights[15] = builder.RandomConstant(matrix, {width_, kUnits});
      weights[16] = bias(width_, 0.004F * kCodes.quantization.scale());
    }
    states = {builder.State(integer ? kCodes : Kind(), {kBatches, width_}),
              builder.State(integer ? Quantized(kInt16, 0x1p-12F) : Kind(), {kBatches, kUnits})};
  }

  // Returns the outputs in the order of the input's rows.
  Vector Run(const Vector& input, const Vector& auxiliary_input, bool time_major, bool backward) const {
    Vector outputs(kBatches * kSteps * width_);
    for (int64_t batch = 0; batch < kBatches; ++batch) {
      Vector hidden(width_), cell(kUnits);
      for (int64_t i = 0; i < kSteps; ++i) {
        const int64_t step = backward ? kSteps - 1 - i : i;
        const int64_t row = time_major ? step * kBatches + batch : batch * kSteps + step;
        Step(&input[row * kDepth], &auxiliary_input[row * kDepth], hidden, cell);
        std::ranges::copy(hidden, outputs.begin() + row * width_);
      }
    }
    return outputs;
  }

  static ops::RecurrentAttrs Attributes(bool time_major) {
    const Quantization sums = {{0x1p-11F}, {0}};
    return {.time_major = time_major,
            .cell_clip = kCellClip,
            .projection_clip = kProjectionClip,
            .intermediates = {sums, sums, sums, sums, kCodes.quantization}};
  }

  static inline const Kind kCodes = Quantized(kInt8, 1.0F / 120, 0);
  std::vector<int> weights = std::vector(17, kNoTensor);
  std::vector<int> norms = std::vector(4, kNoTensor);
  std::vector<int> auxiliary = std::vector(4, kNoTensor);
  std::vector<int> states;

 private:
  static constexpr float kCellClip = 0.75F, kProjectionClip = 0.5F;

  Vector Read(int index) const {
    const Tensor& tensor = builder_.graph().tensors[index];
    return Reals(tensor, Numbers({tensor, tensor.constant->stored.data()}));
  }

  void AddProduct(int matrix, const double* vector, Vector& sums) const {
    if (matrix == kNoTensor) return;
    const Vector values = Read(matrix);
    const size_t depth = values.size() / sums.size();
    for (size_t i = 0; i < values.size(); ++i) sums[i / depth] += values[i] * vector[depth == 1 ? i : i % depth];
  }

  void Step(const double* input, const double* auxiliary_input, Vector& hidden, Vector& cell) const {
    const auto sum = [&](int gate) {
      Vector sums(kUnits);
      AddProduct(weights[gate], input, sums);
      AddProduct(auxiliary[gate], auxiliary_input, sums);
      AddProduct(weights[4 + gate], hidden.data(), sums);
      if (gate != 2) AddProduct(weights[8 + std::min(gate, 2)], cell.data(), sums);
      const double mean = std::reduce(sums.begin(), sums.end()) / kUnits;
      const double deviation =
          std::sqrt(std::inner_product(sums.begin(), sums.end(), sums.begin(), 0.0) / kUnits - mean * mean);
      for (int i = 0; i < kUnits; ++i) {
        if (variant_.norm) sums[i] = (sums[i] - mean) / deviation * Read(norms[gate])[i];
        sums[i] += Read(weights[11 + gate])[i];
      }
      return sums;
    };
    const Vector forget = sum(1), candidate = sum(2), admit = variant_.coupled ? forget : sum(0);
    for (int i = 0; i < kUnits; ++i) {
      const double admitted = Sigmoid(variant_.coupled ? -admit[i] : admit[i]) * std::tanh(candidate[i]);
      cell[i] = std::clamp<double>(Sigmoid(forget[i]) * cell[i] + admitted, -kCellClip, kCellClip);
    }
    Vector gated = sum(3);
    for (int i = 0; i < kUnits; ++i) gated[i] = Sigmoid(gated[i]) * std::tanh(cell[i]);
    hidden = variant_.projection ? Read(weights[16]) : gated;
    if (!variant_.projection) return;
    AddProduct(weights[15], gated.data(), hidden);
    for (double& value : hidden) value = std::clamp<double>(value, -kProjectionClip, kProjectionClip);
  }

  GraphBuilder& builder_;
  Variant variant_;
  int64_t width_;
};

std::vector<int> Joined(std::initializer_list<std::vector<int>> lists) {
  std::vector<int> joined;
  for (const std::vector<int>& list : lists) joined.insert(joined.end(), list.begin(), list.end());
  return joined;
}

Shape SequenceShape(bool time_major) {
  return time_major ? Shape{kSteps, kBatches, kDepth} : Shape{kBatches, kSteps, kDepth};
}

// Whole numbers within +-100, times `scale`.
Vector Signal(double scale, int stride = 37) {
  Vector numbers(kBatches * kSteps * kDepth);
  for (int i = 0; i < std::ssize(numbers); ++i) numbers[i] = (i * i * stride % 201 - 100) * scale;
  return numbers;
}

TEST(Lstm, FollowsTheTextbookInEveryVariant) {
  const Variant variants[] = {
      {},
      {.coupled = true, .peephole = true},
      {.peephole = true, .projection = true, .norm = true},
      {.diagonal = true},
      {.projection = true, .weights = kInt8},
      {.values = kInt8},
      {.coupled = true, .peephole = true, .projection = true, .values = kInt8},
      {.norm = true, .values = kInt8},
      {.diagonal = true, .values = kInt8},  // No integer kernel takes this one.
  };
  for (const Variant& variant : variants) {
    for (const char* type : {"LSTM", "UNIDIRECTIONAL_SEQUENCE_LSTM"}) {
      SCOPED_TRACE(testing::Message() << type << " variant " << &variant - variants);
      const bool time_major = type == std::string("LSTM");
      const bool integer = variant.values == kInt8;
      GraphBuilder builder;
      const int input = builder.Input(integer ? TextbookLstm::kCodes : Kind(), SequenceShape(time_major));
      const TextbookLstm lstm(builder, variant);
      builder.Op(type, Joined({{input}, lstm.weights, lstm.states, variant.norm ? lstm.norms : std::vector<int>()}),
                 TextbookLstm::Attributes(time_major));
      const Vector signal = Signal(integer ? 1 : 0.01);
      const Values output = RunWith(builder.Build(), {signal})[0];
      const Vector reals = Reals(builder.graph().tensors[input], signal);
      EXPECT_THAT(Reals(output.info, output.numbers),
                  Pointwise(DoubleNear(integer ? 0.02 : 1e-4), lstm.Run(reals, reals, time_major, false)));
    }
  }
}

TEST(Lstm, RunsBothWaysWithEitherUseOfASecondInput) {
  for (const bool auxiliary : {false, true}) {
    GraphBuilder builder;
    const int first = builder.Input({}, SequenceShape(false));
    const int second = builder.Input({}, SequenceShape(false));
    const TextbookLstm forward(builder, {.peephole = true, .auxiliary = auxiliary});
    const TextbookLstm backward(builder, {.coupled = true, .projection = true, .auxiliary = auxiliary});
    builder.MultiOp("BIDIRECTIONAL_SEQUENCE_LSTM",
                    Joined({{first},
                            forward.weights,
                            backward.weights,
                            forward.states,
                            backward.states,
                            {second},
                            forward.auxiliary,
                            backward.auxiliary}),
                    {{}, {}}, TextbookLstm::Attributes(false));
    const Vector a = Signal(0.01), b = Signal(0.01, 53);
    const std::vector<Values> outputs = RunWith(builder.Build(), {a, b});
    EXPECT_THAT(outputs[0].numbers, Pointwise(DoubleNear(1e-4), forward.Run(a, b, false, false)));
    EXPECT_THAT(outputs[1].numbers, Pointwise(DoubleNear(1e-4), backward.Run(auxiliary ? a : b, b, false, true)));
  }
}

TEST(Lstm, RefusesTensorsThatDoNotFit) {
  const struct {
    int position;
    Kind kind;
    Shape shape;  // Empty to leave the input out.
    const char* message;
  } faults[] = {
      {18, {}, {kBatches, kUnits}, "the hidden state must be a variable tensor"},
      {19, {}, {}, "its state is left out"},
      {1, {}, {}, "a gate lacks"},
      {6, {}, {kUnits, 7}, "the recurrent weights (input 6) must have the shape [8, 8]"},
      {10, {}, {7}, "the peephole weights"},
      {16, {}, {5, 7}, "the recurrent weights"},
      {13, {kInt32}, {kUnits}, "the type of input 13 must be float32"},
  };
  for (const auto& fault : faults) {
    GraphBuilder builder;
    const int input = builder.Input({}, {kBatches, kDepth});
    const TextbookLstm lstm(builder, {});
    std::vector<int> inputs = Joined({{input}, lstm.weights, lstm.states});
    inputs[fault.position] = fault.shape.empty() ? kNoTensor : builder.RandomConstant(fault.kind, fault.shape);
    builder.Op("LSTM", inputs, ops::RecurrentAttrs());
    EXPECT_TRUE(FailsWith(Explain(builder.Build()), fault.message));
  }
}

TEST(Lstm, BasicFormKeepsItsState) {
  GraphBuilder builder;
  builder.MultiOp(
      "LSTM",
      {builder.Input({}, {1, 1}), builder.State({}, {1, 1}), builder.Constant({}, {4, 2}, {1, 0, 2, 1, 3, 0, 0, 1}),
       builder.Constant({}, {4}, {0, 0, -1, 0}), builder.State({}, {1, 1})},
      std::vector<Kind>(4), ops::RecurrentAttrs{.basic = true});
  Session session = ValueOf(Session::Create(builder.Build(), On({"none"})));
  SetInputs(session, {{1}});
  double output = 0, cell = 0;
  for (int run = 0; run < 2; ++run) {
    const std::vector<Values> outputs = RunAndRead(session);
    EXPECT_THAT(outputs[2].numbers, Pointwise(DoubleNear(1e-6), {1.0, output}));
    EXPECT_THAT(outputs[3].numbers, Pointwise(DoubleNear(1e-6), {1.0, 2 + output, 2.0, output}));
    cell = Sigmoid(1) * std::tanh(2 + output) + Sigmoid(2) * cell;
    output = Sigmoid(output) * std::tanh(cell);
    EXPECT_NEAR(outputs[0].numbers[0], output, 1e-6);
    EXPECT_NEAR(outputs[1].numbers[0], cell, 1e-6);
  }
}

// One unit: relu(weight * input + 2 * previous + 1).
std::vector<int> RnnTensors(GraphBuilder& builder, double weight) {
  return {builder.Constant({}, {1, 1}, {weight}), builder.Constant({}, {1, 1}, {2}), builder.Constant({}, {1}, {1}),
          builder.State({}, {1, 1})};
}

TEST(Rnn, KeepsItsStateUntilReset) {
  GraphBuilder builder;
  builder.Op("RNN", Joined({{builder.Input({}, {1, 1})}, RnnTensors(builder, 3)}),
             ops::RecurrentAttrs{ops::Activation::kRelu});
  Session session = ValueOf(Session::Create(builder.Build(), On({"none"})));
  SetInputs(session, {{1}});
  EXPECT_THAT(RunAndRead(session)[0].numbers, ElementsAre(4));
  EXPECT_THAT(RunAndRead(session)[0].numbers, ElementsAre(12));
  session.Reset();
  EXPECT_THAT(RunAndRead(session)[0].numbers, ElementsAre(4));
}

TEST(Rnn, RunsSequencesOneWayAndBoth) {
  GraphBuilder builder;
  const int input = builder.Input({}, {1, 3, 1});
  const ops::RecurrentAttrs attrs = {.activation = ops::Activation::kRelu, .merge_outputs = true};
  const int one = builder.Op("UNIDIRECTIONAL_SEQUENCE_RNN", Joined({{input}, RnnTensors(builder, 1)}), attrs);
  const int both =
      builder.Op("BIDIRECTIONAL_SEQUENCE_RNN",
                 Joined({{input}, RnnTensors(builder, 1), RnnTensors(builder, 2), std::vector(3, kNoTensor)}), attrs);
  const std::vector<Values> outputs = RunWith(builder.Build({one, both}), {{1, -9, 3}});
  EXPECT_THAT(outputs[0].numbers, ElementsAre(2, 0, 4));
  EXPECT_THAT(outputs[1].numbers, ElementsAre(2, 3, 0, 0, 4, 7));
}

Model SvdfModel(bool integer, int rank) {
  const auto kind = [&](DataType type, int32_t zero_point = 0) {
    return integer ? Quantized(type, 1, zero_point) : Kind();
  };
  GraphBuilder builder;
  builder.Op("SVDF",
             {builder.Input(kind(kInt8), {1, 2}), builder.Constant(kind(kInt8), {2, 2}, {1, 2, 0, -1}),
              builder.Constant(kind(kInt16), {2, 2}, {2, 1, 1, 1}), builder.Constant(kind(kInt32), {1}, {1}),
              builder.State(kind(kInt16), {1, 4})},
             kind(kInt8, -128), ops::SvdfAttrs{rank, ops::Activation::kRelu});
  return builder.Build();
}

TEST(Svdf, FiltersFeaturesAndThenTime) {
  for (const bool integer : {false, true}) {
    Session session = ValueOf(Session::Create(SvdfModel(integer, 2), On({"none"})));
    // The features are (5, -2), (3, 0) and (-20, 10).
    const std::pair<Vector, double> steps[] = {{{1, 2}, 4}, {{3, 0}, 12}, {{0, -10}, 0}};
    for (const auto& [input, expected] : steps) {
      SetInputs(session, {input});
      EXPECT_EQ(RunAndRead(session)[0].numbers[0], expected - (integer ? 128 : 0));
    }
  }
  EXPECT_TRUE(FailsWith(Explain(SvdfModel(false, 0)), "a rank of 0 does not divide"));
  EXPECT_TRUE(FailsWith(Explain(SvdfModel(true, 1)), "the bias must have the shape [2]"));
}

}  // namespace
}  // namespace allot::test
