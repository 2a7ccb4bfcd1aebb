#pragma once

#include <nlohmann/json_fwd.hpp>

#include "engine/pipeline/pipeline.hpp"
#include "engine/verify/hand_changes.hpp"

// What commands print, as the values that --json shows.

namespace tfprov::cli {

nlohmann::json steps_report(const std::vector<Step>& steps);
nlohmann::json plan_report(const Plan& plan, const std::string& name);
nlohmann::json apply_report(const Applied& applied);
nlohmann::json lock_report(const Locked& locked, const Request& request);
nlohmann::json checks_report(const std::vector<CheckResult>& results);
nlohmann::json packages_report(const Solution& solution);
nlohmann::json set_aside_report(const std::vector<SetAside>& all);
/// What a generation really has, which may not be what was installed.
nlohmann::json installed_report(const Solution& solution, const HandChanges& changes);
/// The active generation.
nlohmann::json stack_report(const Stack& stack);
nlohmann::json history_report(const Stack& stack);

}  // namespace tfprov::cli
