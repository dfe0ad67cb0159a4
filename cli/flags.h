// Declaring a command's options. CLI11 parses them, and is kept to one file because it is slow to compile.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "allot/status.h"

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
class Option;
}  // namespace CLI

namespace allot::cli {

// One declared option.
class Flag {
 public:
  explicit Flag(CLI::Option* option) : option_(option) {}

  Flag& Required();
  // It may be given more than once.
  Flag& Repeatable();
  // For a positional argument: it takes all that follow.
  Flag& Many();
  // It is repeatable, and each value is split at its commas.
  Flag& List();
  // For these two, `other` must be declared already.
  Flag& Excludes(const std::string& other);
  Flag& Needs(const std::string& other);
  Flag& Hidden();
  // It may be given more than once, and only the last value is parsed.
  Flag& LastCounts();
  // It takes a value only after an equals sign, and gets "true" without one.
  Flag& ValueOptional();
  // It is parsed as it is met, and not in the order of declaration.
  Flag& InOrder();

 private:
  CLI::Option* option_;
};

// A `name` is "--option", "-o,--option", or for a positional argument a word in capitals. `what` stands for the value
// in the help. Targets must outlive the parsing.
class Flags {
 public:
  // Its error's message says what is wrong with the value.
  using Parser = std::function<Status(const std::string&)>;

  explicit Flags(CLI::App& command) : command_(command) {}

  // The heading in the help of the options that follow.
  void Group(std::string heading) { group_ = std::move(heading); }

  Flag Switch(const std::string& name, bool& target, const std::string& help);
  // `action` is told how often the switch was given, if at all.
  Flag Switch(const std::string& name, std::function<void(int)> action, const std::string& help);
  // These two refuse an empty value.
  Flag Text(const std::string& name, const std::string& what, std::string& target, const std::string& help);
  Flag Texts(const std::string& name, const std::string& what, std::vector<std::string>& target,
             const std::string& help);
  // `target` is a number, or an optional one.
  template <typename Target>
  Flag Integer(const std::string& name, Target& target, int min, int max, const std::string& help);
  template <typename Target>
  Flag Number(const std::string& name, Target& target, double min, double max, const std::string& help);
  // One of `words` in any letter case. `chosen` is told its position.
  Flag Choice(const std::string& name, std::vector<std::string> words, std::function<void(size_t)> chosen,
              const std::string& help);
  Flag Parsed(const std::string& name, const std::string& what, Parser parser, const std::string& help);

 private:
  CLI::App& command_;
  std::string group_ = "Options";
};

// All of `text`, from `min` to `max`.
Result<double> ParseNumber(const std::string& text, double min, double max);
Result<int> ParseInteger(const std::string& text, int min, int max);

// Passes on an error, or stores a value.
template <typename Value, typename Target>
Status Store(const Result<Value>& parsed, Target& target) {
  if (parsed.ok()) target = static_cast<Target>(*parsed);
  return parsed.status();
}

template <typename Target>
Flag Flags::Integer(const std::string& name, Target& target, int min, int max, const std::string& help) {
  return Parsed(
      name, "N", [=, &target](const std::string& text) { return Store(ParseInteger(text, min, max), target); }, help);
}

template <typename Target>
Flag Flags::Number(const std::string& name, Target& target, double min, double max, const std::string& help) {
  return Parsed(
      name, "X", [=, &target](const std::string& text) { return Store(ParseNumber(text, min, max), target); }, help);
}

class Command;

// The command that the arguments name, with its options set. Null if they asked for help or the version, which has
// then been printed.
Result<Command*> ParseArguments(int argc, const char* const* argv, std::span<const std::unique_ptr<Command>> commands);

}  // namespace allot::cli
