#include "plugins/exchange/draft.hpp"

#include <fmt/core.h>

#include "base/json.hpp"

namespace tfprov::exchange {
namespace {

std::string comment(std::string_view text) {
  std::string lines = "#";
  size_t width = 1;
  for (const std::string_view word : words(text, " \t\r\n")) {
    if (width + word.size() >= 100) {
      lines += "\n#  ";
      width = 3;
    }
    lines.append(" ").append(word);
    width += word.size() + 1;
  }
  return lines + "\n";
}

std::string line(std::string_view key, const Draft::Entry& entry) {
  return fmt::format("{}: {}{}\n", key, yaml_scalar(entry.value),
                     entry.comment.empty() ? "" : "  # " + replace_all(entry.comment, "\n", " "));
}

std::string list(std::string_view key, const Strings& items) {
  std::string text = items.empty() ? "" : fmt::format("{}:\n", key);
  for (const std::string& item : items)
    text += fmt::format("{}  - {}\n", key.starts_with(' ') ? "  " : "", yaml_scalar(item));
  return text;
}

}  // namespace

std::string yaml_scalar(const std::string& text) {
  const bool is_plain = is_word(text, "-_.=<>!~,+/@*[]:") &&
                        (is_alnum(text[0]) || text[0] == '.') && !text.ends_with(':') &&
                        lower(text) != "null";
  return is_plain ? text : std::string(trim(to_text(Json(text))));
}

Draft::Entry* Draft::find(std::string_view product) {
  const auto found = std::ranges::find(stack, product, &std::pair<std::string, Entry>::first);
  return found == stack.end() ? nullptr : &found->second;
}

std::string Draft::text() const {
  std::string text = comment(heading) + (name.empty() ? "" : line("name", {name})) +
                     (stack.empty() ? "" : "stack:\n");
  for (const auto& [product, entry] : stack) text += line("  " + product, entry);
  if (without_gpu) text += "target: {gpu: none}\n";
  if (!as_of.value.empty()) text += line("as_of", as_of);
  if (prereleases) text += "prereleases: true\n";
  text += list("conda", conda) + list("pip", pip) + list("overrides", overrides);
  if (!channels.empty() || !indexes.empty())
    text += "sources:\n" + list("  conda", channels) + list("  pypi", indexes);
  if (!notes.empty()) text += "\n";
  for (const std::string& note : notes) text += comment("Note: " + note + ".");
  return text;
}

}  // namespace tfprov::exchange
