#include "engine/link/link.hpp"

#include <set>

#include <fmt/core.h>

#include "base/threads.hpp"
#include "cache/hash.hpp"

namespace tfprov {
namespace {

using Type = FileRecord::Type;

constexpr uint64_t kLargeFile = 1 << 20;

/// Returns the digest of what it has written.
std::string copy_patched(const Placement& placement, const File& target) {
  const std::vector<Patch> patches = placement.patches ? placement.patches() : std::vector<Patch>();
  const std::unique_ptr<ByteStream> original = stream_file(placement.source);
  BufferedStream source(*original);
  ContentHasher hasher;
  const auto write = [&](std::string_view bytes) {
    hasher.add(bytes);
    target.write(bytes);
  };
  for (auto patch = patches.begin(); !source.peek(1).empty();) {
    const uint64_t unpatched =
        patch == patches.end() ? UINT64_MAX : patch->offset - source.position();
    const std::string_view bytes =
        unpatched > 0 ? source.peek(1).substr(0, unpatched) : std::string_view((patch++)->bytes);
    write(bytes);
    source.skip(std::min(bytes.size(), source.peek(bytes.size()).size()));
  }
  if (source.position() >= kLargeFile) target.start_write_back();
  return hasher.finish();
}

FileRecord write_placement(const Placement& placement, const std::string& target,
                           FileLinker& linker) {
  const FileRecord& planned = placement.file;
  FileRecord file{.path = planned.path,
                  .type = planned.type,
                  .content = planned.content,
                  .stamp = planned.stamp,
                  .executable = planned.executable,
                  .disposable = planned.disposable};
  if (file.type == Type::Folder) {
    make_folder(target);
  } else if (file.type == Type::Symlink) {
    fs::create_symlink(file.content, target);
  } else if (placement.generate) {
    const std::string bytes = placement.generate();
    const File written = File::create(target, {.executable = file.executable});
    written.write(bytes);
    file.content = content_digest(bytes);
    if (placement.is_dated_by_content) {
      constexpr size_t kSeconds = 1'000'000'000;  // A day between 1985 and 2017.
      written.set_modified(
          static_cast<int64_t>(kSeconds / 2 + std::hash<std::string>()(file.content) % kSeconds));
    }
    file.stamp = written.stamp();
  } else if (placement.patches || planned.copy ||
             file.stamp.size == 0) {  // Shared empty files would run out of links.
    const File written = File::create(target, {.executable = file.executable});
    if (file.stamp.size > 0) file.content = copy_patched(placement, written);
    written.set_modified(file.stamp.modified_ns / 1'000'000'000);
    file.stamp = written.stamp();
  } else {
    linker.link(placement.source, target, file.executable);
  }
  return file;
}

void run_script(const InstallScript& script, const Layout& layout, Progress& progress) {
  progress.say("Running the install script of " + script.owner);
  Command command = script.command;
  apply_edits(layout.activation.edits, command.environment);
  const Outcome outcome = run_captured(command);
  const std::string messages(trim(read_file_if_present(script.messages).value_or("")));
  fs::remove(script.messages);
  if (!messages.empty()) progress.say(messages);
  if (!outcome.succeeded()) {
    throw Error({.what = fmt::format("the install script of {} failed", script.owner),
                 .cause = outcome.describe(),
                 .remedy = "fix what it reports, or choose another version of the package"});
  }
}

}  // namespace

void run_scripts(const Layout& layout, Progress& progress) {
  for (const InstallScript& script : layout.scripts) run_script(script, layout, progress);
}

void accept_changes(const Path& folder, FileList& files) {
  for (const FileRecord* changed : find_damage(folder, files, Scrutiny::Stamps)) {
    FileRecord& file = files[static_cast<size_t>(changed - files.data())];
    if (const std::optional<FileStamp> stamp = stamp_of(folder / file.path)) {
      file = {.path = file.path,
              .content = content_digest_of_file(folder / file.path),
              .stamp = *stamp};
    } else {
      file.disposable = true;
    }
  }
  for (std::string& path : find_unlisted(folder, files))
    files.push_back({.path = std::move(path), .disposable = true});
}

FileList link_files(const Layout& layout, const Path& folder) {
  std::vector<const Placement*> placements;
  placements.reserve(layout.placements().size());
  for (const auto& entry : layout.placements()) placements.push_back(&entry.second);
  fs::create_directories(folder);

  // Large copies go first, so that the disk writes them while the rest is linked. The rest go in
  // runs of neighbours, so that threads seldom wait for one another's folder.
  constexpr size_t kRun = 512;
  const auto is_large_copy = [](const Placement* p) {
    return (p->patches || p->file.copy) && p->file.stamp.size >= kLargeFile;
  };
  std::vector<size_t> large;
  for (size_t i = 0; i < placements.size(); ++i) {
    if (is_large_copy(placements[i])) large.push_back(i);
  }
  FileList files(placements.size());
  const std::string front = (folder / "").string();
  parallel_for(large.size() + (files.size() + kRun - 1) / kRun, core_count(), [&](size_t job) {
    const bool is_copy = job < large.size();
    const size_t first = is_copy ? large[job] : (job - large.size()) * kRun;
    FileLinker linker;
    std::string target;
    std::string_view made;  // The last path, whose folders exist.
    for (size_t i = first; i < std::min(files.size(), first + (is_copy ? 1 : kRun)); ++i) {
      if (is_large_copy(placements[i]) != is_copy) continue;
      const std::string& path = placements[i]->file.path;
      target.assign(front).append(path);
      const auto shared = static_cast<size_t>(std::ranges::mismatch(path, made).in1 - path.begin());
      for (size_t slash = path.find('/', shared); slash != std::string::npos;
           slash = path.find('/', slash + 1))
        make_folder(target.substr(0, front.size() + slash));
      made = path;
      files[i] = write_placement(*placements[i], target, linker);
    }
  });
  return files;
}

FileList link_layout(const Layout& layout, Progress& progress) {
  FileList files = link_files(layout, layout.prefix());
  run_scripts(layout, progress);
  if (!layout.scripts.empty()) accept_changes(layout.prefix(), files);
  return files;
}

void restore_files(const Layout& layout, const std::vector<const FileRecord*>& damaged,
                   Rescue& rescue) {
  FileLinker linker;
  for (const FileRecord* file : damaged) {
    const Path target = layout.prefix() / file->path;
    const Path draft = layout.prefix() / kOwnFolder / (".tfprov-" + unique_name());
    const auto placement = layout.placements().find(file->path);
    const FileRecord made = placement == layout.placements().end()
                                ? FileRecord{}
                                : write_placement(placement->second, draft.string(), linker);
    if (made.path.empty() || (made.type == Type::File ? !has_content(draft, file->content)
                                                      : made.content != file->content)) {
      fs::remove(draft);
      throw Error({.what = "cannot restore " + target.string(),
                   .cause = "an install script, a build or another release of tfprov wrote it",
                   .remedy = "remove the stack and apply it again"});
    }
    if (file->type == Type::Folder && fs::is_directory(target)) {  // Made for an earlier file.
      fs::remove(draft);
      continue;
    }
    rescue.take(layout.prefix(), file->path);
    fs::create_directories(target.parent_path());
    fs::rename(draft, target);
  }
}

}  // namespace tfprov
