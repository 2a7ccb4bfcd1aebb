#include "plugins/exchange/import_facts.hpp"

#include <algorithm>

namespace tfprov::exchange {
namespace {

void read_imports(const Yaml& root, Sections& sections) {
  const Yaml& section = root["imports"];
  if (!section) return;
  auto& facts = sections.edit<ImportFacts>();
  for (const std::string& name : section["starter"].texts()) facts.starter = name;
  for (const auto& [key, list] : {std::pair{"minor_only", &facts.minor_only},
                                  {"decide_python", &facts.decide_python},
                                  {"as_wheels", &facts.as_wheels},
                                  {"derived", &facts.derived},
                                  {"runtime", &facts.runtime},
                                  {"not_runtime", &facts.not_runtime},
                                  {"leftovers", &facts.leftovers},
                                  {"channels", &facts.channels}})
    std::ranges::move(section[key].texts(), std::back_inserter(*list));
  for (const auto& [key, table] :
       {std::pair{"lifted", &facts.lifted}, {"only_on", &facts.only_on}}) {
    for (const Yaml& member : section[key].members())
      table->emplace_back(member.key, member.texts());
  }
}

}  // namespace

void register_plugin(Registry& registry) {
  registry.vocabulary.catalog_keys.emplace_back("imports");
  registry.vocabulary.catalog_readers.emplace_back(read_imports);
}

}  // namespace tfprov::exchange
