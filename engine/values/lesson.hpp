#pragma once

#include <optional>
#include <string>

#include "base/error.hpp"

namespace tfprov {

struct PackageRef {
  std::string source{};
  std::string name{};
  std::string version{};  // Empty for one that is not installed.

  std::string label() const { return version.empty() ? name : name + " " + version; }
  bool operator==(const PackageRef&) const = default;
};

/// What a failed check points to.
struct Fault {
  enum class Kind {
    Missing,    // `dependent` needs `package`, and does not say so.
    TooNew,     // `package` may have changed since `dependent` was written.
    Duplicate,  // `dependent` has all the modules of `package`, with other contents.
    NoKernels,  // `package` has no code for the target's GPU, and an earlier release may have.
    Prebuilt    // `package` is its maker's build of a source, and does not suit this machine.
  };

  Kind kind;
  PackageRef package;
  PackageRef dependent;
  std::string import{};  // In place of a dependent: the entry of the manifest's `imports`.
};

/// Something that trying a solution has shown, and that the next solve takes into account.
struct Lesson {
  enum class Kind {
    Metadata,      // Its source has recorded it. This kind is not kept in the lock.
    Addition,      // `package` must be installed.
    OfItsTime,     // `package` must be no later than when `cause` was current.
    AllOfItsTime,  // So should every package be.
    Earlier,       // `package` must be earlier than `below`.
    Replacement,   // `cause` stands in for `package`.
    // The rest are about the build of `cause`.
    FromSource,        // It is built here, although its maker publishes a build.
    BuildRequirement,  // It needs `package`.
    Toolchain,         // It needs the catalog's toolchain `package`.
    ToolsOfDay         // Its tools are those of `day`, or else today's.
  };

  std::string package{};
  std::string reason{};  // The failure that taught it.
  Kind kind = Kind::Metadata;
  std::string source{};  // Of `package`.
  // The lesson lasts while the stack has this very release, or else this entry of `imports`.
  PackageRef cause{};
  std::string import{};
  std::string below{};
  std::string day{};
  /// What to report if nothing can be solved again. It is not stored.
  std::optional<Diagnostic> failure{};

  bool is_about_a_build() const { return kind >= Kind::FromSource; }

  /// What it asks for, such as `numpy is held below 2 for spacy 3.6.1`.
  std::string demand() const;
  bool operator==(const Lesson&) const = default;
};

}  // namespace tfprov
