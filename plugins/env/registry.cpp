#include <fmt/core.h>

#include "plugins/env/login_store.hpp"

namespace tfprov::env {
namespace {

constexpr const char* kUserKey = R"(HKCU\Environment)";
constexpr const char* kSystemKey =
    R"(HKLM\SYSTEM\CurrentControlSet\Control\Session Manager\Environment)";
constexpr size_t kLongestValue = 32766;

std::string key_of(const std::string& place) {
  return place.substr(0, place.rfind('\\'));
}

std::string name_of(const std::string& place) {
  return place.substr(place.rfind('\\') + 1);
}

/// Where `entry` starts in `list`, in any case and with any `\` at its end.
size_t find_entry(std::string_view list, std::string_view entry, char separator) {
  if (separator == ' ') return fmt::format(" {} ", list).find(fmt::format(" {} ", entry));
  for (const std::string_view other : split(list, separator)) {
    if (fold_case(trim(other, "\\\"")) == fold_case(trim(entry, "\\\"")))
      return static_cast<size_t>(other.data() - list.data());
  }
  return std::string::npos;
}

/// Another stack's value, which outlived that stack.
bool names_lost_generation(const Content& content) {
  return content && contains(content->text, "\\generations\\") && !has(content->text, ';') &&
         Path(content->text).is_absolute() && !fs::exists(content->text);
}

/// A value for each variable.
class Registry final : public LoginStore {
 public:
  std::vector<Record> places(const std::vector<EnvEdit>& edits, bool system) const override {
    std::map<std::string, Record> by_name;
    for (const EnvEdit& edit : edits) {
      const std::string name = fold_case(edit.name);
      const std::string place =
          fmt::format("{}\\{}", system ? kSystemKey : kUserKey, name == "PATH" ? "Path" : name);
      by_name.try_emplace(name, Record{place, system}).first->second.edits.push_back(edit);
    }
    std::vector<Record> records;
    records.reserve(by_name.size());
    for (auto& entry : by_name) records.push_back(std::move(entry.second));
    return records;
  }

  Content read(const std::string& place) const override {
    return read_registry(key_of(place), name_of(place));
  }

  void write(const Record& record, const Content& content) const override {
    write_registry(key_of(record.place), name_of(record.place), content);
  }

  void announce() const override { announce_environment(); }

  bool holds(const Record& record, const Content& current) const override {
    Record again = record;
    return redo(again, current, current) == current;
  }

  Content undo(const Record& record, Content current) const override {
    if (current == record.after)
      return names_lost_generation(record.before) ? std::nullopt : record.before;
    if (!current || current == record.before) return current;
    std::string& list = current->text;
    for (const EnvEdit& edit : record.edits) {
      const size_t at = find_entry(list, edit.value, edit.separator());
      if (!has(record.added, edit.value) || at == std::string::npos) continue;
      const size_t end = std::min(list.find(edit.separator(), at + edit.value.size()), list.size());
      list.erase(end == list.size() && at > 0 ? at - 1 : at, end - at + 1);
    }
    return list.empty() && !record.before ? std::nullopt : current;
  }

  Content redo(Record& record, const Content& base, const Content& /*current*/) const override {
    const std::string name = name_of(record.place);
    Content content = base;
    for (const EnvEdit& edit : record.edits) {
      const bool has_variable = std::ranges::count(edit.value, '%') > 1;
      if (!edit.extends()) {
        content = edit.action == EnvEdit::Action::Unset
                      ? std::nullopt
                      : Content(RegistryValue{edit.value, base && base->expands && !has_variable});
        continue;
      }
      // But for Path, a user's variable hides the machine's.
      if (!content && !record.system && name != "Path") content = read_registry(kSystemKey, name);
      if (!content) content = RegistryValue{"", name == "Path" && !has_variable};
      std::string& list = content->text;
      if (find_entry(list, edit.value, edit.separator()) != std::string::npos) continue;
      if (content->expands && has_variable)
        refuse(record, "Windows would take the text between the two % of " + edit.value +
                           " for a variable");
      record.added.push_back(edit.value);
      const std::string separator(list.empty() ? 0 : 1, edit.separator());
      list = edit.action == EnvEdit::Action::Prepend
                 ? fmt::format("{}{}{}", edit.value, separator, list)
                 : fmt::format("{}{}{}", list, separator, edit.value);
    }
    if (content && content->text.size() > kLongestValue)
      refuse(record, "it would be longer than Windows allows");
    record.before = base;
    return record.after = content;
  }

  Strings lines(const Content& content) const override {
    const std::vector<std::string_view> parts =
        words(content ? std::string_view(content->text) : "", ";");
    return {parts.begin(), parts.end()};
  }

 private:
  [[noreturn]] static void refuse(const Record& record, std::string cause) {
    throw Error({.code = ErrorCode::Usage,
                 .what = "cannot edit " + record.place,
                 .cause = std::move(cause),
                 .remedy = "change that, or remove `persist`"});
  }
};

}  // namespace

std::unique_ptr<LoginStore> make_registry() {
  return std::make_unique<Registry>();
}

}  // namespace tfprov::env
