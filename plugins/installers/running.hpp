#pragma once

#include "cache/fetcher.hpp"
#include "engine/interfaces/package_plugin.hpp"
#include "engine/target/request.hpp"

namespace tfprov::installers {

/// Runs nothing.
bool is_installed(const Installer& installer);

/// Puts the installer's file at `file`, once its checksum has matched.
void fetch(const Request& request, const Fetcher& fetcher, const Installer& installer,
           const Path& file);

Strings install_command(const Installer& installer, const Path& file);
Strings uninstall_command(const Installer& installer, const Path& file);

/// Throws unless the installer accepts the exit status. True if that asks for a restart.
bool run(const Installer& installer, const Strings& command, const std::string& action);

/// An installer as it is stored, with the arguments that only the manifest has whole.
Installer with_secrets(Installer installer, const Manifest& manifest);

}  // namespace tfprov::installers
