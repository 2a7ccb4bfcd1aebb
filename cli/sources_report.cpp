#include "cli/sources_report.hpp"

#include "base/threads.hpp"
#include "cache/url.hpp"
#include "engine/catalog/sites.hpp"
#include "plugins/clients/routes.hpp"
#include "plugins/conda/channels.hpp"
#include "plugins/pypi/places.hpp"

namespace tfprov::cli {
namespace {

struct SourceInEffect {
  std::string kind;
  Setting address;
  std::string sample;  // A page that it should have.
  Router route;
};

Json source_row(const std::string& kind, const Setting& setting, const std::string& state = "") {
  return {{"kind", kind},
          {"value", without_secrets(setting.value)},
          {"from", setting.where.str()},
          {"state", state}};
}

std::string state_of(const SourceInEffect& source, const Fetcher& fetcher) {
  if (const std::optional<Path> path = local_path(source.address.value))
    return fs::exists(*path) ? "answers" : "does not exist";
  if (fetcher.offline()) return "not asked";
  try {
    fetcher.through(source.route)
        .ask({.url = source.sample, .range = "0-0", .is_dispensable = true});
    return "answers";
  } catch (const HttpError& error) {
    // An object store refuses what it lacks, which may be a list of its projects.
    if (error.status() == 403 && source.sample == url_below(source.address.value, ""))
      return "answers, but does not list its projects";
    return (error.status() == 404 ? "answers, but lacks " + without_secrets(source.sample)
                                  : "fails: " + error.diagnostic().cause);
  }
}

void add_route(const SourceInEffect& source, Json& rows) {
  const auto add = [&](Json row) {
    if (!has(rows, row) && !text_at(row, "value").empty()) rows.push_back(std::move(row));
  };
  const Route& route = source.route();
  if (Setting proxy = route.proxy_for(source.address.value);
      !proxy.value.empty() && !local_path(source.address.value)) {
    if (!is_url(proxy.value)) proxy.value.insert(0, "http://");
    add(source_row("proxy for " + source.kind, proxy));
    for (const char* name : {"no_proxy", "NO_PROXY"})
      add(source_row("no proxy for", {environment_variable(name).value_or(""), {name}}));
  }
  for (const Setting& authority : route.authorities)
    add(authority.value.empty() ? source_row("certificates", {"the system's", authority.where})
                                : source_row("certificates", authority,
                                             fs::exists(authority.value) ? "" : "does not exist"));
  add(source_row("client certificate", route.client_certificate));
  for (const Setting& off : route.not_followed)
    add(source_row("not followed", off, "tfprov always checks certificates"));
}

}  // namespace

Json sources_report(const Context& context) {
  const Manifest plain{.path = fs::current_path() / "stack.yaml"};
  std::vector<SourceInEffect> sources;
  Json rows = Json::array();
  const auto add_or_say_why = [&](const std::string& kind, const std::function<void()>& add) {
    try {
      add();
    } catch (const Error& error) {
      rows.push_back(source_row(kind, {}, fmt::format("fails: {}", error.what())));
    }
  };
  add_or_say_why("Python index", [&] {
    for (const pypi::Place& place : pypi::places_for(plain, context.catalog(), context.progress)) {
      const bool is_index = place.kind == pypi::Place::Kind::Index;
      // An extra index need not have any particular project.
      sources.push_back({is_index ? "Python index" : "Python links",
                         {place.url, place.where},
                         is_index ? url_below(place.url, "") : place.url,
                         clients::pip_route});
    }
    if (sources.back().kind == "Python index")
      sources.back().sample = url_below(sources.back().address.value, "pip/");
  });
  add_or_say_why("conda channel", [&] {
    for (const Setting& place :
         conda::locate_channel(conda::channel_entries(plain).at(0), plain.folder()).places)
      sources.push_back({"conda channel", place, url_below(place.value, "noarch/repodata.json"),
                         clients::conda_route});
  });
  for (const MakerIndex& index : context.catalog().indexes) {
    const std::string site(cut(index.page, "/").first);
    const std::string page = replace_all(replace_all(index.page, "{label}", index.cpu_label),
                                         "{project}", index.projects.at(0));
    if (const auto url =
            index.cpu_label.empty() ? std::nullopt : site_url(context.catalog(), plain, site + "/"))
      sources.push_back(
          {"site " + site,
           {*url,
            {environment_variable("TFPROV_VENDOR_BASE") ? "TFPROV_VENDOR_BASE" : "the catalog"}},
           site_url(context.catalog(), plain, page).value_or(""),
           clients::other_route});
  }
  Strings states(sources.size());
  parallel_for(sources.size(), sources.size(),
               [&](size_t i) { states[i] = state_of(sources[i], context.fetcher); });
  for (size_t i = 0; i < sources.size(); ++i)
    rows.push_back(source_row(sources[i].kind, sources[i].address, states[i]));
  for (const SourceInEffect& source : sources) add_route(source, rows);

  return rows;
}

}  // namespace tfprov::cli
