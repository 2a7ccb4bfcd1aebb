#include "plugins/pypi/marker.hpp"

#include <fmt/format.h>

#include "plugins/pypi/specifier.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::pypi {
namespace {

using Operand = Marker::Operand;
using Operation = Marker::Operation;

bool is_name_character(char c) {
  return is_alnum(c) || c == '_' || c == '.';
}

class MarkerParser {
 public:
  explicit MarkerParser(std::string_view text) : rest_(text) {}

  std::optional<std::vector<Operation>> parse() {
    if (!list("or", 0) || !trim(rest_).empty()) return std::nullopt;
    return std::move(operations_);
  }

 private:
  bool take(std::string_view token) {
    std::string_view after = trim(rest_);
    if (!consume(after, token) ||
        (is_letter(token[0]) && !after.empty() && is_name_character(after[0])))
      return false;
    rest_ = after;
    return true;
  }

  bool list(const std::string& joiner, int depth) {
    const auto item = [&] { return joiner == "or" ? list("and", depth) : comparison(depth); };
    if (!item()) return false;
    while (take(joiner)) {
      if (!item()) return false;
      operations_.push_back({joiner});
    }
    return true;
  }

  bool comparison(int depth) {
    constexpr int kMostNesting = 32;
    if (take("(")) return depth < kMostNesting && list("or", depth + 1) && take(")");
    const std::optional<Operand> left = operand();
    std::string sign = take("not") && take("in") ? "not in" : "";
    for (const char* known : {"===", "==", "~=", "!=", "<=", ">=", "<", ">", "in"}) {
      if (sign.empty() && take(known)) sign = known;
    }
    const std::optional<Operand> right = operand();
    if (!left || !right || sign.empty()) return false;
    operations_.push_back({sign, *left, *right});
    return true;
  }

  std::optional<Operand> operand() {
    rest_ = trim(rest_);
    for (const std::string_view quote : {"'", "\""}) {
      if (!consume(rest_, quote)) continue;
      const std::string text(consume_while(rest_, [&](char c) { return c != quote[0]; }));
      return consume(rest_, quote) ? std::optional(Operand{false, text}) : std::nullopt;
    }
    // The dotted spellings are PEP 345's.
    std::string name = replace_all(consume_while(rest_, is_name_character), ".", "_");
    if (name == "python_implementation") name = "platform_python_implementation";
    static const MarkerValues kKnown = marker_values("3.0", {});
    return kKnown.contains(name) ? std::optional(Operand{true, name}) : std::nullopt;
  }

  std::string_view rest_;
  std::vector<Operation> operations_;
};

bool is_extra(const Operand& operand) {
  return operand.is_variable && operand.text == "extra";
}

bool compare(const Operation& operation, const MarkerValues& values) {
  const bool of_extra = is_extra(operation.left) || is_extra(operation.right);
  const auto value_of = [&](const Operand& operand) {
    const auto found = values.find(operand.text);
    const std::string text = !operand.is_variable    ? operand.text
                             : found != values.end() ? found->second
                                                     : "";
    return of_extra ? fold_name(text) : text;
  };
  const std::string left = value_of(operation.left);
  const std::string right = value_of(operation.right);
  const std::string& sign = operation.sign;
  if (sign.ends_with("in")) return contains(right, left) == (sign == "in");
  const std::optional<Version> version = of_extra ? std::nullopt : Version::parse(left);
  if (const auto specifier = version ? Specifiers::parse(sign + right) : std::nullopt)
    return specifier->contains(*version);
  if (sign == "!=") return left != right;
  return left == right ? has(sign, '=') : has(sign, left < right ? '<' : '>');
}

}  // namespace

MarkerValues marker_values(const std::string& python_version, const Target& target) {
  const bool windows = target.platform.is_windows();
  std::vector<uint64_t> numbers = release_numbers(python_version);
  numbers.resize(2);
  return {{"python_version", fmt::to_string(fmt::join(numbers, "."))},
          {"python_full_version", python_version},
          {"implementation_version", python_version},
          {"implementation_name", "cpython"},
          {"platform_python_implementation", "CPython"},
          {"os_name", windows ? "nt" : "posix"},
          {"sys_platform", windows           ? "win32"
                           : numbers[0] == 2 ? "linux2"
                                             : "linux"},
          {"platform_system", windows ? "Windows" : "Linux"},
          {"platform_machine", target.platform.machine},
          {"platform_release", windows ? "10" : target.kernel},
          {"platform_version", ""},
          {"extra", ""}};
}

std::optional<Marker> Marker::parse(std::string_view text) {
  std::optional<std::vector<Operation>> operations = MarkerParser(text).parse();
  if (!operations) return std::nullopt;
  Marker marker;
  marker.text_ = trim(text);
  marker.operations_ = std::move(*operations);
  return marker;
}

bool Marker::holds(const MarkerValues& values) const {
  std::vector<bool> results;
  for (const Operation& operation : operations_) {
    if (operation.sign != "and" && operation.sign != "or") {
      results.push_back(compare(operation, values));
      continue;
    }
    const bool right = results.back();
    results.pop_back();
    results.back() = operation.sign == "and" ? results.back() && right : results.back() || right;
  }
  return results.back();
}

bool Marker::depends_on_python_version() const {
  const auto is_version = [](const Operand& operand) {
    return operand.is_variable && operand.text.ends_with("_version") &&
           operand.text != "platform_version";
  };
  // Python 2 calls Linux `linux2`.
  const auto is_linux = [](const Operand& operand) { return operand.text.starts_with("linux"); };
  return std::ranges::any_of(operations_, [&](const Operation& operation) {
    return is_version(operation.left) || is_version(operation.right) || is_linux(operation.left) ||
           is_linux(operation.right);
  });
}

std::vector<std::string> Marker::extras() const {
  Strings names;
  for (const Operation& operation : operations_) {
    if (!is_extra(operation.left) && !is_extra(operation.right)) continue;
    std::string name =
        fold_name((is_extra(operation.left) ? operation.right : operation.left).text);
    if (!name.empty() && !has(names, name)) names.push_back(std::move(name));
  }
  return names;
}

}  // namespace tfprov::pypi
