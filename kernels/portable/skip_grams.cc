#include "kernels/portable/skip_grams.h"

#include <algorithm>

#include "core/error.h"

namespace allot::kernels {
namespace {

constexpr size_t kMostWordsVisited = size_t{1} << 24;

std::vector<std::string_view> Words(std::string_view text) {
  constexpr std::string_view kSpaces = " \t\n\v\f\r";
  std::vector<std::string_view> words;
  for (size_t begin = text.find_first_not_of(kSpaces); begin != std::string_view::npos;) {
    const size_t end = std::min(text.find_first_of(kSpaces, begin), text.size());
    words.push_back(text.substr(begin, end - begin));
    begin = text.find_first_not_of(kSpaces, end);
  }
  return words;
}

}  // namespace

Result<std::vector<std::string>> SkipGrams(std::string_view text, const ops::SkipGramAttrs& attrs) {
  const std::vector<std::string_view> words = Words(text);
  std::vector<std::string> grams;
  if (std::ssize(words) < attrs.ngram_size) return grams;

  size_t visited = 0;
  for (std::vector<size_t> chosen = {0}; !chosen.empty();) {
    visited += chosen.size();
    ALLOT_REQUIRE(visited <= kMostWordsVisited, kOutOfMemory, "the n-grams of {} words are too many", words.size());
    if (attrs.include_all_ngrams || std::ssize(chosen) == attrs.ngram_size) {
      std::string& gram = grams.emplace_back();
      for (const size_t word : chosen) gram.append(gram.empty() ? "" : " ").append(words[word]);
    }
    if (std::ssize(chosen) < attrs.ngram_size && chosen.back() + 1 < words.size()) {
      chosen.push_back(chosen.back() + 1);
      continue;
    }
    // Moves the last word on, and gives up those that can go no further.
    const auto too_far = [&] {
      return chosen.size() > 1 && std::cmp_greater(chosen.back() - chosen.end()[-2] - 1, attrs.max_skip_size);
    };
    while (!chosen.empty() && (++chosen.back() == words.size() || too_far())) chosen.pop_back();
  }
  return grams;
}

}  // namespace allot::kernels
