#include "plugins/clients/settings_file.hpp"

#include "base/files.hpp"
#include "base/system.hpp"
#include "base/text.hpp"

namespace tfprov::clients {

std::string read_settings_file(const Path& file) {
  try {
    const std::string bytes = fs::is_regular_file(file) ? read_file(file) : "";
    const std::string text = replace_all(replace_all(bytes, "\r\n", "\n"), "\r", "\n");
    return text.starts_with("\xEF\xBB\xBF") ? text.substr(3) : text;
  } catch (const fs::filesystem_error& error) {
    if (error.code() != std::errc::permission_denied) throw;
    return "";
  }
}

Setting with_home(Setting setting) {
  if (setting.value.starts_with("~/") || setting.value.starts_with("~\\"))
    setting.value.replace(0, 1, home_folder().string());
  return setting;
}

}  // namespace tfprov::clients
