#include "plugins/env/login.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/system.hpp"
#include "engine/stack/stack.hpp"
#include "plugins/env/login_store.hpp"

namespace tfprov::env {
namespace {

constexpr Format kJournalFormat{
    "login", 1, "delete it, and take tfprov's lines out of the login environment by hand"};

Json to_stored(const Content& content) {
  return content ? Json{{"text", content->text}, {"expands", content->expands}} : Json();
}

Content from_stored(const Json& json) {
  return json.is_null() ? std::nullopt
                        : Content(RegistryValue{json.at("text"), json.at("expands")});
}

/// The oldest first. A place has two records while it is being changed.
std::vector<Record> read_journal(const Path& file) {
  std::vector<Record> records;
  if (!fs::exists(file)) return records;
  read_document(kJournalFormat, file, [&](const Json& json) {
    for (const Json& stored : json.at("records")) {
      records.push_back({stored.at("place"), stored.at("system"),
                         stored.at("edits").get<std::vector<EnvEdit>>(), texts_at(stored, "added"),
                         from_stored(stored.at("before")), from_stored(stored.at("after"))});
    }
  });
  return records;
}

void write_journal(const Path& file, const std::vector<Record>& records) {
  Json json;
  for (const Record& record : records) {
    json["records"].push_back({{"place", record.place},
                               {"system", record.system},
                               {"edits", record.edits},
                               {"added", record.added},
                               {"before", to_stored(record.before)},
                               {"after", to_stored(record.after)}});
  }
  if (records.empty()) {
    fs::remove(file);
  } else {
    replace_file(file, document_text(kJournalFormat, std::move(json)), Durability::Synced);
  }
}

std::vector<EnvEdit> edits_of(const Runtime& runtime, const Generation& wanted) {
  if (wanted.recipe.persist == Persist::None) return {};

  std::vector<EnvEdit> edits{
      {"PATH", EnvEdit::Action::Prepend, (wanted.paths.stack_folder() / "bin").string()}};
  for (const EnvEdit& edit : wanted.recipe.login)
    edits.push_back(
        expanded(edit, wanted.paths.prefix, runtime.package_folder(wanted.paths.prefix)));
  // A generation of 0.2 may have one. Its launchers set it all the same.
  std::erase_if(edits, [](const EnvEdit& edit) { return edit.holds_secret(); });
  return edits;
}

struct Change {
  Record record;  // With no edits if the place is to have none.
  Content from{};
  Content to{};
};

class Login final : public Outside {
 public:
  Login(const Runtime& runtime, Progress& progress, Path lock)
      : runtime_(runtime), progress_(progress), lock_(std::move(lock)) {}

  std::vector<Step> steps(const Generation& wanted) const override {
    std::vector<Step> steps;
    if (is_for_another_machine(wanted)) {
      const bool system = wanted.recipe.persist == Persist::System;
      for (const EnvEdit& edit : edits_of(runtime_, wanted))
        steps.push_back({.kind = Step::Kind::Persist,
                         .name = edit.name,
                         .detail = describe(edit),
                         .system = system,
                         .elevated = system});
      return steps;
    }
    const std::unique_ptr<LoginStore> login_store = login_store_for(wanted);
    for (const Change& change : changes(*login_store, wanted)) {
      if (change.from == change.to) continue;
      steps.push_back(
          {.kind = Step::Kind::Persist,
           .name = change.record.place,
           .detail = diff(login_store->lines(change.from), login_store->lines(change.to)),
           .system = change.record.system,
           .elevated = change.record.system});
    }
    return steps;
  }

  void apply(const Generation& wanted, Moment moment) const override {
    const Path file = Stack{wanted.paths.stack_folder()}.login_journal();
    if (moment != Moment::BeforeSwitch ||
        (wanted.recipe.persist == Persist::None && !fs::exists(file)))
      return;
    fs::create_directories(lock_.parent_path());
    const FileLock lock = FileLock::exclusive(lock_);  // Other stacks edit the same places.
    const std::unique_ptr<LoginStore> login_store = login_store_for(wanted);
    std::vector<Record> journal = read_journal(file);
    bool has_written = false;
    for (const Change& change : changes(*login_store, wanted)) {
      const Record& record = change.record;
      if (!record.edits.empty()) journal.push_back(record);
      write_journal(file, journal);
      if (change.from != change.to) {
        progress_.say("Editing " + record.place);
        login_store->write(record, change.to);
        has_written = true;
      }
      std::erase_if(journal, [&](const Record& other) { return other.place == record.place; });
      if (!record.edits.empty()) journal.push_back(record);
      write_journal(file, journal);
    }
    if (has_written) login_store->announce();
  }

 private:
  static bool is_for_another_machine(const Generation& wanted) {
    return !wanted.recipe.target.platform.is_host();
  }

  static std::unique_ptr<LoginStore> login_store_for(const Generation& wanted) {
    return Platform::host().is_windows() ? make_registry()
                                         : make_profiles(wanted.paths.stack_folder());
  }

  std::vector<Change> changes(const LoginStore& login_store, const Generation& wanted) const {
    const std::vector<Record> journal =
        read_journal(Stack{wanted.paths.stack_folder()}.login_journal());
    const std::vector<EnvEdit> edits = edits_of(runtime_, wanted);
    std::vector<Record> places =
        edits.empty() ? std::vector<Record>()
                      : login_store.places(edits, wanted.recipe.persist == Persist::System);
    for (const Record& old : journal) {
      if (!std::ranges::contains(places, old.place, &Record::place))
        places.push_back({old.place, old.system});
    }
    std::vector<Change> found;
    for (Record& record : places) {
      const Content current = login_store.read(record.place);
      std::vector<Record> own;
      std::copy_if(journal.rbegin(), journal.rend(), std::back_inserter(own),
                   [&](const Record& old) { return old.place == record.place; });
      if (own.size() == 1 && own[0].edits == record.edits && login_store.holds(own[0], current))
        continue;
      // Of two records, the one in force goes first.
      std::stable_partition(own.begin(), own.end(),
                            [&](const Record& old) { return login_store.holds(old, current); });
      Content next = current;
      for (const Record& old : own) next = login_store.undo(old, std::move(next));
      if (!record.edits.empty()) next = login_store.redo(record, next, current);
      found.push_back({std::move(record), current, std::move(next)});
    }
    return found;
  }

  static std::string diff(const Strings& before, const Strings& after) {
    Strings lines;
    const auto add = [&](const Strings& these, Strings others, const char* sign) {
      for (const std::string& line : these) {
        const auto twin = std::ranges::find(others, line);
        if (twin == others.end()) {
          lines.push_back(sign + line);
        } else {
          others.erase(twin);
        }
      }
    };
    add(before, after, "- ");
    add(after, before, "+ ");
    return join(lines, "\n");
  }

  const Runtime& runtime_;
  Progress& progress_;
  Path lock_;
};

}  // namespace

void register_plugin(Registry& registry) {
  registry.outside.emplace_back(
      [](const Request& /*request*/, const Services& services, const Runtime& runtime) {
        return std::make_unique<Login>(runtime, services.progress, services.home / "login.lock");
      });
}

}  // namespace tfprov::env
