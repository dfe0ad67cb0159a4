#include "delegates/opencl/program.h"

#include <fmt/core.h>

#include "core/quantization.h"

namespace allot::opencl {
namespace {

constexpr SourceFile kParameters = {
    "parameters.h",
#include "delegates/opencl/parameters.h.inc"
};

constexpr SourceFile kPrelude = {
    "prelude.cl",
#include "delegates/opencl/prelude.cl.inc"
};

std::string_view TypeName(DataType element) {
  if (element == DataType::kFloat32) return "float";
  if (element == DataType::kInt32) return "int";
  if (element == DataType::kUInt16) return "ushort";
  return element == DataType::kInt8 ? "char" : "uchar";
}

}  // namespace

std::string Program::Source() const {
  std::string source;
  const auto define = [&](std::string_view macro, auto value) {
    source += fmt::format("#define {} {}\n", macro, value);
  };
  define("ELEMENT", TypeName(element));
  define("IS_FLOAT", element == DataType::kFloat32 ? 1 : 0);
  define("IS_QUANTIZED", IsCodeType(element) ? 1 : 0);
  define("LANES", kLanes);
  define("TILE_PIXELS", kTilePixels);
  // With #line, a build log names the file and the line as they are in the repository.
  for (const SourceFile& part : {kParameters, kPrelude, file}) {
    source += fmt::format("#line 1 \"{}\"\n{}", part.name, part.text);
  }
  return source;
}

}  // namespace allot::opencl
