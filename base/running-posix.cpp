#include <map>

#include <unistd.h>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/running.hpp"

namespace tfprov {
namespace {

/// Empty if the process has ended, or is another user's.
std::string read_if_allowed(const Path& file) {
  try {
    return read_file(file);
  } catch (const fs::filesystem_error& error) {
    if (is_shortage(error.code())) throw;
    return "";
  }
}

Strings read_list(const Path& file) {
  const std::string text = read_if_allowed(file);
  const std::vector<std::string_view> entries = words(text, kNul);
  return {entries.begin(), entries.end()};
}

void read_files(const Path& folder, RunningProcess& process) {
  std::error_code hidden;
  std::vector<Path> links = glob(folder, "fd/*");
  links.insert(links.end(), {folder / "exe", folder / "cwd"});
  for (const Path& link : links) {
    process.files.push_back(fs::read_symlink(link, hidden));
    if (link.filename() == "1" || link.filename() == "2")
      process.outputs.push_back(process.files.back());
  }
  const std::string maps = read_if_allowed(folder / "maps");
  for (const std::string_view line : words(maps, "\n")) {
    const std::string_view file = line.substr(std::min(line.find('/'), line.size()));
    if (!file.empty() && file != process.files.back()) process.files.emplace_back(file);
  }
}

}  // namespace

std::vector<RunningProcess> running_processes() {
  // Of the fields of /proc/PID/stat that follow the name.
  constexpr size_t kState = 0;
  constexpr size_t kParent = 1;
  constexpr size_t kStartTime = 19;
  const auto own_id = static_cast<uint64_t>(getpid());

  std::map<uint64_t, RunningProcess> by_id;
  std::map<uint64_t, uint64_t> start_times;
  for (const Path& folder : glob("/proc", "*")) {
    const std::optional<uint64_t> id = parse_number(folder.filename().string());
    const std::string status = id ? read_if_allowed(folder / "stat") : "";
    const size_t name_end = status.rfind(')');
    const auto fields = words(std::string_view(status).substr(name_end + 1));
    if (!id || fields.size() <= kStartTime || fields[kState] == "Z") continue;
    RunningProcess& process = by_id[*id] = {
        .id = *id,
        .parent = parse_number(fields[kParent]).value_or(0),
        .name = std::string(cut(std::string_view(status).substr(0, name_end), "(").second),
        .arguments = read_list(folder / "cmdline"),
        .variables = read_list(folder / "environ")};
    if (*id != own_id) read_files(folder, process);
    start_times[*id] = parse_number(fields[kStartTime]).value_or(0);
  }
  for (auto next = by_id.find(own_id); next != by_id.end() && !next->second.is_part_of_this_command;
       next = by_id.find(next->second.parent))
    next->second.is_part_of_this_command = true;

  std::vector<RunningProcess> processes;
  for (auto& [id, process] : by_id) {
    if (std::pair(start_times[id], id) > std::pair(start_times[own_id], own_id))
      process.is_part_of_this_command = true;
    processes.push_back(std::move(process));
  }
  return processes;
}

}  // namespace tfprov
