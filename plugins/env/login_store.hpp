#pragma once

#include <optional>
#include <vector>

#include "base/registry.hpp"
#include "engine/manifest/manifest.hpp"

namespace tfprov::env {

/// The content of a profile or of a registry value. Empty if there is no such thing.
using Content = std::optional<RegistryValue>;

/// What one stack has done to one place, or is about to.
struct Record {
  std::string place{};
  bool system = false;
  std::vector<EnvEdit> edits{};
  Strings added{};   // Lines of a profile, or entries of a list.
  Content before{};  // Of a profile, only whether it was there: it may hold secrets.
  Content after{};   // Of a profile, only the line break that its last line was given.
};

/// Where a system keeps its login environment.
class LoginStore {
 public:
  virtual ~LoginStore() = default;

  /// A record, with only its place and edits, for each place that `edits` go to.
  virtual std::vector<Record> places(const std::vector<EnvEdit>& edits, bool system) const = 0;
  virtual Content read(const std::string& place) const = 0;
  virtual void write(const Record& record, const Content& content) const = 0;
  /// After the last write.
  virtual void announce() const {}

  /// Whether the edits are still in force.
  virtual bool holds(const Record& record, const Content& current) const = 0;
  /// Without the edits, and with whatever the user has changed since.
  virtual Content undo(const Record& record, Content current) const = 0;
  /// `base` with the edits. It completes the record. `current` is `base` before any undoing.
  virtual Content redo(Record& record, const Content& base, const Content& current) const = 0;
  /// What a diff takes for its lines.
  virtual Strings lines(const Content& content) const = 0;
};

std::unique_ptr<LoginStore> make_profiles(const Path& stack_folder);
std::unique_ptr<LoginStore> make_registry();

}  // namespace tfprov::env
