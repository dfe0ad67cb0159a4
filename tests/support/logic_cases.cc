// Cases of the operators that compare, choose and index, and of the rarer arithmetic.
#include "core/ops/conversion.h"
#include "core/ops/generation.h"
#include "core/ops/normalization.h"
#include "core/ops/reduction.h"
#include "tests/support/case_list.h"

namespace allot::test {
namespace {

using enum DataType;

void AddComparisons(Cases& cases) {
  for (const char* op : {"EQUAL", "NOT_EQUAL", "LESS", "LESS_EQUAL", "GREATER", "GREATER_EQUAL"}) {
    if (IsCodeType(cases.type) && std::string_view(op) != "LESS_EQUAL") continue;  // They go through float.
    cases.Add({3, 19}, [&](GraphBuilder& b, int x) { b.Op(op, {x, b.Input(cases.kind, {19})}, Kind{kBool}); });
  }
}

void AddChoices(Cases& cases) {
  cases.Add({4, 9}, [&](GraphBuilder& b, int x) {
    b.Op("SELECT", {b.Constant({kBool}, {4}, {1, 0, 0, 1}), x, b.Input(cases.kind, {4, 9})}, cases.kind);
  });
  for (const char* op : {"ARG_MAX", "ARG_MIN"}) {
    cases.Add({3, 21, 5}, [&](GraphBuilder& b, int x) { b.Op(op, {x, b.Ints({1})}, Kind{kInt64}); });
    cases.Add({5, 21}, [&](GraphBuilder& b, int x) { b.Op(op, {x, b.Ints({-1})}, Kind{kInt32}); });
  }
  cases.Add({3, 21}, [&](GraphBuilder& b, int x) {
    b.graph().tensors[x].quantization = {};  // A cast takes codes for plain integers.
    b.Op("CAST", {x}, Kind{kInt64});
  });
}

void AddIndexing(Cases& cases) {
  cases.Add({4, 3, 19},
            [](GraphBuilder& b, int x) { b.Op("GATHER_ND", {x, b.Constant({kInt32}, {3, 2}, {3, 0, 0, 2, 1, 1})}); });
  cases.Add({4, 19}, [&](GraphBuilder& b, int x) { b.Op("EMBEDDING_LOOKUP", {b.Ints({2, 2, 0}), x}, cases.kind); });
  cases.Add({}, [&](GraphBuilder& b, int x) {
    b.Op("ONE_HOT", {b.Input({kInt32}, {3, 5}), b.Constant({kInt32}, {}, {7}), x, b.RandomConstant(cases.kind, {})},
         cases.kind, ops::OneHotAttrs{1});
  });
}

void AddNormalizations(Cases& cases) {
  cases.Add({3, 70}, [&](GraphBuilder& b, int x) { b.Op("LOG_SOFTMAX", {x}, Spanning(cases.type, 8)); });
  cases.Add({3, 70}, [&](GraphBuilder& b, int x) { b.Op("L2_NORMALIZATION", {x}, Spanning(cases.type, 1)); });
}

void AddFloatArithmetic(Cases& cases) {
  for (const char* op : {"ATAN2", "FLOOR_DIV", "FLOOR_MOD"}) {
    cases.Add({3, 19}, [&](GraphBuilder& b, int x) { b.Op(op, {x, b.Input({}, {19})}); });
  }
  cases.Add({3, 19}, [](GraphBuilder& b, int x) { b.Op("ADD_N", {x, b.Input({}, {3, 19}), x}); });
  cases.Steered("FAKE_QUANT", {3, 19}, {}, ops::FakeQuantAttrs{-1.1F, 0.7F, 5});
  cases.Steered("REDUCE_PROD", {3, 5, 7}, {{2}}, ops::ReduceAttrs{});
  cases.Steered("CUMSUM", {3, 5, 7}, {{1}}, ops::CumsumAttrs{.exclusive = true, .reverse = true});
  cases.Steered("LOCAL_RESPONSE_NORMALIZATION", {1, 2, 3, 9}, {}, ops::LocalResponseAttrs{2, 1, 0.3F, 0.75F});
}

}  // namespace

void AddLogicAndIndexing(Cases& cases) {
  for (const auto add : {AddComparisons, AddChoices, AddIndexing}) add(cases);
  if (cases.type != kInt32) AddNormalizations(cases);
  if (cases.type == kFloat32) AddFloatArithmetic(cases);
}

}  // namespace allot::test
