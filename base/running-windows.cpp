#include "base/running.hpp"
#include "base/windows.hpp"

// This needs windows.h before it.
#include <tlhelp32.h>

namespace tfprov {

std::vector<RunningProcess> running_processes() {
  using namespace windows;
  HANDLE taken = CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0);
  if (taken == INVALID_HANDLE_VALUE) throw std::system_error(last_error(), "cannot list processes");
  const Handle snapshot(taken);
  std::vector<RunningProcess> processes;
  PROCESSENTRY32W entry{};
  entry.dwSize = sizeof entry;
  for (BOOL more = Process32FirstW(taken, &entry); more != 0;
       more = Process32NextW(taken, &entry)) {
    RunningProcess& process = processes.emplace_back(
        RunningProcess{.id = entry.th32ProcessID,
                       .parent = entry.th32ParentProcessID,
                       .name = narrow(entry.szExeFile),
                       .is_part_of_this_command = entry.th32ProcessID == GetCurrentProcessId()});
    const Handle handle(OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, entry.th32ProcessID));
    if (!handle || process.is_part_of_this_command) continue;
    process.files.push_back(narrow(fetch([&](wchar_t* text, DWORD size) {
      return QueryFullProcessImageNameW(handle.get(), 0, text, &size) != 0 ? size : 0;
    })));
  }
  return processes;
}

}  // namespace tfprov
