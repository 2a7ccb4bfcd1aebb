#include "engine/values/lesson.hpp"

#include <fmt/core.h>

namespace tfprov {

std::string Lesson::demand() const {
  switch (kind) {
    case Kind::Addition:
      return fmt::format("{} is added for {}", package,
                         import.empty() ? cause.label() : "`" + import + "`");
    case Kind::OfItsTime:
      return fmt::format("{} is held to when {} was current", package, cause.label());
    case Kind::AllOfItsTime:
      return fmt::format("all packages are held to when {} was current", cause.label());
    case Kind::Earlier:
      return fmt::format("{} is held below {} for {}", package, below,
                         cause.name.empty() ? "this target" : cause.label());
    case Kind::Replacement:
      return fmt::format("{} stands in for {}", cause.name, package);
    case Kind::FromSource:
      return fmt::format("{} is built from source", cause.label());
    case Kind::BuildRequirement:
      return fmt::format("{} is added to the build of {}", package, cause.label());
    case Kind::Toolchain:
      return fmt::format("the toolchain `{}` is added to the build of {}", package, cause.label());
    case Kind::ToolsOfDay:
      return fmt::format("{} is built with {}", cause.label(),
                         day.empty() ? "today's tools" : "the tools of " + day);
    case Kind::Metadata:
      break;
  }
  return reason;
}

}  // namespace tfprov
