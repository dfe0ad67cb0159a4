// Regular expressions over bytes. They are RE2's, which takes linear time and no stack on a line of any length.
#pragma once

#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "core/numbers.h"

namespace re2 {
class RE2;
}  // namespace re2

namespace allot::rknn {

// The views last as long as the pattern and the text.
struct Match {
  std::map<std::string_view, std::string_view> groups;  // Every named group. One that took no part is empty.
  std::string_view rest;                                // The text after the match.

  std::string_view operator[](std::string_view group) const {
    const auto found = groups.find(group);
    return found == groups.end() ? std::string_view() : found->second;
  }
};

class Pattern {
 public:
  explicit Pattern(std::string_view expression);

  // The first match anywhere in `text`.
  std::optional<Match> Find(std::string_view text) const;
  void ReplaceAll(std::string& text, std::string_view replacement) const;

 private:
  std::shared_ptr<const re2::RE2> compiled_;
};

// Tries many expressions in one pass.
class PatternSet {
 public:
  explicit PatternSet(std::span<const std::string_view> expressions);

  // The position of the first expression that `text` matches.
  std::optional<size_t> FirstMatching(std::string_view text) const;

 private:
  struct Compiled;
  std::shared_ptr<const Compiled> compiled_;
};

// The number that starts `text`, if there is one and T can hold it.
template <typename T>
std::optional<T> LeadingNumber(std::string_view text) {
  T value{};
  if (FromChars(text.data(), text.data() + text.size(), value).ec != std::errc()) return std::nullopt;
  return value;
}

}  // namespace allot::rknn
