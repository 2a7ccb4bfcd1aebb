#include "plugins/installers/installers.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "plugins/installers/running.hpp"

namespace tfprov::installers {
namespace {

constexpr Format kRecordFormat{"installer", 1,
                               "delete its folder; the software then stays installed"};

struct Record {
  Path folder;
  Installer installer{};
  Strings stacks{};

  static std::optional<Record> read(const Path& folder) {
    if (!fs::exists(folder / "record.json")) return std::nullopt;
    Record record{folder};
    read_document(kRecordFormat, folder / "record.json", [&](const Json& json) {
      json.at("installer").get_to(record.installer);
      json.at("stacks").get_to(record.stacks);
    });
    return record;
  }

  void write() const {
    replace_file(folder / "record.json",
                 document_text(kRecordFormat, {{"installer", installer}, {"stacks", stacks}}),
                 Durability::Synced);
  }

  Path file() const { return folder / "file" / installer.file; }

  bool is_needed_beside(const std::string& stack) const {
    return std::ranges::any_of(
        stacks, [&](const std::string& other) { return other != stack && fs::exists(other); });
  }
};

class Installers final : public Outside {
 public:
  Installers(const Request& request, const Fetcher& fetcher, Progress& progress, Path folder)
      : request_(request), fetcher_(fetcher), progress_(progress), folder_(std::move(folder)) {}

  std::vector<Step> steps(const Generation& wanted) const override {
    const bool is_here = wanted.recipe.target.platform.is_host();
    std::vector<Step> steps;
    for (const Installer& installer : wanted.recipe.installers) {
      if (is_here && is_installed(installer)) continue;
      Strings lines{std::string(trim(
                        fmt::format("runs {} {}", installer.file, join(installer.arguments, " ")))),
                    "sha256 " + installer.sha256};
      if (!installer.uninstall.empty())
        lines.push_back("undone by " + join(installer.uninstall, " "));
      steps.push_back({.kind = Step::Kind::Installer,
                       .name = installer.name,
                       .detail = join(lines, "\n"),
                       .system = true,
                       .elevated = installer.elevated,
                       .irreversible = installer.uninstall.empty()});
    }
    for (const Record& record : is_here ? dropped(wanted) : std::vector<Record>()) {
      const Installer& installer = record.installer;
      if (record.is_needed_beside(stack_of(wanted)) || !is_installed(installer)) continue;
      const bool stays = installer.uninstall.empty();
      steps.push_back({.kind = Step::Kind::Uninstaller,
                       .name = installer.name,
                       .detail = stays ? "it has none, so it stays installed"
                                       : "runs " + join(installer.uninstall, " "),
                       .system = !stays,
                       .elevated = installer.elevated && !stays});
    }
    return steps;
  }

  void apply(const Generation& wanted, Moment moment) const override {
    if (moment == Moment::BeforeSwitch ||
        (wanted.recipe.installers.empty() && dropped(wanted).empty()))
      return;
    fs::create_directories(folder_);
    const FileLock lock = FileLock::exclusive(folder_ / ".lock");
    if (moment == Moment::BeforeBuild) {
      for (const Installer& installer : wanted.recipe.installers)
        install(installer, stack_of(wanted));
    } else {
      for (Record& record : dropped(wanted)) release(record, stack_of(wanted));
    }
  }

 private:
  static std::string stack_of(const Generation& generation) {
    return generation.paths.stack_folder().string();
  }

  std::vector<Record> dropped(const Generation& wanted) const {
    std::vector<Record> records;
    for (const Path& folder : list_folder(folder_)) {
      std::optional<Record> record = fs::is_directory(folder) ? Record::read(folder) : std::nullopt;
      if (record && has(record->stacks, stack_of(wanted)) &&
          !std::ranges::contains(wanted.recipe.installers, record->installer.name,
                                 &Installer::name))
        records.push_back(std::move(*record));
    }
    return records;
  }

  void install(const Installer& installer, const std::string& stack) const {
    const std::optional<Record> earlier = Record::read(folder_ / installer.name);
    const bool is_there = is_installed(installer);
    if (is_there && (!earlier || has(earlier->stacks, stack))) return;
    Record record = earlier.value_or(Record{folder_ / installer.name});
    if (!has(record.stacks, stack)) record.stacks.push_back(stack);
    if (is_there) return record.write();

    record.installer = installer;
    fetch(request_, fetcher_, installer, record.file());
    record.write();
    progress_.say("Running the installer of " + installer.name);
    if (run(installer, install_command(with_secrets(installer, request_.manifest), record.file()),
            "install")) {
      progress_.warn(installer.name + " needs the machine to be restarted");
    } else if (!is_installed(installer)) {
      throw Error(
          {.what = "cannot install " + installer.name,
           .cause = "its installer reported success, but the test under `installed` still fails",
           .remedy = "correct `installed` or `args`"});
    }
  }

  void release(Record& record, const std::string& stack) const {
    if (record.is_needed_beside(stack)) {
      std::erase(record.stacks, stack);
      return record.write();
    }
    const Installer& installer = record.installer;
    if (is_installed(installer) && installer.uninstall.empty()) {
      progress_.warn(installer.name + " has no `uninstall`, so it stays installed");
    } else if (is_installed(installer)) {
      progress_.say("Uninstalling " + installer.name);
      if (run(installer, uninstall_command(installer, record.file()), "uninstall"))
        progress_.warn("uninstalling " + installer.name + " needs the machine to be restarted");
    }
    fs::remove(record.folder / "record.json");
    fs::remove_all(record.folder);
  }

  const Request& request_;
  const Fetcher& fetcher_;
  Progress& progress_;
  Path folder_;
};

}  // namespace

void register_plugin(Registry& registry) {
  registry.outside.emplace_back(
      [](const Request& request, const Services& services, const Runtime& /*runtime*/) {
        return std::make_unique<Installers>(request, services.fetcher, services.progress,
                                            services.home / "installers");
      });
}

}  // namespace tfprov::installers
