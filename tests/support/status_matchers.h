// Assertions on Status and Result.
#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <stdexcept>
#include <string_view>
#include <utility>

#include "allot/status.h"

namespace allot::test {

template <typename StatusOrResult>
testing::AssertionResult Succeeds(const StatusOrResult& outcome) {
  if (outcome.ok()) return testing::AssertionSuccess();
  return testing::AssertionFailure() << outcome.error().message;
}

// Whether `outcome` is an error whose message has `text`, so that a test cannot pass for another reason.
template <typename StatusOrResult>
testing::AssertionResult FailsWith(const StatusOrResult& outcome, std::string_view text) {
  if (outcome.ok()) return testing::AssertionFailure() << "it succeeded";
  if (outcome.error().message.find(text) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "the message is: " << outcome.error().message;
}

// The value of a Result. An error ends the test, with its message.
template <typename T>
T ValueOf(Result<T> result) {
  if (!result.ok()) throw std::runtime_error(result.error().message);
  return *std::move(result);
}

}  // namespace allot::test
