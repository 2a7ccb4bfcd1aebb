#pragma once

#include <chrono>
#include <optional>
#include <string>
#include <string_view>

namespace tfprov {

using Day = std::chrono::sys_days;

/// From the front of `2017-10-01T12:00`. A month alone stands for its first day.
std::optional<Day> parse_day(std::string_view text);
/// As in 2017-10-01.
std::string day_text(Day day);

}  // namespace tfprov
