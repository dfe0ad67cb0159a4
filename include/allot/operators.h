// The operators that a program links. docs/library.md has an example.
#pragma once

#include <cstddef>
#include <span>

namespace allot {

struct Operator;

template <size_t Size>
struct OperatorName {
  consteval OperatorName(const char (&name)[Size]) {
    for (size_t i = 0; i < Size; ++i) text[i] = name[i];
  }
  char text[Size];
};

namespace kernels {
template <OperatorName Name>
Operator MakeOperator();
}  // namespace kernels

class OperatorSet {
 public:
  using Maker = Operator (*)();

  static OperatorSet All();
  // Only these, as in Of<"CONV_2D", "SOFTMAX">(); `allot ops --for MODEL` writes the call. The linker drops the others
  // from a program that links the static library and gives this set wherever it loads a model. A name that Allot does
  // not have is an undefined symbol.
  template <OperatorName... Names>
  static OperatorSet Of() {
    static constexpr Maker kMakers[] = {kernels::MakeOperator<Names>..., nullptr};
    return OperatorSet({kMakers, sizeof...(Names)});
  }

  std::span<const Maker> makers() const { return makers_; }

 private:
  explicit OperatorSet(std::span<const Maker> makers) : makers_(makers) {}

  std::span<const Maker> makers_;
};

}  // namespace allot
