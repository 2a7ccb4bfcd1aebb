#include "plugins/conda/channels.hpp"

#include <doctest/doctest.h>

#include "plugins/default_indexes.hpp"

namespace tfprov::conda {
namespace {

Strings urls_of(const std::string& name, const clients::CondaConfig& config,
                const BuiltInChannels& built_in) {
  Strings urls;
  for (const Setting& place : places_of(name, config, built_in)) urls.push_back(place.value);
  return urls;
}

TEST_CASE("a channel that the default host does not mirror is not looked for there") {
  const BuiltInChannels mirror{kPartialCondaMirror, ""};
  CHECK(urls_of("bioconda", {}, mirror) == Strings{mirror.base + "/bioconda"});
  CHECK_THROWS_AS(urls_of("pyg", {}, mirror), Error);
  CHECK_THROWS_AS(urls_of("defaults", {}, mirror), Error);
  CHECK(urls_of("pyg", {.alias = {"https://own.test"}}, mirror) == Strings{"https://own.test/pyg"});
}

TEST_CASE("defaults is not a folder below the base") {
  CHECK(urls_of("defaults", {.alias = {"https://own.test"}},
                {"https://base.test", "https://repo.test/pkgs"}) ==
        Strings{"https://repo.test/pkgs/main", "https://repo.test/pkgs/r"});
}

TEST_CASE(
    "addresses under channels stand in only for their own name, or where there is nothing else") {
  const BuiltInChannels built_in{"https://base.test", ""};
  const Setting own{"https://own.test/conda-virtual"};
  CHECK(urls_of("conda-forge", {.channels = {own}}, built_in) == Strings{own.value});
  CHECK(urls_of("pyg", {.channels = {own}}, built_in) == Strings{"https://base.test/pyg"});
  CHECK(urls_of("conda-forge", {.channels = {own, {"conda-forge"}}}, built_in) ==
        Strings{"https://base.test/conda-forge"});
  CHECK(urls_of("pyg", {.channels = {own, {"https://own.test/pyg/"}}}, built_in) ==
        Strings{"https://own.test/pyg/"});
}

}  // namespace
}  // namespace tfprov::conda
