#include "engine/stack/usage.hpp"

#include <ctime>

#include <fmt/core.h>

namespace tfprov {
namespace {

/// Whether `text` has `folder` or a path in it. Generation 1 is not named by a path of 12.
bool names_folder(const std::string& text, const std::string& folder) {
  for (size_t at = text.find(folder); at != std::string::npos; at = text.find(folder, at + 1)) {
    const char next = text[at + folder.size()];
    if (!is_alnum(next) && next != '.') return true;
  }
  return false;
}

bool uses(const RunningProcess& process, const Path& prefix, Usage::Evidence evidence) {
  const std::string folder = fold_case(native_text(prefix));
  const auto any_names_it = [&](const Strings& texts) {
    return std::ranges::any_of(
        texts, [&](const std::string& text) { return names_folder(fold_case(text), folder); });
  };
  if (any_names_it(process.files)) return true;
  if (evidence == Usage::Evidence::Likely)
    return any_names_it(process.variables) ||
           (!process.is_part_of_this_command && any_names_it(process.arguments));
  // One may remove a stack from a shell in which it is activated.
  return !process.is_part_of_this_command &&
         (any_names_it(process.arguments) ||
          has(process.variables, fmt::format("{}={}", kPrefixVariable, prefix.string())));
}

}  // namespace

void write_pin(const GenerationPaths& paths) {
  constexpr int64_t kLongAgo = 315'619'200;  // 1980, the earliest time that a zip can hold.
  File::create(paths.pin()).set_modified(kLongAgo);
}

void record_use(const GenerationPaths& paths) {
  touch(paths.pin());
}

uint64_t days_since_use(const GenerationPaths& paths) {
  const int64_t used = stamp_of(paths.pin()).value_or(FileStamp{}).modified_ns / 1'000'000'000;
  return static_cast<uint64_t>(std::max<int64_t>(0, std::time(nullptr) - used) / (24 * 3600));
}

std::optional<std::string> Usage::running_in(const GenerationPaths& paths, Evidence evidence,
                                             std::vector<FileLock>& pins) {
  if (!processes_) processes_ = running_processes();
  for (const RunningProcess& process : *processes_) {
    if (uses(process, paths.prefix, evidence))
      return fmt::format("{} (process {})", process.name, process.id);
  }
  if (!fs::exists(paths.pin())) return std::nullopt;
  std::optional<FileLock> pin = FileLock::try_exclusive(paths.pin());
  if (!pin) return "one that `tfprov run` started, perhaps on another host";
  pins.push_back(std::move(*pin));
  return std::nullopt;
}

}  // namespace tfprov
