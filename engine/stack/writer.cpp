#include "engine/stack/writer.hpp"

#include <fmt/core.h>

#include "engine/stack/launchers.hpp"
#include "engine/stack/usage.hpp"

namespace tfprov {
namespace {

FileLock lock_folder(const Path& folder, Progress& progress) {
  const Path file = Stack{folder}.writer_lock();
  while (true) {
    fs::create_directories(folder);
    std::optional<FileLock> lock = FileLock::try_exclusive(file);
    if (!lock) {
      progress.say("Waiting for another tfprov that is changing " + folder.string());
      lock = FileLock::exclusive(file);
    }
    if (!lock->orphaned()) return std::move(*lock);  // Otherwise `remove` got there first.
  }
}

}  // namespace

StackWriter::StackWriter(const WritableStacks& stacks, const Path& folder)
    : stacks_(stacks),
      lock_(lock_folder(folder, stacks.progress_)),
      stack_(Stack::read(folder)),
      rescue_(folder, stacks.caches_, stacks.progress_) {
  empty_trash();
  for (const uint64_t number : stack_.leftovers()) {
    // One that has no list was never complete, or had been gone through already.
    if (fs::exists(stack_.paths(number).files())) rescue_.take_users_files(stack_.paths(number));
  }
  delete_leftovers();
}

StackWriter::~StackWriter() {
  try {
    // Read again: a switch that failed late may have replaced the pointer all the same.
    stack_ = Stack::read(stack_.folder);
    delete_leftovers();
    if (stack_.generations.empty()) delete_stack();
  } catch (const std::exception&) {
    return;  // The next writer tries again.
  }
}

void StackWriter::mark_unfinished(const std::vector<uint64_t>& numbers) const {
  delete_leftovers();
  std::string text;
  for (const uint64_t number : numbers) text += fmt::format("{}\n", number);
  write_new_file(stack_.unfinished_list(), text);
}

void StackWriter::delete_leftovers() const {
  if (!fs::exists(stack_.unfinished_list())) return;
  for (const uint64_t number : stack_.leftovers()) fs::remove_all(stack_.paths(number).prefix);
  fs::remove(stack_.unfinished_list());
}

void StackWriter::write_pointer(Stack next) {
  replace_file(next.pointer(), next.text(), Durability::Synced);
  stack_ = std::move(next);
}

uint64_t StackWriter::begin_generation() {
  const uint64_t number = stack_.next_generation();
  mark_unfinished({number});
  return number;
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): it takes a writer to call it.
void StackWriter::record(const Generation& generation, Durability durability) const {
  replace_file(generation.paths.record(), generation.text(), durability);
}

void StackWriter::switch_to(uint64_t generation, const std::string& name, const Path& manifest) {
  Stack next = stack_;
  next.name = name;
  next.manifest = manifest;
  next.active = generation;
  if (!has(next.generations, generation)) next.generations.push_back(generation);
  if (const auto earlier = std::ranges::find(next.way_back, generation);
      earlier != next.way_back.end()) {
    next.way_back.erase(earlier, next.way_back.end());
  } else if (stack_.active != 0 && stack_.active != generation) {
    next.way_back.push_back(stack_.active);
  }
  if (stack_.active != generation && stacks_.is_shared(stack_))
    record_use(stack_.paths(stack_.active));
  if (next.active != stack_.active || next.name != stack_.name || next.manifest != stack_.manifest)
    write_pointer(std::move(next));
  publish_launchers(stack_.paths(generation), rescue_);
  delete_leftovers();
}

void StackWriter::delete_generations(const std::vector<uint64_t>& numbers,
                                     std::vector<FileLock> pins) {
  if (numbers.empty()) return;
  Stack next = stack_;
  for (const uint64_t number : numbers) {
    rescue_.take_users_files(stack_.paths(number));
    std::erase(next.generations, number);
    std::erase(next.way_back, number);
  }
  mark_unfinished(numbers);
  write_pointer(std::move(next));
  pins.clear();  // Windows cannot delete a folder in which a file is open.
  delete_leftovers();
}

void StackWriter::remove(const std::function<void()>& first) {
  std::vector<FileLock> pins;
  Usage usage;
  for (const uint64_t number : stack_.generations) {
    if (const auto user = usage.running_in(stack_.paths(number), Usage::Evidence::Certain, pins)) {
      throw Error(
          {.what = fmt::format("cannot remove {}", stack_.name),
           .cause = fmt::format("a program is running in its generation {}: {}", number, *user),
           .remedy = "wait for it to end, or stop it"});
    }
  }
  first();
  for (const uint64_t number : stack_.generations) rescue_.take_users_files(stack_.paths(number));
  mark_unfinished(stack_.generations);
  // The pointer goes first, so that a killed removal leaves no half of a stack.
  fs::remove(stack_.pointer());
  sync_folder(stack_.folder);
  stack_.generations.clear();
  pins.clear();
  delete_leftovers();
}

void StackWriter::delete_stack() {
  withdraw_launchers(stack_.folder);
  std::error_code holds_the_users_files;
  fs::remove(stack_.folder / "generations", holds_the_users_files);
  // The next writer has the journal to undo. And with its lock, the folder can be a stack again.
  if (fs::exists(stack_.login_journal()) || fs::exists(rescue_.folder()) || holds_the_users_files)
    return;
  fs::remove(stack_.writer_lock());
  lock_.reset();
  fs::remove(stack_.folder, holds_the_users_files);
}

void WritableStacks::change_folders(const std::string& name,
                                    const std::function<void(std::vector<Path>&)>& change) const {
  const auto changed = [&] {
    std::vector<Path> folders = folders_of(name);
    change(folders);
    if (!tfprov::has(folders, folder_ / name)) folders.push_back(folder_ / name);
    return folders;
  };
  if (changed() == folders_of(name)) return;
  fs::create_directories(folder_ / name);
  const EditLock lock(address_file(name));
  if (const std::vector<Path> folders = changed(); folders.size() > 1) {
    replace_file(address_file(name), address_text(folders), Durability::Synced);
  } else {
    fs::remove(address_file(name));
  }
}

void WritableStacks::remember(const Stack& stack, Claim claim) const {
  change_folders(stack.name, [&](std::vector<Path>& folders) {
    const Stack named = Stack::read(folder_of(stack.name));
    if (claim == Claim::TakeOver || named.active == 0 || named.manifest == stack.manifest) {
      std::erase(folders, stack.folder);
      folders.insert(folders.begin(), stack.folder);
    } else if (!tfprov::has(folders, stack.folder)) {
      folders.push_back(stack.folder);
    }
  });
}

void WritableStacks::forget(const Stack& stack) const {
  if (!is_stack_name(stack.name)) return;
  change_folders(stack.name,
                 [&](std::vector<Path>& folders) { std::erase(folders, stack.folder); });
  std::error_code still_in_use;
  fs::remove(folder_ / stack.name, still_in_use);
}

void WritableStacks::sweep() const {
  for (const Path& folder : list_folder(folder_)) {
    const Stack stack{folder};
    if (!fs::is_directory(folder) || fs::exists(stack.pointer()) ||
        !fs::exists(stack.writer_lock()) || !FileLock::try_exclusive(stack.writer_lock()))
      continue;
    const StackWriter deletes_what_is_left(*this, folder);
  }
}

// NOLINTNEXTLINE(readability-convert-member-functions-to-static): as StackWriter::record.
void WritableStacks::record_checks(const Generation& generation) const {
  replace_file(generation.paths.record(), generation.text(), Durability::Synced);
}

}  // namespace tfprov
