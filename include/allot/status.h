// Errors as values. No function of Allot throws, exits or aborts.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace allot {

enum class ErrorCode {
  kInvalidArgument,  // An option or a call makes no sense.
  kInvalidModel,     // The model is damaged or contradicts itself.
  kInvalidInput,     // An input file, shape or value does not fit the model.
  kUnsupported,      // The model is valid, but needs something that Allot or the chosen delegates lack.
  kIo,               // A file could not be read or written.
  kOutOfMemory,      // Memory ran out, or a size is above Allot's limits.
  kDevice,           // A delegate or its driver failed.
  kCancelled,
  kInternal,
};

struct Error {
  ErrorCode code = ErrorCode::kInternal;
  // Names the cause. It may quote a model or a file, so pass it through `Printable` before showing it.
  std::string message;
  // Further lines, for the few errors that need them.
  std::vector<std::string> details = {};
};

// Success, which costs a null pointer, or an Error.
class [[nodiscard]] Status {
 public:
  Status() = default;
  Status(Error error) : error_(std::make_shared<const Error>(std::move(error))) {}

  bool ok() const { return error_ == nullptr; }
  // Requires !ok().
  const Error& error() const { return *error_; }

 private:
  std::shared_ptr<const Error> error_;
};

// A value or an Error.
template <typename T>
class [[nodiscard]] Result {
 public:
  Result(const T& value) : value_(value) {}
  Result(T&& value) : value_(std::move(value)) {}
  Result(Error error) : status_(std::move(error)) {}

  bool ok() const { return status_.ok(); }
  const Status& status() const { return status_; }
  // Requires !ok().
  const Error& error() const { return status_.error(); }

  // These require ok().
  T& operator*() & { return *value_; }
  const T& operator*() const& { return *value_; }
  T&& operator*() && { return *std::move(value_); }
  T* operator->() { return &*value_; }
  const T* operator->() const { return &*value_; }

 private:
  std::optional<T> value_;
  Status status_;
};

}  // namespace allot
