#pragma once

#include <memory>

#include <nlohmann/json_fwd.hpp>

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/render.hpp"
#include "engine/pipeline.hpp"

namespace tfprov::cli {

/// What every command starts from. It gives no way to change a stack.
class Context {
 public:
  Context(Arguments arguments, Console& console);

  /// With the plugins in place, for a manifest and the target that it, the flags and its stack
  /// choose.
  std::unique_ptr<Session> session_for(Manifest manifest) const;
  /// For a generation as it was made. The manifest, which may be gone, only supplies addresses.
  std::unique_ptr<Session> session_for(const Stack& stack, const Target& target) const;

  /// Its manifest stands for the bundle.
  std::unique_ptr<Session> session_for(const Bundle& bundle, const Path& path) const;

  Options options() const;
  /// What the target would be if `manifest` were applied to a stack that has `earlier`.
  Target target_for(const Manifest& manifest, const Catalog& catalog,
                    const std::optional<EarlierTarget>& earlier) const;

  /// The user's stack that the command names, or else the site's.
  Stack stack_to_use() const;
  /// The site's only with --site.
  Stack stack_to_change() const;
  /// Those that the user's own do not hide.
  std::vector<Stack> site_stacks() const;
  Path shared_downloads() const { return site / "downloads"; }

  /// Asks the driver the first time.
  static const GpuReport& machine();
  static bool has_asked_machine();
  void print(const nlohmann::json& report, Renderer render) const;

  Arguments arguments;
  Console& progress;
  Path site;
  Path home;
  Stacks stacks;

 private:
  std::unique_ptr<Session> new_session(Manifest manifest) const;
  std::optional<EarlierTarget> earlier_target(const Manifest& manifest) const;
};

/// For a command that changes something.
class ChangingContext : public Context {
 public:
  ChangingContext(Arguments arguments, Console& console);

  WritableStacks writable_stacks(const Catalog& catalog) const;
  /// The change stands even if this cannot be printed, so that is no failure.
  void print(const nlohmann::json& report, Renderer render) const;
};

void print_text(std::string_view text);

}  // namespace tfprov::cli
