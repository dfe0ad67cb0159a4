#pragma once

#include <toml++/toml.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "allot/status.h"

namespace allot::npu {

// `origin` names the file in errors.
Result<toml::table> ParseToml(std::string_view text, const std::string& origin);

// Reads one table of a TOML file. The first problem in the file is kept in a Status that all its sections share,
// with file and line, and reading goes on with defaults; so a reader needs to check only once, at its end.
class TomlSection {
 public:
  TomlSection(const toml::table& table, Status& status) : table_(table), status_(status) {}

  std::vector<std::string> Keys() const;
  bool Has(const std::string& key);
  // Whether the key was set in another file than this table was.
  bool Inherits(const std::string& key) const;
  // For keys that are read elsewhere.
  void Allow(const std::vector<std::string>& keys);

  // Reports a key `format` with another value.
  void CheckFormat(int version);

  // Each of these reports a key that is missing.
  std::string Text(const std::string& key);
  bool Switch(const std::string& key);
  double Number(const std::string& key);
  double Positive(const std::string& key);
  double NonNegative(const std::string& key);
  std::vector<std::string> Texts(const std::string& key);
  std::vector<double> Numbers(const std::string& key);
  TomlSection Section(const std::string& key);
  // One table, or a list of them.
  std::vector<TomlSection> Sections(const std::string& key);

  // Reports `word`, found under `key`, unless it is among `known`, and returns its position there.
  std::optional<size_t> Lookup(const std::string& key, std::string_view what, const std::string& word,
                               std::span<const std::string> known);
  // Reports a key that nobody asked for, which is most likely misspelled. It goes before a missing one, for that
  // reason.
  void RejectOtherKeys();
  void Report(const std::string& key, std::string_view problem);
  void ReportMissing(const std::string& key, std::string_view problem);

 private:
  const toml::node* Find(const std::string& key);
  template <typename T>
  T Value(const std::string& key, const toml::node* node, std::string_view kind);
  template <typename T>
  std::vector<T> List(const std::string& key, std::string_view kind);

  const toml::table& table_;
  Status& status_;
  std::vector<std::string> asked_;
  bool reported_missing_ = false;
};

}  // namespace allot::npu
