#pragma once

#include <string>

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
    Missing,   // `dependent` needs `package`, and does not say so.
    TooNew,    // `package` may have changed since `dependent` was written.
    Duplicate  // `dependent` has all the modules of `package`, with other contents.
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
    Replacement    // `cause` stands in for `package`.
  };

  std::string package{};
  std::string reason{};  // The failure that taught it.
  Kind kind = Kind::Metadata;
  std::string source{};  // Of `package`.
  // The lesson lasts while the stack has this very release, or else this entry of `imports`.
  PackageRef cause{};
  std::string import{};
  std::string below{};

  /// What it asks for, such as `numpy is held below 2 for spacy 3.6.1`.
  std::string demand() const;
  bool operator==(const Lesson&) const = default;
};

}  // namespace tfprov
