#include "engine/stack/receipt.hpp"

#include <fmt/core.h>

#include "base/system.hpp"
#include "cache/hash.hpp"
#include "engine/stack/hand_changes.hpp"
#include "engine/stack/shadows.hpp"

namespace tfprov {
namespace {

std::string identity_of(const Path& file) {
  return fs::exists(file) ? content_identity(file) : "";
}

}  // namespace

Receipt::Receipt(const Path& home, const Path& manifest, std::string circumstances)
    : manifest_(manifest_path(manifest)),
      file_(home / "cache/v1/receipts" / content_digest(manifest_.string())),
      circumstances_(std::move(circumstances)) {
  // Taken now, so that an edit during the apply is not mistaken for what was applied.
  circumstances_ += fs::is_regular_file(manifest_) ? content_digest_of_file(manifest_) : "";
}

std::string Receipt::state_of(const Stacks& stacks, const Stack& stack,
                              const std::vector<Path>& watched) const {
  const GenerationPaths paths = stack.paths(stack.active);
  Strings parts{circumstances_,
                identity_of(own_executable()),
                identity_of(Manifest{.path = manifest_}.lock_path()),
                identity_of(paths.record()),
                stack.manifest.string(),
                stacks.reference_to(stack),
                Shadows::in(paths).identity(),
                fmt::format("{} {} {} {} {}", stack.active, paths.is_in_place(),
                            fs::exists(stack.login_journal()), fs::exists(stack.folder / "bin"),
                            fs::exists(stack.unfinished_list()))};
  for (const Path& folder : watched) parts.push_back(std::to_string(folder_time_ns(folder)));
  return content_digest(join(parts, "\n"));
}

// Its lines are the stack's folder, the state, the machine, and then the watched folders.
std::optional<Stack> Receipt::stack(const Stacks& stacks, const GpuQuery& machine) const {
  const std::string text = read_file_if_present(file_).value_or("");
  const std::vector<std::string_view> lines = split(text, '\n');
  if (lines.size() < 3) return std::nullopt;
  Stack stack = Stack::read(lines[0]);
  if (stack.active == 0 || state_of(stacks, stack, {lines.begin() + 3, lines.end()}) != lines[1] ||
      (!lines[2].empty() && machine().str() != lines[2]))
    return std::nullopt;
  return stack;
}

void Receipt::write(const Stacks& stacks, const Stack& stack, const std::string& machine,
                    const std::function<bool()>& is_current) const {
  const std::vector<Path> watched = watched_folders(stack.paths(stack.active));
  std::string text = join({stack.folder.string(), state_of(stacks, stack, watched), machine}, "\n");
  for (const Path& folder : watched) text += "\n" + folder.string();
  try {
    if (read_file_if_present(file_) != text && is_current())
      replace_file(file_, text, Durability::Cached);
  } catch (const fs::filesystem_error&) {
    return;  // The next apply takes the long way.
  }
}

}  // namespace tfprov
