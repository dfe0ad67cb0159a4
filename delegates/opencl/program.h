// What the driver's compiler is given.
#pragma once

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "allot/tensor.h"
#include "delegates/opencl/tiling.h"

namespace allot::opencl {

// A file of kernels/, embedded in the library.
struct SourceFile {
  std::string_view name;
  std::string_view text;
};

// A kernel before its types and its tiling are known.
struct Template {
  const char* kernel;
  std::vector<SourceFile> files;
};

// How the elements of a tensor are stored on the device: "half". bool is "uchar".
std::string_view TypeName(DataType type);
// What arithmetic on such elements is done in: float32, int32 or int64.
DataType NumberType(DataType stored);

// Its value is Allot's own text, and never a model's.
struct Macro {
  Macro(std::string_view macro, std::string_view text) : name(macro), value(text) {}
  Macro(std::string_view macro, DataType type) : Macro(macro, TypeName(type)) {}
  Macro(std::string_view macro, int number) : Macro(macro, std::to_string(number)) {}

  std::string_view name;
  std::string value;
};

// One kernel. Some drivers compile every kernel of a program, whether it is used or not.
struct Program {
  Program(Template parts, const Tiling& tiles, std::vector<Macro> definitions = {})
      : text(std::move(parts)), tiling(tiles), macros(std::move(definitions)) {}

  Template text;
  Tiling tiling;
  std::vector<Macro> macros;
  std::string epilogue;

  // The macros, prelude.cl, the epilogue with formulas.cl, and the template.
  std::string Source() const;
};

}  // namespace allot::opencl
