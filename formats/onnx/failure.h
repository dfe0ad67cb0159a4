// The importer is a few hundred small steps of which each can fail, so within this folder a failure is thrown. It is
// caught for each operator, and never leaves the folder.
#pragma once

#include "core/error.h"

namespace allot::onnx {

struct Failure {
  Error error;
};

// For what is valid ONNX, but beyond Allot. It makes the operator an unsupported one.
template <typename... Args>
[[noreturn]] void Refuse(fmt::format_string<Args...> format, Args&&... args) {
  throw Failure{MakeError(ErrorCode::kUnsupported, format, std::forward<Args>(args)...)};
}

// For what any valid model meets.
template <typename... Args>
void Require(bool holds, fmt::format_string<Args...> format, Args&&... args) {
  if (!holds) throw Failure{MakeError(ErrorCode::kInvalidModel, format, std::forward<Args>(args)...)};
}

inline void Take(const Status& status) {
  if (!status.ok()) throw Failure{status.error()};
}

template <typename T>
T Take(Result<T> result) {
  Take(result.status());
  return *std::move(result);
}

template <typename Body>
auto Caught(const Body& body) -> decltype(body()) {
  try {
    return body();
  } catch (const Failure& failure) {
    return failure.error;
  }
}

}  // namespace allot::onnx
