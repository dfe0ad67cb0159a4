#include "delegates/opencl/epilogue.h"

#include <algorithm>
#include <iterator>

#include "core/error.h"
#include "core/text.h"
#include "delegates/opencl/operators.h"

namespace allot::opencl {
namespace {

std::string_view VectorName(DataType number) {
  return number == DataType::kFloat32 ? "Floats" : number == DataType::kInt32 ? "Ints" : "Longs";
}

}  // namespace

Epilogue::Epilogue(const Step& step, int64_t columns, DataType number)
    : step_(step), columns_(columns), produced_{"v0", number} {
  body_ = fmt::format("  const int index = row * {} + column;\n", Pass("int", Int(columns)));
}

std::string Epilogue::AddParameter(std::string_view type, Argument argument) {
  const std::string& name = names_.emplace_back(fmt::format("p{}", names_.size()));
  declarations_.push_back(fmt::format("{} {}", type, name));
  arguments_.push_back(std::move(argument));
  return name;
}

std::string Epilogue::Pass(std::string_view type, Value value) { return AddParameter(type, std::move(value)); }

std::string Epilogue::Pass(const Array& array) {
  return AddParameter(fmt::format("global const {}*", TypeName(array.type)), array.memory);
}

Term Epilogue::Let(DataType number, std::string_view formula, const std::vector<std::string>& operands) {
  Term term = {fmt::format("v{}", term_count_++), number};
  body_ += fmt::format("  const {} {} = {}({});\n", VectorName(number), term.name, formula, Join(operands));
  return term;
}

Term Epilogue::Read(int tensor, const Shape& shape) {
  if (const auto result = results_.find(tensor); result != results_.end()) return result->second;

  // The common ways to broadcast need no walk.
  const LoopNest<1> walk = BroadcastLoops<1>(step_.node().output().shape, {shape});
  const bool advances = walk.row().strides[0] == 1;
  const Array array = step_.tensor(tensor);
  std::string address = Pass(array);
  if (walk.loops().size() == 1) {
    address += advances ? " + index" : "";
  } else if (walk.loops().size() == 2 && advances && walk.row().count == columns_) {
    address += " + column";
  } else {
    address += fmt::format(" + locate({}, index).s0", AddParameter("global const Loop*", ToLoops(walk)));
  }

  const DataType number = NumberType(array.type);
  const std::string type(TypeName(array.type));
  return advances ? Let(number, "LOAD", {type, address, "count"})
                  : Let(number, "BROADCAST", {type, std::string(TypeName(number)), address});
}

Term Epilogue::Limit(const Term& term, Range<float> reals, const TensorInfo& output) {
  const std::string bounds = Pass("Bounds", Value(ToBounds(reals, output)));
  if (term.number == DataType::kFloat32) return Let(term.number, "LIMIT", {term.name, bounds});
  return Let(term.number, "LIMIT_INTEGERS", {std::string(TypeName(term.number)), term.name, bounds});
}

Term Epilogue::Dequantize(const Term& term, const TensorInfo& tensor) {
  if (!IsCodeType(tensor.type)) return term;
  return Let(DataType::kFloat32, "DEQUANTIZE", {term.name, Pass("Affine", Value(ToAffine(tensor)))});
}

Term Epilogue::Quantize(const Term& term, const TensorInfo& tensor, Range<float> reals) {
  if (!IsCodeType(tensor.type)) return term;
  return Let(DataType::kInt32, "QUANTIZE",
             {term.name, Pass("Affine", Value(ToAffine(tensor))), Pass("Bounds", Value(ToBounds(reals, tensor)))});
}

Result<Launches> Epilogue::Finish(Term result, Launch launch) && {
  results_.emplace(step_.chain().front()->outputs[0], result);
  for (const Node* node : step_.chain().subspan(1)) {
    const NodeView view(step_.graph(), *node);
    ALLOT_ASSIGN(result, RowOf(view).formula(*this, view));
    results_.emplace(node->outputs[0], result);
  }

  const Array output = step_.output();
  const std::string to = AddParameter(fmt::format("global {}*", TypeName(output.type)), output.memory);
  launch.program.epilogue = fmt::format(
      "#define EPILOGUE_PARAMETERS {}\n"
      "#define EPILOGUE_ARGUMENTS {}\n"
      "static void finish({} v0, int row, int column, int count, EPILOGUE_PARAMETERS) {{\n"
      "{}  STORE({}, {}, {} + index, count);\n"
      "}}\n",
      Join(declarations_), Join(names_), VectorName(produced_.number), body_, TypeName(output.type), result.name, to);
  std::ranges::move(arguments_, std::back_inserter(launch.arguments));
  return Launches{std::move(launch)};
}

}  // namespace allot::opencl
