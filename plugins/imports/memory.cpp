#include "plugins/imports/memory.hpp"

#include <algorithm>
#include <mutex>

#include <fmt/format.h>

#include "base/embedded.hpp"
#include "base/json.hpp"
#include "base/system.hpp"
#include "cache/hash.hpp"
#include "plugins/imports/additions.hpp"
#include "plugins/pypi/details.hpp"

namespace tfprov::imports {
namespace {

constexpr size_t kMostPasses = 200;

/// All that a check's program gets from outside the stack's packages, apart from files.
std::string circumstances_of(const CheckContext& context) {
  // These differ from one terminal or job to the next, and say nothing to a library.
  static const Strings kIncidental{"_",       "PWD",   "OLDPWD",  "SHLVL",   "TERM*",
                                   "SSH_*",   "TMUX*", "STY",     "WINDOW*", "XDG_SESSION_*",
                                   "COLUMNS", "LINES", "VSCODE_*"};
  const std::string prefix = context.subject.prefix.string();
  Strings parts = context.subject.activation.scripts;
  for (const auto& [name, value] : context.subject.environment()) {
    if (!glob_match_any(kIncidental, name)) parts.push_back(fmt::format("{}={}", name, value));
  }
  for (const EnvEdit& edit : context.compatibility.catalog.check_env)
    parts.push_back(describe_in_full(edit));
  for (std::string& part : parts) part = replace_all(part, prefix, "${prefix}");
  // Some libraries fail in a folder whose name is long, or has a space or an accent.
  std::set<char> unusual(prefix.begin(), prefix.end());
  std::erase_if(unusual, [](char c) { return is_word({&c, 1}, "/._-"); });
  parts.emplace_back(unusual.begin(), unusual.end());
  parts.push_back(std::to_string(prefix.size() / 64));
  // A home may be shared by machines with other processors, libraries and drivers.
  parts.push_back(read_file_if_present("/proc/sys/kernel/random/boot_id").value_or(""));
  parts.push_back(identity_if_present("/etc/ld.so.cache"));
  parts.push_back(identity_if_present(own_executable()));
  return sha256(join(parts, "\n")).substr(0, 32);
}

class Memory final : public CheckMemory {
 public:
  Memory(const CheckContext& context, Path folder)
      : subject_(context.subject),
        folder_(std::move(folder)),
        circumstances_(circumstances_of(context)),
        inventory_(context.subject, context.packages) {
    for (const LockedPackage& package : context.packages)
      packages_.emplace(identity_of(package), &package);
    for (const Path& file : glob(folder_, circumstances_ + "-*")) {
      const Json pass = Json::parse(read_file_if_present(file).value_or(""), nullptr, false);
      if (!pass.is_object() || !holds(pass)) continue;
      for (const std::string& question : texts_at(pass, "questions"))
        answers_.emplace(question, Answer{file, text_at(pass, "output")});
    }
  }

  std::optional<std::string> recall(const std::string& question) override {
    const auto found = answers_.find(content_digest(question));
    if (found == answers_.end()) return std::nullopt;
    touch(found->second.file);
    return found->second.output;
  }

  std::string traced(std::string_view code, const Path& trace) override {
    // Such an import must come first. A JSON string is a Python string too, if it is ASCII.
    const std::string path = trace.string();
    if (code.contains("__future__") ||
        std::ranges::any_of(path, [](char c) { return (c & 0x80) != 0; }))
      return std::string(code);
    return fmt::format("exec(compile({}, '<tfprov>', 'exec'), {{'TRACE': {}}})\n{}",
                       Json(embedded_text("plugins/imports/trace.py")).dump(), Json(path).dump(),
                       code);
  }

  void keep(const Strings& questions, const std::string& output, const Path& trace) override {
    const std::string text = read_file_if_present(trace).value_or("");
    if (!text.ends_with("\nend\t")) return;
    Json pass{{"output", output}, {"files", Json::object()}};
    for (const std::string& question : questions)
      pass["questions"].push_back(content_digest(question));
    for (const auto& package : packages_) pass["packages"].push_back(package.first);
    for (const std::string_view line : words(text, "\n")) {
      const auto [kind, value] = cut(line, "\t");
      if (kind == "everything") pass["sees_everything"] = true;
      if (kind == "name") pass["names"].push_back(fold_name(value));
      if (kind == "file") pass["files"][value] = identity_if_present(value);
    }
    const std::lock_guard guard(mutex_);
    replace_file(folder_ / fmt::format("{}-{}", circumstances_, unique_name()), to_text(pass),
                 Durability::Cached);
    forget_the_oldest();
  }

 private:
  struct Answer {
    Path file;
    std::string output;
  };

  std::string identity_of(const LockedPackage& package) {
    Details details = package.details;
    details.set(pypi::kRequested, true);
    std::string text = join(
        {package.source, package.label(), package.content_key(), Json(details.stored()).dump()},
        "\n");
    // Two builds of one source may differ.
    if (const python::Installed* built =
            package.from_source ? inventory_.find(package.name) : nullptr)
      text += read_file_if_present(built->info / "RECORD").value_or(unique_name());
    return content_digest(text).substr(0, 16);
  }

  bool holds(const Json& pass) {
    auto added = packages_;
    for (const std::string& identity : texts_at(pass, "packages")) {
      if (added.erase(identity) == 0) return false;
    }
    if (!added.empty() && pass.contains("sees_everything")) return false;
    const Strings asked_for = texts_at(pass, "names");
    const auto was_asked_for = [&](const std::string& name) { return has(asked_for, name); };
    for (const auto& [identity, package] : added) {
      const auto [known, is_new] = additions_.try_emplace(identity);
      std::optional<std::set<std::string>>& names = known->second;
      if (is_new) names = names_of_addition(*package, subject_, inventory_);
      if (!names || std::ranges::any_of(*names, was_asked_for)) return false;
    }
    const Json files = pass.value("files", Json::object());
    for (const auto& file : files.items()) {
      if (file.value() != identity_if_present(file.key())) return false;
    }
    return true;
  }

  void forget_the_oldest() const {
    std::multimap<int64_t, Path> by_age;
    for (const Path& file : list_folder(folder_))
      by_age.emplace(stamp_of(file).value_or(FileStamp{}).modified_ns, file);
    std::error_code already_gone;
    for (; by_age.size() > kMostPasses; by_age.erase(by_age.begin()))
      fs::remove(by_age.begin()->second, already_gone);
  }

  const Subject& subject_;
  Path folder_;
  std::string circumstances_;
  python::Inventory inventory_;
  std::map<std::string, const LockedPackage*> packages_;  // These two are by identity.
  std::map<std::string, std::optional<std::set<std::string>>> additions_;
  std::map<std::string, Answer> answers_;  // By the digest of their question.
  std::mutex mutex_;
};

}  // namespace

std::unique_ptr<CheckMemory> make_memory(const CheckContext& context, const Path& folder) {
  const Subject& subject = context.subject;
  if (Platform::host().is_windows() || subject.sites.empty() || !subject.shadows.modules.empty())
    return nullptr;
  return std::make_unique<Memory>(context, folder);
}

}  // namespace tfprov::imports
