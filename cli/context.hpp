#pragma once

#include <memory>

#include <nlohmann/json_fwd.hpp>

#include "cli/arguments.hpp"
#include "cli/console.hpp"
#include "cli/plugins.hpp"
#include "cli/render.hpp"
#include "engine/pipeline/pipeline.hpp"

namespace tfprov::cli {

/// What every command starts from. It gives no way to change a stack.
class Context {
 public:
  Context(Arguments arguments, Console& console);

  /// Read when it is first needed, which for `run` is never.
  const Catalog& catalog() const;
  static std::optional<Path> site_catalog();

  Manifest read_manifest(const Path& path) const;

  /// With the target that the manifest, the options and its stack choose.
  Request request_for(Manifest manifest) const;
  /// For a generation as it was made. The manifest, which may be gone, only supplies addresses and
  /// secrets.
  Request request_for(const Stack& stack, Target target) const;
  /// The bundle takes the manifest's place.
  Request request_for(const Bundle& bundle, const Path& path, Target target) const;

  Stages stages_for(Request request) const;

  Options options() const;
  TargetSpec target_flags() const;
  /// What the target would be if `manifest` were applied to a stack that has `earlier`.
  Target target_for(const Manifest& manifest, const std::optional<EarlierTarget>& earlier) const;
  /// For a command that has no manifest: the options, and otherwise this machine.
  Target target_of_options() const;

  /// The user's stack that the command names, or else the site's.
  Stack stack_to_use() const;
  /// The site's only with --site.
  Stack stack_to_change() const;
  /// Those that the user's own do not hide.
  std::vector<Stack> site_stacks() const;
  Path shared_downloads() const { return site / "downloads"; }

  void print(const nlohmann::json& report, Renderer render) const;

  Arguments arguments;
  Console& progress;
  Path site;
  Path home;
  Stacks stacks;
  Fetcher fetcher;
  Store store;
  GpuQuery machine;

 private:
  std::optional<EarlierTarget> earlier_target(const Manifest& manifest) const;

  mutable std::optional<Catalog> catalog_;
};

/// For a command that changes something.
class ChangingContext : public Context {
 public:
  using Context::Context;

  WritableStacks writable_stacks() const;
  /// The change stands even if this cannot be printed, so that is no failure.
  // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): no caller sees it as a Context.
  void print(const nlohmann::json& report, Renderer render) const;
};

void print_text(std::string_view text);

}  // namespace tfprov::cli
