#pragma once

#include <string>

#include <nlohmann/json_fwd.hpp>

// The human form of each report.

namespace tfprov::cli {

using Renderer = std::string (*)(const nlohmann::json& report);

std::string render_plan(const nlohmann::json& report);
std::string render_apply(const nlohmann::json& report);
std::string render_init(const nlohmann::json& report);
std::string render_pack(const nlohmann::json& report);
std::string render_image(const nlohmann::json& report);
std::string render_gc(const nlohmann::json& report);
std::string render_lock(const nlohmann::json& report);
std::string render_checks(const nlohmann::json& report);
std::string render_status(const nlohmann::json& report);
std::string render_stacks(const nlohmann::json& report);
std::string render_packages(const nlohmann::json& report);
std::string render_history(const nlohmann::json& report);
std::string render_rollback(const nlohmann::json& report);
std::string render_doctor(const nlohmann::json& report);
std::string render_why(const nlohmann::json& report);
std::string render_products(const nlohmann::json& report);
std::string render_builds(const nlohmann::json& report);
std::string render_remove(const nlohmann::json& report);

}  // namespace tfprov::cli
