// One-operator examples, written as rows of a table.
#pragma once

#include <any>
#include <string>
#include <vector>

#include "tests/support/graph_builder.h"

namespace allot::test {

struct Literal {
  Kind kind;
  Shape shape;
  std::vector<double> numbers;  // As they are stored: codes stay codes.
};

Literal Floats(const Shape& shape, std::vector<double> numbers);
Literal Ints(const Shape& shape, std::vector<double> numbers);
// A vector.
Literal Of(DataType type, const std::vector<double>& numbers);
Literal List(const std::vector<double>& numbers);
// 1, 2, 3 and so on.
Literal Counting(const Shape& shape, const Kind& kind = {});

struct Example {
  std::string op;
  std::vector<Literal> inputs;
  std::vector<Literal> outputs;
  std::any attributes = {};
};

// Runs each on the portable kernels, once with computed inputs and once with constant ones.
void ExpectResults(const std::vector<Example>& examples);

struct Mistake {
  std::string op;
  std::vector<Literal> inputs;
  std::string message;  // A part of it.
  std::any attributes = {};
  std::vector<Kind> outputs = {{}};
};

// Each fails to load or, where the mistake is in the data, to run.
void ExpectErrors(const std::vector<Mistake>& mistakes);

}  // namespace allot::test
