#pragma once

#include <compare>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace tfprov::conda {

/// A conda version, ordered as CEP 33 says: `dev` < other words < numbers < `post`.
class Version {
 public:
  static std::optional<Version> parse(std::string_view text);

  std::weak_ordering operator<=>(const Version& other) const;
  bool operator==(const Version& other) const { return std::is_eq(*this <=> other); }

  /// As `prefix.*` means it.
  bool starts_with(const Version& prefix) const;
  /// As `~=base` means it.
  bool compatible_with(const Version& base) const;

  const std::string& text() const { return text_; }

  struct Atom {
    enum class Kind { Dev, Word, Number, Post };

    Kind kind = Kind::Number;
    std::string text{};  // A number has no leading zeros, so 0 is empty.
  };
  using Segment = std::vector<Atom>;
  using Segments = std::vector<Segment>;

 private:
  std::string text_;
  Segments main_;  // The epoch first.
  Segments local_;
};

}  // namespace tfprov::conda
