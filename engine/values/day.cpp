#include "engine/values/day.hpp"

#include <fmt/core.h>

#include "base/text.hpp"

namespace tfprov {

std::optional<Day> parse_day(std::string_view text) {
  if (text.size() < 7 || text[4] != '-') return std::nullopt;
  const auto number = [&](size_t at, size_t size) {
    return static_cast<unsigned>(parse_number(text.substr(at, size)).value_or(0));
  };
  const std::chrono::year_month_day date(std::chrono::year(static_cast<int>(number(0, 4))),
                                         std::chrono::month(number(5, 2)),
                                         std::chrono::day(text.size() > 7 ? number(8, 2) : 1));
  return date.ok() ? std::optional<Day>(date) : std::nullopt;
}

std::string day_text(Day day) {
  const std::chrono::year_month_day date(day);
  return fmt::format("{:04}-{:02}-{:02}", static_cast<int>(date.year()),
                     static_cast<unsigned>(date.month()), static_cast<unsigned>(date.day()));
}

}  // namespace tfprov
