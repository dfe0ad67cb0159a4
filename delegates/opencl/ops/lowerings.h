// From a node to its launches, or to its line of an epilogue. The kernels are in ../kernels.
#pragma once

#include "delegates/opencl/epilogue.h"

namespace allot::opencl {

// layers.cc
Result<Launches> LowerConv(Step& step);
Result<Launches> LowerDepthwiseConv(Step& step);
Result<Launches> LowerTransposedConv(Step& step);
Result<Launches> LowerFullyConnected(Step& step);
Result<Launches> LowerBatchMatMul(Step& step);

// windows.cc
Result<Launches> LowerPool(Step& step);
Result<Launches> LowerResizeBilinear(Step& step);

// reduction.cc
Result<Launches> LowerSum(Step& step);
Result<Launches> LowerFold(Step& step);
Result<Launches> LowerNormalization(Step& step);
Result<Launches> LowerLocalResponse(Step& step);
Result<Launches> LowerArgExtreme(Step& step);
Result<Launches> LowerCumsum(Step& step);

// movement.cc
Result<Launches> LowerMovement(Step& step);
Result<Launches> LowerGather(Step& step);
Result<Launches> LowerGatherNd(Step& step);
Result<Launches> LowerEmbeddingLookup(Step& step);
Result<Launches> LowerResizeNearest(Step& step);
Result<Launches> LowerOneHot(Step& step);

// elementwise.cc. Most use the formula that has the operator's name.
Result<Launches> LowerElementwise(Step& step);
Result<Term> ApplyUnary(Epilogue& epilogue, const NodeView& node);
Result<Term> ApplyBinary(Epilogue& epilogue, const NodeView& node);
// A binary operator that has integer arithmetic for codes.
Result<Term> ApplyArithmetic(Epilogue& epilogue, const NodeView& node);
// An operator that takes codes as they are, if at all.
Result<Term> ApplyAsStored(Epilogue& epilogue, const NodeView& node);
Result<Term> ApplyAddN(Epilogue& epilogue, const NodeView& node);
Result<Term> ApplyComparison(Epilogue& epilogue, const NodeView& node);
Result<Term> ApplySelect(Epilogue& epilogue, const NodeView& node);
Result<Term> ApplyCast(Epilogue& epilogue, const NodeView& node);
Result<Term> ApplyQuantize(Epilogue& epilogue, const NodeView& node);
Result<Term> ApplyDequantize(Epilogue& epilogue, const NodeView& node);
Result<Term> ApplyFakeQuant(Epilogue& epilogue, const NodeView& node);

}  // namespace allot::opencl
