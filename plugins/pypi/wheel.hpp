#pragma once

#include "cache/fetcher.hpp"
#include "engine/interfaces/package_plugin.hpp"
#include "engine/target/request.hpp"

namespace tfprov::pypi {

/// Unpacks a wheel and checks its `.dist-info`. A RECORD that is wrong gets only a warning: the
/// archive's checksum is what is trusted, and pip and uv install such wheels.
FileList unpack_wheel(const std::string& file, ByteStream& bytes, const Path& folder,
                      Progress& progress);

/// The name of the wheel's one `.dist-info` folder.
std::string dist_info_of(const StoreEntry& entry, const std::string& name);

/// `direct_url` is the text of PEP 610's file, or empty.
void lay_out_wheel(const StoredPackage& stored, const std::string& direct_url, Layout& layout);

/// The project that a `.dist-info` or `.egg-info` entry of site-packages belongs to, or "".
std::string project_of_entry(std::string_view entry);

}  // namespace tfprov::pypi
