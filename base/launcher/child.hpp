#pragma once

#include <windows.h>

namespace tfprov::windows {

inline void set_limits(HANDLE job, DWORD flags) {
  JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
  limits.BasicLimitInformation.LimitFlags = flags;
  SetInformationJobObject(job, JobObjectExtendedLimitInformation, &limits, sizeof limits);
}

/// Starts a program in `job`. Empty on failure.
inline HANDLE start_child(HANDLE job, const wchar_t* program, wchar_t* line, wchar_t* environment,
                          const wchar_t* folder, STARTUPINFOW& streams, DWORD flags) {
  PROCESS_INFORMATION child{};
  if (CreateProcessW(program, line, nullptr, nullptr, TRUE,
                     flags | CREATE_UNICODE_ENVIRONMENT | CREATE_SUSPENDED, environment, folder,
                     &streams, &child) == 0)
    return nullptr;
  AssignProcessToJobObject(job, child.hProcess);
  ResumeThread(child.hThread);
  ::CloseHandle(child.hThread);
  return child.hProcess;
}

/// What Windows has for `exec`: the program gets this process's streams and its Ctrl-C, and this
/// process gets the program's exit status. Returns only if it cannot be started.
inline void become(const wchar_t* program, wchar_t* line, wchar_t* environment) {
  STARTUPINFOW streams{};
  GetStartupInfoW(&streams);
  SetConsoleCtrlHandler([](DWORD) -> BOOL { return TRUE; }, TRUE);
  // The program ends when this process does, and its own children are free.
  HANDLE job = CreateJobObjectW(nullptr, nullptr);
  set_limits(job, JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK);
  HANDLE child =
      start_child(job, program, line, environment, nullptr, streams, CREATE_DEFAULT_ERROR_MODE);
  if (child == nullptr) return;
  DWORD status = 1;
  WaitForSingleObject(child, INFINITE);
  GetExitCodeProcess(child, &status);
  ExitProcess(status);
}

}  // namespace tfprov::windows
