from contextlib import ExitStack

import pytest

from tests import packages
from tests.e2e.conftest import Lab
from tests.wine import OnWindows, compiled, wine_server

# Prints its arguments, each ended by a NUL. `$NAME` prints that variable, `exit N` exits so,
# `wait` waits for a line, `hold FILE` keeps that open for five seconds as a virus scanner does,
# `add KEY N` and `drop KEY` are an installer of a registry key.
_TOOL = r"""
#include <windows.h>
#include <stdio.h>
#include <wchar.h>
void say(const wchar_t* text) {
  static char bytes[99999];
  DWORD size = WideCharToMultiByte(CP_UTF8, 0, text, -1, bytes, sizeof bytes, 0, 0);
  WriteFile(GetStdHandle(STD_OUTPUT_HANDLE), bytes, size, &size, 0);
}
int wmain(int count, wchar_t** words) {
  const wchar_t* first = count > 1 ? words[1] : L"";
  if (!wcscmp(first, L"exit")) return _wtoi(words[2]);
  if (!wcscmp(first, L"wait")) return say(L"ready\n"), getchar() == EOF;
  if (!wcscmp(first, L"hold"))
    return CreateFileW(words[2], GENERIC_READ, FILE_SHARE_READ, 0, OPEN_EXISTING, 0, 0),
           say(L"ready\n"), Sleep(5000), 0;
  if (!wcscmp(first, L"drop")) return RegDeleteKeyW(HKEY_CURRENT_USER, words[2]);
  if (!wcscmp(first, L"add"))
    return RegSetKeyValueW(HKEY_CURRENT_USER, words[2], L"Version", REG_SZ, L"v14.10", 14),
           _wtoi(words[3]);
  for (int i = 1; i < count; ++i)
    say(words[i][0] != '$' ? words[i] : _wgetenv(words[i] + 1) ? _wgetenv(words[i] + 1) : L"");
  return 0;
}
"""


def tool():
    return compiled(_TOOL, "-municode")


def fields(output):
    return output.split("\0")[:-1]


class WindowsLab(Lab, OnWindows):
    def conda(self, name, version="1.0", files=None, **options):
        return super().conda(
            name, version, files, **({} if "noarch" in options else {"subdir": "win-64"}) | options
        )

    def with_tool(self):
        self.conda("tool", files={"Library/bin/tool.exe": packages.Program(tool())})
        return self

    def ask(self, *words):
        return fields(self.tfprov("run", "stack.yaml", "--", "tool", *words).stdout)


@pytest.fixture(scope="session")
def wine():
    with wine_server():
        yield


@pytest.fixture
def lab(tmp_path, wine):
    with ExitStack() as stack:
        yield WindowsLab(tmp_path, "rich", stack)
