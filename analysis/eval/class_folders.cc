// A folder for each class, named by its label or its index, or else in the order of the classes.
#include <algorithm>
#include <charconv>

#include "analysis/eval/dataset.h"
#include "core/error.h"
#include "core/text.h"

namespace allot::eval {
namespace {

namespace fs = std::filesystem;

std::optional<int64_t> AsIndex(const std::string& name) {
  int64_t index = 0;
  const auto [stop, problem] = std::from_chars(name.data(), name.data() + name.size(), index);
  return problem == std::errc() && stop == name.data() + name.size() && index >= 0 ? std::optional(index)
                                                                                   : std::nullopt;
}

// The folder just below `root`, or for a file of a list, the one that it is in. Empty for a file in `root` itself.
std::string FolderOf(const Sample& sample, const fs::path& root) {
  const fs::path file = sample.files[0];
  if (root.empty()) return file.parent_path().filename().string();
  const fs::path relative = file.lexically_relative(root);
  return relative.has_parent_path() ? relative.begin()->string() : "";
}

}  // namespace

Status ReadClassFolders(const EvalOptions& options, int64_t class_count, Dataset& dataset) {
  std::error_code ignored;
  const fs::path root = fs::is_directory(options.data, ignored) ? options.data : "";
  std::map<std::string, int64_t> classes;
  for (const Sample& sample : dataset.samples) classes[FolderOf(sample, root)];
  classes.erase("");
  const auto count = std::ssize(classes);
  const auto all_names = [&](const auto& test) {
    return std::ranges::all_of(classes, test, [](auto& entry) { return entry.first; });
  };
  const std::optional<ClassFinder> finder = options.labels ? std::optional(ClassFinder(*options.labels)) : std::nullopt;
  const bool are_labels = finder && all_names([&](const std::string& name) { return finder->Find(name).ok(); });
  const bool are_indices = all_names([](const std::string& name) { return AsIndex(name).has_value(); });
  if (count == 0 || (count == 1 && !are_labels)) return {};

  std::string_view rule = "by their labels";
  if (are_labels) {
    for (auto& [name, index] : classes) index = *finder->Find(name);
    dataset.class_count = options.labels->size();
  } else if (are_indices) {
    rule = "by their numbers";
    for (auto& [name, index] : classes) {
      index = *AsIndex(name);
      ALLOT_REQUIRE(index < class_count, kInvalidInput, "there is a folder '{}', but the model's classes are 0 to {}",
                    name, class_count - 1);
    }
  } else {
    // Labels that fit some folders were meant to fit all.
    if (finder && !all_names([&](const std::string& name) { return !finder->Find(name).ok(); })) {
      for (const auto& entry : classes) {
        if (const Result<int64_t> found = finder->Find(entry.first); !found.ok())
          return Within("a class folder", found.error());
      }
    }
    ALLOT_REQUIRE(count == class_count || count + 1 == class_count, kInvalidInput,
                  "'{}' has {}, such as '{}', and the model {} classes. Give --labels with the folders' names, or name "
                  "the folders by class number; if they are no classes, use --agreement",
                  options.data, Counted(count, "folder"), classes.begin()->first, class_count);
    rule = "in alphabetical order";
    for (auto& entry : classes) entry.second = dataset.class_count++;
  }
  dataset.kind = "class-folders";
  dataset.description = fmt::format("{}, matched {}", Counted(count, "class folder"), rule);
  dataset.truth = [classes, root](const Sample& sample, const Box& /*bounds*/) -> Result<Truth> {
    const auto entry = classes.find(FolderOf(sample, root));
    ALLOT_REQUIRE(entry != classes.end(), kInvalidInput, "'{}' is in no class folder", sample.name());
    return Truth{entry->second};
  };
  return {};
}

}  // namespace allot::eval
