// What the parts of the native module share.
#pragma once

#include <nanobind/nanobind.h>

#include <stdexcept>

#include "allot/log.h"
#include "allot/status.h"

namespace allot::python {

// Becomes allot.Error.
struct Failure : std::runtime_error {
  using std::runtime_error::runtime_error;
};

inline void Check(const Status& status) {
  if (!status.ok()) throw Failure(Printable(status.error()));
}

template <typename T>
T ValueOf(Result<T> result) {
  Check(result.status());
  return *std::move(result);
}

void DefineBuilder(nanobind::module_& module);

}  // namespace allot::python
