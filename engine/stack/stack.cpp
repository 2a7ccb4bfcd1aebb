#include "engine/stack/stack.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/system.hpp"
#include "base/yaml.hpp"

namespace tfprov {
namespace {

constexpr Format kStackFormat{
    "stack", 1, "delete this file and apply the manifest again; the generations stay"};
constexpr Format kAddressFormat{"address", 1, "delete it and apply the stack again"};

bool has_pointer(const Path& folder) {
  return fs::exists(Stack{folder}.pointer());
}

/// The next apply lists them again.
void find_generations(Stack& stack) {
  for (const Path& folder : stack.unlisted_entries()) {
    const uint64_t number = parse_number(folder.filename().string()).value_or(0);
    const GenerationPaths paths = stack.paths(number);
    if (paths.prefix != folder || !paths.is_in_place() || !fs::exists(paths.record())) continue;
    stack.generations.push_back(number);
    std::error_code no_link;
    if (fs::equivalent(stack.folder / "current", folder, no_link)) stack.way_back = {number};
  }
  std::ranges::sort(stack.generations);
}

void require_usable_path(const Path& folder) {
  const auto refuse = [&](const std::string& what) {
    fail_at({folder.string()}, what, "choose another --prefix or TFPROV_HOME");
  };
  if (folder.string().find_first_of(std::string{kPathListSeparator, '\r', '\n'}) !=
      std::string::npos)
    refuse(fmt::format("PATH cannot hold a folder with a {}colon or a line break in its name",
                       Platform::host().is_windows() ? "semi" : ""));
  if (!is_utf8(folder.string())) refuse("the path of a stack must be text in UTF-8");
}

}  // namespace

Stack Stack::read(const Path& folder) {
  Stack stack{.folder = folder};
  if (!has_pointer(folder)) {
    find_generations(stack);
    return stack;
  }
  read_document(kStackFormat, stack.pointer(), [&](const Json& json) {
    json.at("name").get_to(stack.name);
    stack.manifest = json.at("manifest").get<std::string>();
    json.at("active").get_to(stack.active);
    json.at("generations").get_to(stack.generations);
    // Up to 0.2, the way back went by the numbers.
    stack.way_back = json.value(
        "way_back",
        std::vector(stack.generations.begin(), std::ranges::find(stack.generations, stack.active)));
  });
  // Deleting an old generation's folder is a fair way to free its space.
  std::erase_if(stack.generations, [&](uint64_t number) {
    return number != stack.active && !fs::exists(stack.paths(number).prefix);
  });
  std::erase_if(stack.way_back, [&](uint64_t number) { return !has(stack.generations, number); });
  return stack;
}

std::string Stack::text() const {
  return document_text(kStackFormat, {{"name", name},
                                      {"manifest", manifest.string()},
                                      {"active", active},
                                      {"generations", generations},
                                      {"way_back", way_back}});
}

GenerationPaths Stack::paths(uint64_t generation) const {
  return {folder / "generations" / std::to_string(generation)};
}

Generation Stack::generation(uint64_t number) const {
  return paths(number).is_in_place() ? Generation::read(paths(number))
                                     : Generation{.paths = paths(number)};
}

uint64_t Stack::next_generation() const {
  uint64_t number = generations.empty() ? 1 : generations.back() + 1;
  while (is_occupied(paths(number).prefix) && !has(leftovers(), number)) ++number;
  return number;
}

std::vector<uint64_t> Stack::leftovers() const {
  std::vector<uint64_t> numbers;
  const std::string text = read_file_if_present(unfinished_list()).value_or("");
  // Only whole lines: a write that was cut short might name another generation.
  for (const std::string_view line :
       words(std::string_view(text).substr(0, text.rfind('\n') + 1))) {
    const std::optional<uint64_t> number = parse_number(line);
    if (number && !has(generations, *number)) numbers.push_back(*number);
  }
  return numbers;
}

std::vector<Path> Stack::unlisted_entries() const {
  std::vector<Path> entries = list_folder(folder / "generations");
  for (const std::vector<uint64_t>& numbers : {generations, leftovers()}) {
    for (const uint64_t number : numbers) std::erase(entries, paths(number).prefix);
  }
  return entries;
}

std::vector<Path> Stacks::folders_of(const std::string& name) const {
  std::vector<Path> folders;
  if (fs::exists(address_file(name))) {
    read_document(kAddressFormat, address_file(name), [&](const Json& json) {
      folders.emplace_back(json.at("folder").get<std::string>());
      for (const std::string& other : texts_at(json, "others")) folders.emplace_back(other);
      // Up to 0.2, a stack in the usual place came first.
      if (!json.contains("others")) folders.insert(folders.begin(), folder_ / name);
    });
  }
  if (!tfprov::has(folders, folder_ / name)) folders.push_back(folder_ / name);
  return folders;
}

std::string Stacks::address_text(const std::vector<Path>& folders) {
  Strings others;
  for (size_t i = 1; i < folders.size(); ++i) others.push_back(folders[i].string());
  return document_text(kAddressFormat, {{"folder", folders.at(0).string()}, {"others", others}});
}

Path Stacks::folder_of(const std::string& name) const {
  const std::vector<Path> folders = folders_of(name);
  auto found = std::ranges::find_if(folders, has_pointer);
  if (found == folders.end()) {
    found = std::ranges::find_if(
        folders, [](const Path& folder) { return !Stack::read(folder).generations.empty(); });
  }
  return found == folders.end() ? folder_ / name : *found;
}

std::vector<Stack> Stacks::every_folder() const {
  std::vector<Stack> stacks;
  for (const Path& entry : list_folder(folder_)) {
    for (const Path& folder : folders_of(entry.filename().string())) {
      if (!std::ranges::contains(stacks, folder, &Stack::folder))
        stacks.push_back(Stack::read(folder));
    }
  }
  return stacks;
}

std::vector<Stack> Stacks::all() const {
  std::vector<Stack> stacks = every_folder();
  std::erase_if(stacks, [](const Stack& stack) { return stack.active == 0; });
  return stacks;
}

std::vector<Stack> Stacks::without_pointer() const {
  std::vector<Stack> stacks = every_folder();
  std::erase_if(stacks,
                [](const Stack& stack) { return stack.active != 0 || stack.generations.empty(); });
  return stacks;
}

bool Stacks::has(const std::string& name) const {
  std::error_code closed;
  return is_stack_name(name) && fs::exists(folder_ / name, closed) && has_pointer(folder_of(name));
}

Stack Stacks::find(const std::string& reference) const {
  const Path path = reference;
  const bool is_manifest = fs::is_regular_file(path);
  const bool looks_like_manifest = path.extension() == ".yaml" || path.extension() == ".yml";
  if (is_stack_name(reference) && !(is_manifest && looks_like_manifest)) {
    if (Stack stack = Stack::read(folder_of(reference)); stack.active != 0) return stack;
  }
  if (is_manifest) {
    if (std::optional<Stack> stack = applied_from(manifest_path(path), read_manifest_name(path)))
      return std::move(*stack);
    fail_at({reference}, "this manifest has not been applied", "run `tfprov apply` on it first");
  }
  if (has_pointer(path)) return Stack::read(fs::canonical(path));

  Strings names;
  for (const Stack& stack : all()) names.push_back(stack.name);
  throw Error({.code = ErrorCode::Usage,
               .what = fmt::format("there is no stack or manifest `{}`", reference),
               .remedy = names.empty() ? "make one with `tfprov apply MANIFEST`"
                                       : suggest(reference, names)});
}

std::optional<Stack> Stacks::applied_from(const Path& manifest, const std::string& name) const {
  for (const Path& folder : folders_of(name)) {
    if (Stack stack = Stack::read(folder); stack.manifest == manifest) return stack;
  }
  return std::nullopt;
}

std::string Stacks::reference_to(const Stack& stack) const {
  return folder_of(stack.name) == stack.folder ? stack.name : stack.folder.string();
}

Path Stacks::folder_for(const Manifest& manifest, const std::optional<Path>& prefix) const {
  Path folder;
  if (prefix) {
    folder = fs::weakly_canonical(fs::absolute(*prefix) / "x").parent_path();
    if (fs::exists(folder) && !fs::exists(Stack{folder}.writer_lock()) &&
        !(fs::is_directory(folder) && list_folder(folder).empty())) {
      fail_at({"--prefix"}, fmt::format("{} is neither empty nor a stack", folder.string()),
              "give a new or empty folder");
    }
  } else {
    const std::optional<Stack> own = applied_from(manifest.path, manifest.name);
    folder = own ? own->folder : folder_of(manifest.name);
  }
  require_usable_path(folder);
  return folder;
}

void require_owner(const Stack& stack, const Manifest& manifest) {
  if (stack.active == 0 || stack.manifest == manifest.path) return;
  throw Error(
      {.code = ErrorCode::Usage,
       .what = fmt::format("the stack {} belongs to another manifest", stack.name),
       .cause = "it was applied from " + stack.manifest.string(),
       .remedy = "give this manifest a `name:` of its own, or take the stack over with --replace"});
}

}  // namespace tfprov
