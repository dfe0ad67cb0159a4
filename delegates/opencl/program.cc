#include "delegates/opencl/program.h"

#include <fmt/core.h>

namespace allot::opencl {
namespace {

constexpr SourceFile kParameters = {
    "parameters.h",
#include "delegates/opencl/kernels/parameters.h.inc"
};
constexpr SourceFile kPrelude = {
    "prelude.cl",
#include "delegates/opencl/kernels/prelude.cl.inc"
};
constexpr SourceFile kFormulas = {
    "formulas.cl",
#include "delegates/opencl/kernels/formulas.cl.inc"
};

}  // namespace

std::string_view TypeName(DataType type) {
  switch (type) {
    case DataType::kFloat32:
      return "float";
    case DataType::kFloat16:
      return "half";
    case DataType::kInt8:
      return "char";
    case DataType::kInt16:
      return "short";
    case DataType::kInt32:
      return "int";
    case DataType::kInt64:
      return "long";
    default:
      return "uchar";
  }
}

DataType NumberType(DataType stored) {
  if (stored == DataType::kFloat32 || stored == DataType::kFloat16) return DataType::kFloat32;
  return stored == DataType::kInt64 ? DataType::kInt64 : DataType::kInt32;
}

std::string Program::Source() const {
  std::string source;
  const auto define = [&](const Macro& macro) { source += fmt::format("#define {} {}\n", macro.name, macro.value); };
  // With #line, a build log names the file and the line as they are in the repository.
  const auto include = [&](SourceFile file) { source += fmt::format("#line 1 \"{}\"\n{}", file.name, file.text); };

  define({"LANES", tiling.lanes});
  define({"WHOLE", tiling.whole});
  define({"TILE_ROWS", tiling.rows});
  define({"GROUP_X", tiling.cooperates ? tiling.group[0] : 1});
  define({"GROUP_Y", tiling.cooperates ? tiling.group[1] : 1});
  for (const Macro& macro : macros) define(macro);
  include(kParameters);
  include(kPrelude);
  if (!epilogue.empty()) {
    include(kFormulas);
    include({"epilogue", epilogue});
  }
  for (const SourceFile& file : text.files) include(file);
  return source;
}

}  // namespace allot::opencl
