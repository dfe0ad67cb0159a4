#include "allot/tools/builder.h"

#include <nanobind/stl/array.h>
#include <nanobind/stl/map.h>
#include <nanobind/stl/string.h>
#include <nanobind/stl/variant.h>
#include <nanobind/stl/vector.h>

#include "allot/tools/edit.h"
#include "bindings/python/native.h"

namespace nb = nanobind;

namespace allot::python {
namespace {

using Names = std::vector<std::string>;
using Floats = std::vector<float>;

DataType TypeNamed(const std::string& name) {
  for (int type = 0; type <= static_cast<int>(DataType::kString); ++type) {
    if (Name(static_cast<DataType>(type)) == name) return static_cast<DataType>(type);
  }
  throw Failure("a tensor cannot be of type " + Printable(name));
}

// From the dataclass BoxAxis.
BoxDecoding::Axis AxisFrom(nb::handle axis) {
  const auto text = [&](const char* name) { return nb::cast<std::string>(axis.attr(name)); };
  const auto list = [&](const char* name) { return nb::cast<Floats>(axis.attr(name)); };
  return {.centre_function = {text("centre_function"), nb::cast<float>(axis.attr("centre_operand"))},
          .gain = list("gain"),
          .origin = list("origin"),
          .centre_scale = list("centre_scale"),
          .size_function = {text("size_function"), nb::cast<float>(axis.attr("size_operand"))},
          .prior = list("prior"),
          .prior_function = text("prior_function"),
          .size_scale = list("size_scale")};
}

}  // namespace

void DefineBuilder(nb::module_& module) {
  nb::class_<ModelBuilder>(module, "Builder")
      .def(nb::init<>())
      .def("add_buffer",
           [](ModelBuilder& builder, const std::string& name, const nb::bytes& bytes) {
             Check(builder.AddBuffer(name, std::as_bytes(std::span(bytes.c_str(), bytes.size()))));
           })
      .def("add_tensor",
           [](ModelBuilder& builder, const std::string& name, const std::string& type, const Shape& shape,
              const Floats& scales, const std::vector<int32_t>& zero_points, int axis, const std::string& buffer) {
             return ValueOf(builder.AddTensor({name, TypeNamed(type), shape, {scales, zero_points, axis}}, buffer));
           })
      .def("add_operator",
           [](ModelBuilder& builder, const std::string& type, bool custom, const Names& inputs, const Names& outputs,
              const OperatorOptions& options) {
             Check(custom ? builder.AddCustomOperator(type, inputs, outputs, options)
                          : builder.AddOperator(type, inputs, outputs, options));
           })
      .def("add_box_decoding",
           [](ModelBuilder& builder, nb::handle x, nb::handle y, bool after_logistic,
              const std::array<std::string, 4>& encodings) {
             return ValueOf(builder.AddBoxDecoding({AxisFrom(x), AxisFrom(y), after_logistic}, encodings));
           })
      .def("build", [](const ModelBuilder& builder, const Names& inputs, const Names& outputs) {
        const std::vector<std::byte> file = ValueOf(EncodeModel(ValueOf(builder.Build(inputs, outputs))));
        return nb::bytes(file.data(), file.size());
      });
}

}  // namespace allot::python
