#include "tests/support/operator_cases.h"

#include "core/ops/convolution.h"
#include "core/ops/elementwise.h"
#include "core/ops/gather.h"
#include "core/ops/joining.h"
#include "core/ops/matrix.h"
#include "core/ops/normalization.h"
#include "core/ops/padding.h"
#include "core/ops/pooling.h"
#include "core/ops/rearranging.h"
#include "core/ops/recurrent.h"
#include "core/ops/reduction.h"
#include "core/ops/reshape.h"
#include "core/ops/resize.h"
#include "core/ops/slicing.h"
#include "tests/support/case_list.h"

namespace allot::test {
namespace {

using enum DataType;
using ops::Activation;
using ops::Padding;

void AddLayers(Cases& cases) {
  struct Layer {
    const char* op;
    Shape input;
    Shape weights;
    std::any attributes;
  };
  const Layer layers[] = {
      {"CONV_2D", {1, 9, 11, 3}, {17, 3, 3, 3}, ops::ConvAttrs{Padding::kSame, {2, 2}, {}, Activation::kRelu6}},
      {"CONV_2D", {2, 5, 7, 33}, {9, 1, 1, 33}, ops::ConvAttrs{Padding::kValid}},
      {"CONV_2D", {1, 8, 9, 5}, {4, 3, 2, 5}, ops::ConvAttrs{Padding::kSame, {}, {2, 3}, Activation::kRelu}},
      {"CONV_2D", {1, 7, 7, 6}, {6, 2, 3, 2}, ops::ConvAttrs{Padding::kValid, {1, 2}}},
      {"CONV_2D", {1, 2, 2, 4}, {3, 5, 5, 4}, ops::ConvAttrs{}},
      {"DEPTHWISE_CONV_2D",
       {1, 9, 8, 67},
       {1, 3, 3, 67},
       ops::ConvAttrs{Padding::kSame, {2, 2}, {}, Activation::kRelu6}},
      {"DEPTHWISE_CONV_2D", {2, 8, 9, 5}, {1, 3, 2, 5}, ops::ConvAttrs{Padding::kValid, {}, {2, 2}}},
      {"DEPTHWISE_CONV_2D", {1, 5, 5, 3}, {1, 3, 3, 9}, ops::ConvAttrs{}},
      {"FULLY_CONNECTED", {3, 37}, {19, 37}, ops::FullyConnectedAttrs{Activation::kRelu}},
      {"FULLY_CONNECTED", {2, 3, 2, 4}, {5, 24}, ops::FullyConnectedAttrs{}},
      {"FULLY_CONNECTED", {2, 3, 8}, {5, 8}, ops::FullyConnectedAttrs{.keep_dims = true}},
  };
  for (const Layer& layer : layers) {
    const auto build = [&](GraphBuilder& b, int x, DataType weights) {
      b.Layer(layer.op, x, layer.weights, layer.attributes, weights);
    };
    cases.Add(layer.input, [&](GraphBuilder& b, int x) { build(b, x, kFloat32); });
    cases.Add(layer.input, [&](GraphBuilder& b, int x) {
      build(b, x, kFloat32);
      b.graph().nodes.back().inputs.pop_back();  // No bias.
    });
    if (cases.type == kFloat32) cases.Add(layer.input, [&](GraphBuilder& b, int x) { build(b, x, kInt8); });
  }
}

// Makes the last node, a CONV_2D, the transposed one with the same operands.
void TransposeLastConvolution(GraphBuilder& b, const std::vector<double>& output_shape) {
  const std::string op = output_shape.empty() ? "Convolution2DTransposeBias" : "TRANSPOSE_CONV";
  Node& node = b.graph().nodes.back();
  node.op = AllOperators()->Find(op);
  b.graph().source_operators.back().type = op;
  if (!output_shape.empty()) node.inputs = {b.Ints(output_shape), node.inputs[1], node.inputs[0], node.inputs[2]};
}

void AddTransposedLayers(Cases& cases) {
  struct Layer {
    Shape input;
    Shape weights;
    std::vector<double> output;
    ops::ConvAttrs attributes;
  };
  const Layer layers[] = {
      {{2, 4, 5, 19}, {7, 3, 3, 19}, {2, 8, 10, 7}, {Padding::kSame, {2, 2}, {}, Activation::kRelu}},
      {{1, 4, 3, 5}, {17, 4, 5, 5}, {1, 7, 3, 17}, {Padding::kSame, {2, 1}}},
      {{2, 3, 4, 8}, {9, 2, 2, 8}, {2, 6, 8, 9}, {Padding::kValid, {2, 2}}},
      {{1, 3, 3, 3}, {4, 3, 4, 3}, {1, 8, 12, 4}, {Padding::kValid, {2, 3}}},
      {{2, 3, 2, 6}, {3, 1, 2, 6}, {2, 6, 8, 3}, {Padding::kSame, {2, 4}}},
      {{1, 5, 4, 4}, {5, 3, 3, 4}, {1, 5, 4, 5}, {}},
  };
  for (const Layer& layer : layers) {
    const auto add = [&](DataType weights, const std::vector<double>& output, bool has_bias = true) {
      cases.Add(layer.input, [&](GraphBuilder& b, int x) {
        b.Layer("CONV_2D", x, layer.weights, layer.attributes, weights);
        TransposeLastConvolution(b, output);
        if (!has_bias) b.graph().nodes.back().inputs.pop_back();
      });
    };
    add(kFloat32, layer.output);
    add(kFloat32, layer.output, false);
    if (cases.type != kFloat32) continue;
    add(kInt8, layer.output);
    add(kFloat32, {});
  }
}

void AddProducts(Cases& cases) {
  struct Product {
    Shape left;
    Shape right;
    ops::BatchMatMulAttrs attributes;
  };
  const Product products[] = {
      {{3, 5, 21}, {3, 21, 19}, {}},
      {{2, 3, 7, 9}, {11, 9}, {.transpose_right = true}},
      {{2, 3, 7, 9}, {3, 33, 9}, {.transpose_right = true}},
      {{2, 1, 6, 5}, {3, 6, 17}, {.transpose_left = true}},
      {{4, 10}, {2, 10, 3}, {}},
      {{7, 4}, {5, 7}, {true, true}},
  };
  const Kind result = Spanning(cases.type, 12);
  for (const Product& product : products) {
    const auto add = [&](const Kind& kind, bool constant) {
      cases.Add(product.left, [&](GraphBuilder& b, int x) {
        const int y = constant ? b.RandomConstant(kind, product.right) : b.Input(kind, product.right);
        b.Op("BATCH_MATMUL", {x, y}, result, product.attributes);
      });
    };
    add(cases.kind, false);
    add(cases.kind, true);
    if (cases.type == kFloat32) add(Quantized(kInt8, 0.01F), true);
  }
  if (cases.type != kFloat32) return;
  for (const bool computed_weights : {false, true}) {
    cases.Add({2, 3, 37}, [&](GraphBuilder& b, int x) {
      const int weights = computed_weights ? b.Input({}, {19, 37}) : b.RandomConstant({}, {19, 37});
      const int bias = computed_weights ? b.RandomConstant({}, {19}) : b.Input({}, {19});
      b.Op("FULLY_CONNECTED", {x, weights, bias}, ops::FullyConnectedAttrs{Activation::kRelu, computed_weights});
    });
  }
}

void AddWindows(Cases& cases) {
  for (const char* op : {"AVERAGE_POOL_2D", "MAX_POOL_2D", "L2_POOL_2D"}) {
    cases.Steered(op, {2, 7, 9, 67}, {}, ops::PoolAttrs{Padding::kSame, {2, 2}, {3, 3}});
    cases.Steered(op, {1, 6, 8, 5}, {}, ops::PoolAttrs{Padding::kValid, {2, 1}, {2, 3}, Activation::kReluN1To1});
    cases.Steered(op, {1, 9, 9, 16}, {}, ops::PoolAttrs{Padding::kValid, {1, 1}, {9, 9}});
  }
  for (const char* op : {"RESIZE_BILINEAR", "RESIZE_NEAREST_NEIGHBOR"}) {
    cases.Steered(op, {1, 4, 5, 7}, {{8, 10}}, ops::ResizeAttrs{.half_pixel_centers = true});
    cases.Steered(op, {2, 5, 3, 17}, {{9, 5}}, ops::ResizeAttrs{.align_corners = true});
    cases.Steered(op, {1, 6, 6, 3}, {{4, 16}}, ops::ResizeAttrs{});
  }
}

void AddUnary(Cases& cases) {
  const Shape shape = {3, 43};
  for (const char* op : {"RELU",  "RELU6", "RELU_N1_TO_1", "RELU_0_TO_1", "ELU",    "HARD_SWISH", "LOGISTIC",
                         "TANH",  "ABS",   "NEG",          "SIGN",        "SQUARE", "CEIL",       "FLOOR",
                         "ROUND", "SIN",   "COS",          "EXP",         "LOG",    "SQRT",       "RSQRT"}) {
    cases.Steered(op, shape, {});
  }
  const Kind other = Spanning(cases.type, 1.3F);
  cases.Add(shape, [&](GraphBuilder& b, int x) { b.Op("RELU", {x}, other); });
  cases.Add(shape, [&](GraphBuilder& b, int x) { b.Op("LEAKY_RELU", {x}, other, ops::LeakyReluAttrs{0.2F}); });
  for (const bool approximate : {false, true}) cases.Steered("GELU", shape, {}, ops::GeluAttrs{approximate});

  const Kind probabilities = IsCodeType(cases.type) ? Quantized(cases.type, cases.type == kInt16 ? 0x1p-15F : 0x1p-8F,
                                                                cases.type == kInt8 ? -128 : 0)
                                                    : cases.kind;
  for (const float beta : {1.0F, 2.5F})
    cases.Add({2, 3, 19},
              [&](GraphBuilder& b, int x) { b.Op("SOFTMAX", {x}, probabilities, ops::SoftmaxAttrs{beta}); });
}

void AddConversions(Cases& cases) {
  for (const DataType to : {kInt8, kUInt8, kInt16}) {
    cases.Add({5, 27}, [&](GraphBuilder& b, int x) { b.Op("QUANTIZE", {x}, Spanning(to, 1.7F)); });
  }
  if (IsCodeType(cases.type)) cases.Add({5, 27}, [](GraphBuilder& b, int x) { b.Op("DEQUANTIZE", {x}, Kind{}); });
}

void AddBinary(Cases& cases) {
  const std::pair<Shape, Shape> operands[] = {
      {{2, 3, 4, 17}, {2, 3, 4, 17}}, {{1, 5, 4, 9}, {9}}, {{3, 1, 5}, {2, 1, 4, 1}}, {{7, 3}, {}}};
  for (const auto& pair : operands) {
    for (const std::string op : {"ADD", "SUB", "MUL", "DIV", "SQUARED_DIFFERENCE", "PRELU"}) {
      if (op == "PRELU" && cases.type == kInt32) continue;
      cases.Add(pair.first, [&](GraphBuilder& b, int x) {
        const Kind second = Spanning(cases.type, 1.5F);
        const int y = pair.second.size() == 1 ? b.RandomConstant(second, pair.second) : b.Input(second, pair.second);
        const bool fuses = op.size() == 3 && pair.second.size() == 1;
        b.Op(op, {x, y}, Spanning(cases.type, 3), ops::ArithmeticAttrs{fuses ? Activation::kRelu : Activation::kNone});
      });
    }
    for (const char* op : {"MAXIMUM", "MINIMUM"})
      cases.Add(pair.first, [&](GraphBuilder& b, int x) { b.Op(op, {x, b.Input(cases.kind, pair.second)}); });
  }
  cases.Add({4, 5}, [&](GraphBuilder& b, int x) {
    const Kind exponent = IsCodeType(cases.type) ? Quantized(cases.type, 1) : cases.kind;
    b.Op("POW", {x, b.Constant(exponent, {}, {2})});
  });
  cases.Add({2, 3, 5}, [&](GraphBuilder& b, int x) {
    b.Op("SELECT_V2", {b.Input({kBool}, {3, 1}), x, b.Input(cases.kind, {5})}, cases.kind);
  });
}

void AddReductions(Cases& cases) {
  for (const std::string op : {"MEAN", "SUM", "REDUCE_MAX", "REDUCE_MIN"}) {
    const Kind result = op == "MEAN" ? Spanning(cases.type, 1) : op == "SUM" ? Spanning(cases.type, 12) : cases.kind;
    cases.Add({2, 5, 7, 19},
              [&](GraphBuilder& b, int x) { b.Op(op, {x, b.Ints({1, 2})}, result, ops::ReduceAttrs{true}); });
    cases.Add({3, 4, 37}, [&](GraphBuilder& b, int x) { b.Op(op, {x, b.Ints({-1})}, result, ops::ReduceAttrs{}); });
    cases.Add({3, 2, 4, 2, 3},
              [&](GraphBuilder& b, int x) { b.Op(op, {x, b.Ints({0, 2, 4})}, result, ops::ReduceAttrs{}); });
  }
}

void AddMovement(Cases& cases) {
  cases.Steered("RESHAPE", {2, 3, 4}, {{4, -1}}, ops::ReshapeAttrs{});
  cases.Steered("RESHAPE", {1, 1}, {{}}, ops::ReshapeAttrs{});
  cases.Steered("SQUEEZE", {1, 3, 1, 4}, {}, ops::SqueezeAttrs{{2}});
  cases.Steered("EXPAND_DIMS", {3, 4}, {{-2}});
  cases.Steered("SLICE", {3, 5, 7}, {{1, 0, 2}, {2, -1, 3}});
  cases.Steered("STRIDED_SLICE", {3, 5, 7}, {{1, 1, 2}, {2, 4, -1}, {1, 1, 1}},
                ops::StridedSliceAttrs{.shrink_axis_mask = 1});
  cases.Steered("STRIDED_SLICE", {4, 9}, {{0, 7}, {4, 0}, {2, -3}}, ops::StridedSliceAttrs{});
  cases.Steered("PAD", {1, 3, 4, 5}, {{0, 0, 1, 2, 3, 0, 0, 1}});
  cases.Steered("MIRROR_PAD", {3, 4}, {{2, 1, 0, 3}}, ops::MirrorPadAttrs{});
  cases.Steered("TRANSPOSE", {2, 3, 4, 5}, {{0, 3, 1, 2}});
  cases.Steered("TRANSPOSE", {2, 3, 2, 3, 2, 3}, {{5, 0, 3, 4, 1, 2}});
  cases.Steered("REVERSE_V2", {2, 3, 4}, {{1, 2}});
  cases.Steered("TILE", {2, 3, 2}, {{2, 1, 3}});
  cases.Steered("BROADCAST_TO", {3, 1}, {{2, 3, 5}});
  cases.Steered("DEPTH_TO_SPACE", {1, 2, 3, 12}, {}, ops::BlockAttrs{2});
  cases.Steered("SPACE_TO_DEPTH", {2, 4, 6, 3}, {}, ops::BlockAttrs{2});
  cases.Steered("SPACE_TO_BATCH_ND", {2, 7, 5, 3}, {{3, 2}, {1, 1, 1, 0}});
  cases.Steered("BATCH_TO_SPACE_ND", {12, 3, 3, 5}, {{3, 2}, {1, 1, 0, 1}});
  cases.Steered("GATHER", {2, 5, 3}, {{4, 0, 0, 2}}, ops::GatherAttrs{.axis = 1});
  cases.Steered("SPLIT_V", {2, 9, 3}, {{2, -1, 4}, {1}}, {}, 3);
  cases.Steered("UNPACK", {4, 3, 5}, {}, ops::AxisAttrs{1}, 3);
  cases.Add({2, 3, 8},
            [&](GraphBuilder& b, int x) { b.MultiOp("SPLIT", {b.Ints({-1}), x}, {cases.kind, cases.kind}); });
  cases.Add({3, 4}, [&](GraphBuilder& b, int x) {
    b.Op("PADV2", {x, b.Ints({1, 0, 2, 2}), b.RandomConstant(cases.kind, {})});
  });
  cases.Add({3, 4},
            [&](GraphBuilder& b, int x) { b.Op("DILATE", {x, b.Ints({2, 3}), b.RandomConstant(cases.kind, {})}); });
  cases.Add({}, [&](GraphBuilder& b, int x) { b.Op("FILL", {b.Ints({3, 7}), x}, cases.kind); });
  cases.Steered("ZEROS_LIKE", {3, 7}, {});
  cases.Add({3, 4},
            [&](GraphBuilder& b, int x) { b.Op("PACK", {x, b.Input(cases.kind, {3, 4}), x}, ops::AxisAttrs{-1}); });
  cases.Add({2, 3, 5}, [&](GraphBuilder& b, int x) {
    b.Op("CONCATENATION", {x, b.Input(Spanning(cases.type, 1), {2, 3, 18})}, ops::AxisAttrs{2});
  });
  cases.Add({2, 3, 5}, [&](GraphBuilder& b, int x) {
    b.Op("CONCATENATION",
         {x, b.RandomConstant(cases.kind, {2, 1, 5}), x, x, b.Input(cases.kind, {2, 4, 5}), x, x, x, x},
         ops::AxisAttrs{1});
  });
}

// Operators over time, which accelerators take only in floating point.
void AddSequences(Cases& cases) {
  cases.Add({3, 7}, [](GraphBuilder& b, int x) { b.Op("CUMSUM", {x, b.Ints({1})}, ops::CumsumAttrs{}); });
  cases.Add({3, 1, 16}, [](GraphBuilder& b, int x) {
    b.Op("COMPLEX_ABS", {b.Op("RFFT2D", {x, b.Ints({1, 16})}, Kind{kComplex64})}, Kind());
  });
  cases.Add({3, 7}, [](GraphBuilder& b, int) { b.Op("COMPLEX_ABS", {b.Input({kComplex64}, {3, 7})}, Kind()); });
  for (const Kind& matrices : {Kind(), Quantized(kInt8, 0.01F)}) {
    cases.Add({1, 4, 3}, [&](GraphBuilder& b, int x) {
      std::vector<int> inputs(20, kNoTensor);
      inputs[0] = x;
      for (int gate = 0; gate < ops::kLstmGates; ++gate) {
        for (const int weights : {1, 5}) inputs[weights + gate] = b.RandomConstant(matrices, {3, 3});
        inputs[12 + gate] = b.RandomConstant({}, {3});
      }
      for (const int state : {18, 19}) inputs[state] = b.State({}, {1, 3});
      b.Op("UNIDIRECTIONAL_SEQUENCE_LSTM", inputs, ops::RecurrentAttrs{});
    });
    if (cases.type != kFloat32) break;
  }
}

}  // namespace

std::vector<OperatorCase> OperatorCases(DataType type) {
  Cases cases(type);
  if (type != kInt32) {
    for (const auto add : {AddLayers, AddTransposedLayers, AddProducts, AddWindows, AddUnary, AddConversions})
      add(cases);
  }
  for (const auto add : {AddBinary, AddReductions, AddMovement}) add(cases);
  if (type == kInt32) cases.Add({5, 27}, [](GraphBuilder& b, int x) { b.Op("CAST", {x}, Kind{}); });
  if (type == kFloat32) AddSequences(cases);
  AddLogicAndIndexing(cases);
  return std::move(cases.list);
}

}  // namespace allot::test
