#include <fmt/core.h>

#include "base/process.hpp"
#include "base/system.hpp"
#include "engine/stack/shell_code.hpp"
#include "plugins/env/login_store.hpp"

namespace tfprov::env {
namespace {

/// Those that bash, zsh and fish read, at a login and in a new terminal.
std::vector<Path> user_profiles() {
  const Path home = home_folder();
  const std::string shell = Path(environment_variable("SHELL").value_or("")).filename().string();
  std::vector<Path> files{home / ".profile"};
  // bash reads only the first of these that exists.
  for (const char* name : {".bash_login", ".bash_profile"}) {
    if (fs::exists(home / name)) files = {home / ".profile", home / name};
  }
  if (fs::exists(home / ".bashrc")) files.push_back(home / ".bashrc");
  const Path zsh = Path(environment_variable("ZDOTDIR").value_or(home.string())) / ".zshrc";
  if (shell == "zsh" || fs::exists(zsh)) files.push_back(zsh);
  if (shell == "fish" || fs::exists(user_config_folder() / "fish"))
    files.push_back(user_config_folder() / "fish/conf.d/tfprov.fish");
  return files;
}

/// A marked block in each of the shells' profiles.
class Profiles final : public LoginStore {
 public:
  explicit Profiles(const Path& stack_folder)
      : begin_(fmt::format("# >>> tfprov: {} >>>\n", stack_folder.string())),
        end_(fmt::format("# <<< tfprov: {} <<<\n", stack_folder.string())) {}

  std::vector<Record> places(const std::vector<EnvEdit>& edits, bool system) const override {
    std::vector<Record> records;
    for (const Path& file :
         system ? std::vector<Path>{"/etc/profile.d/tfprov.sh"} : user_profiles()) {
      // One profile is often a link to another.
      const auto is_same = [&](const Record& other) {
        return final_target(other.place) == final_target(file);
      };
      if (std::ranges::none_of(records, is_same)) records.push_back({file.string(), system, edits});
    }
    return records;
  }

  Content read(const std::string& place) const override {
    const std::optional<std::string> text = read_file_if_present(place);
    return text ? Content(RegistryValue{*text}) : std::nullopt;
  }

  void write(const Record& record, const Content& content) const override {
    if (!content) {
      fs::remove(final_target(record.place));  // A link to it is the user's.
      return;
    }
    replace_file(record.place, content->text, Durability::Synced);
    // Whatever root's umask is.
    if (record.system)
      fs::permissions(record.place, fs::perms::group_read | fs::perms::others_read,
                      fs::perm_options::add);
  }

  bool holds(const Record& record, const Content& current) const override {
    const std::string_view block = current ? block_of(current->text) : "";
    return std::ranges::all_of(record.added,
                               [&](const std::string& line) { return contains(block, line); });
  }

  Content undo(const Record& record, Content current) const override {
    const std::string_view block = current ? block_of(current->text) : "";
    if (!current || block.empty()) return current;
    std::string& text = current->text;
    const auto at = static_cast<size_t>(block.data() - text.data());
    std::string kept = "\n" + std::string(block);
    for (const std::string& line : record.added) {
      if (const size_t found = kept.find("\n" + line); found != std::string::npos)
        kept.erase(found + 1, line.size());
    }
    text.replace(at, block.size(), kept.substr(1));
    if (record.after && at == text.size() && text.ends_with('\n')) text.pop_back();
    const bool is_ours = !record.before || Path(record.place).stem() == "tfprov";
    return text.empty() && is_ours ? std::nullopt : current;
  }

  Content redo(Record& record, const Content& base, const Content& current) const override {
    record.added = {begin_};
    for (const EnvEdit& edit : record.edits)
      record.added.push_back(
          profile_code(edit, record.place.ends_with(".fish") ? Shell::Fish : Shell::Posix));
    record.added.push_back(end_);
    if (base) record.before.emplace();
    std::string text = base ? base->text : "";
    // A block stays where it was, since the user's later lines may rest on it.
    size_t at = std::min(current ? current->text.find(begin_) : std::string::npos, text.size());
    if (at > 0 && text[at - 1] != '\n') {
      record.after = RegistryValue{"\n"};
      text.insert(at++, "\n");
    }
    return Content(RegistryValue{text.insert(at, join(record.added, ""))});
  }

  Strings lines(const Content& content) const override {
    const std::vector<std::string_view> parts =
        words(content ? std::string_view(content->text) : "", "\n");
    return {parts.begin(), parts.end()};
  }

 private:
  /// With its marks. It runs to the end if the second was deleted.
  std::string_view block_of(std::string_view text) const {
    const std::string_view rest = text.substr(std::min(text.find(begin_), text.size()));
    const size_t end = rest.find(end_);
    return end == std::string_view::npos ? rest : rest.substr(0, end + end_.size());
  }

  std::string begin_;
  std::string end_;
};

}  // namespace

std::unique_ptr<LoginStore> make_profiles(const Path& stack_folder) {
  return std::make_unique<Profiles>(stack_folder);
}

}  // namespace tfprov::env
