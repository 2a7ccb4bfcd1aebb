#include "plugins/pypi/git.hpp"

#include <fmt/core.h>

#include "cache/hash.hpp"
#include "cache/url.hpp"

namespace tfprov::pypi {
namespace {

/// Every user can read git's arguments, so it gets this address, and the login in variables.
std::string public_address(const Direct& direct) {
  std::string address = without_login(direct.url);
  return address == direct.url || address.starts_with("http") ? address
                                                              : without_secrets(direct.url);
}

void add_login(const Direct& direct, Environment& environment) {
  const std::string server = server_of(direct.url);
  const std::optional<Login> login = login_of(direct.url);
  if (!login || !server.starts_with("http")) return;
  const auto configure = [&](std::string_view key, std::string_view value) {
    std::string& settings = environment["GIT_CONFIG_PARAMETERS"];
    settings.append(settings.empty() ? "" : " ")
        .append(shell_quote(fmt::format("credential.{}.{}={}", server, key, value)));
  };
  environment["TFPROV_GIT_PASSWORD"] = login->password.value_or("");
  configure("username", login->user);
  // The user's own helpers would store the password. Without one, they may know it.
  if (login->password) configure("helper", "");
  configure("helper", R"(!answer() { printf "password=%s\n" "$TFPROV_GIT_PASSWORD"; }; answer)");
}

std::string git(const Fetcher& fetcher, const Direct& direct, Strings arguments,
                bool may_fail = false) {
  arguments.insert(arguments.begin(), "git");
  Command command{std::move(arguments)};
  command.environment["GIT_TERMINAL_PROMPT"] = "0";
  if (const auto bundle = environment_variable("SSL_CERT_FILE"))
    command.environment.emplace("GIT_SSL_CAINFO", *bundle);
  if (fetcher.offline()) command.environment["GIT_ALLOW_PROTOCOL"] = "file";
  for (const char* outer : {"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"})
    command.environment.erase(outer);
  add_login(direct, command.environment);
  const Outcome outcome = run_captured(command);
  if (outcome.succeeded() || may_fail) return std::string(trim(outcome.out));
  Secrets secrets;
  if (const std::optional<Login> login = login_of(direct.url))
    secrets.add(login->password.value_or(login->user));
  throw Error({.code = ErrorCode::Download,
               .what = "cannot fetch " + direct.origin,
               .cause = secrets.redact(outcome.describe()),
               .remedy = "check the address and revision, and that git is installed"});
}

/// A cached copy of the repository, brought up to date unless it has `commit`.
std::string repository(const Fetcher& fetcher, Progress& progress, const Direct& direct,
                       const std::string& commit) {
  const Path folder = fetcher.cache_folder("git") / sha256(address_for_lock(direct.url));
  fs::create_directories(folder);
  const FileLock lock = FileLock::exclusive(folder / "tfprov.lock");
  std::string path = folder.string();
  git(fetcher, direct, {"init", "--quiet", "--bare", path});
  if (commit.empty() ||
      git(fetcher, direct, {"-C", path, "cat-file", "-t", "--", commit}, true) != "commit") {
    progress.say("Fetching " + direct.origin);
    git(fetcher, direct,
        {"-C", path, "fetch", "--quiet", "--force", "--no-write-fetch-head", "--",
         public_address(direct), "refs/heads/*:refs/heads/*", "refs/tags/*:refs/tags/*",
         "HEAD:refs/default"});
  }
  return path;
}

}  // namespace

std::string resolve_commit(const Fetcher& fetcher, Progress& progress, const Direct& direct) {
  const std::string revision = direct.revision.empty() ? "refs/default" : direct.revision;
  return git(fetcher, direct,
             {"-C", repository(fetcher, progress, direct, revision.size() == 40 ? revision : ""),
              "rev-parse", "--verify", "--end-of-options", revision + "^{commit}"});
}

void check_out(const Fetcher& fetcher, Progress& progress, const Direct& direct,
               const std::string& commit, const Path& folder) {
  if (!is_word(commit, ""))
    fail_at({direct.origin}, "its commit in the lock is not valid", "run `tfprov lock --update`");
  const std::string path = folder.string();
  git(fetcher, direct,
      {"clone", "--quiet", "--shared", "--no-checkout",
       repository(fetcher, progress, direct, commit), path});
  git(fetcher, direct, {"-C", path, "checkout", "--quiet", commit, "--"});
  if (!fs::exists(folder / ".gitmodules")) return;
  git(fetcher, direct, {"-C", path, "remote", "set-url", "origin", "--", public_address(direct)});
  git(fetcher, direct, {"-C", path, "submodule", "update", "--quiet", "--init", "--recursive"});
}

std::string commit_day(const Fetcher& fetcher, const Direct& direct, const Path& folder) {
  return git(
      fetcher, direct,
      {"-C", folder.string(), "log", "-1", "--no-show-signature", "--format=%cd", "--date=short"});
}

}  // namespace tfprov::pypi
