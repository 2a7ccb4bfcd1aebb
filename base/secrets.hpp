#pragma once

#include <string>
#include <string_view>

#include "base/process.hpp"
#include "base/text.hpp"

namespace tfprov {

/// The user and password at the front of `address`, which is what follows the `://` of a URL. The
/// result ends with its `@`. It takes in a `/`, `?` or `#` only where the URL is invalid otherwise.
std::string_view credentials_in(std::string_view address);

/// Whether a variable looks like a secret, by its name or by the shape of its value.
bool is_secret(std::string_view name, std::string_view value);

/// `text` with `***` in place of what looks like a secret: the credentials and tokens in addresses,
/// the value in `API_KEY=value`, and the access tokens of well-known services.
std::string redact(std::string_view text);

/// `text` with the credentials and tokens taken out of its addresses, which otherwise stay usable.
std::string without_credentials(std::string_view text);

/// Values that are known to be secret, and so can be hidden whatever stands around them.
class Secrets {
 public:
  /// A short value is ignored, since it would match ordinary words.
  void add(std::string_view value);
  /// Adds those that look like secrets.
  void add_variables(const Environment& variables);

  /// Hides these values, and all that the function `redact` does.
  std::string redact(std::string_view text) const;

 private:
  Strings values_;  // Longest first, since one may contain another.
};

}  // namespace tfprov
