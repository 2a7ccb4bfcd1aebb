#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <nlohmann/json_fwd.hpp>

#include "cache/fetcher.hpp"
#include "plugins/conda/version.hpp"

namespace tfprov::conda {

struct Record {
  std::string origin;  // Channel and subdir, as in `conda-forge/noarch`.
  std::string file;
  std::string name;
  Version version;
  std::string build;
  uint64_t build_number;
  Strings depends;
  Strings constrains;
  size_t features;  // How many it tracks; fewer is better.
  uint64_t timestamp_ms;
  uint64_t size;
  Checksum checksum;
  std::optional<Strings> pypi_names;  // From `purls`, if the channel gives them.
  std::string site_packages;          // Of a Python.
  Strings flags{};
  std::map<std::string, Strings> extra_depends{};
};

/// The index of one subdir of a channel. Only the names that are asked for are parsed.
class Repodata {
 public:
  virtual ~Repodata() = default;

  /// The sharded index, else the compressed one, else the plain one. Empty if there is none.
  static std::unique_ptr<Repodata> open(const Fetcher& fetcher, const std::string& url,
                                        std::string origin);

  /// Thread-safe.
  virtual std::vector<Record> records(const std::string& name) const = 0;
  /// Where the packages are, which the index may say is elsewhere.
  const std::string& base_url() const { return base_url_; }

  /// Whether it says that it has records under a later key than `v3`.
  bool has_newer_records() const { return has_newer_records_; }

 protected:
  /// Takes the index's `info`. `folder` is the address that the index itself lies in.
  void read_info(const nlohmann::json& info, const std::string& folder);

 private:
  std::string base_url_;
  bool has_newer_records_ = false;
};

}  // namespace tfprov::conda
