#include "plugins/imports/extensions.hpp"

#include "plugins/binaries/binary.hpp"

namespace tfprov::imports {

Extensions find_extensions(const python::Installed& project, const python::ModuleFacts& facts) {
  Extensions found;
  for (const Path& file : python::binaries_of(project)) {
    if (!fs::is_regular_file(file)) continue;
    const MappedFile mapped(file);
    const std::optional<Binary> binary = Binary::parse(mapped.bytes());
    if (!binary) continue;
    for (const auto& [pattern, module] : facts.loaders) {
      const auto matches = [&](std::string_view name) { return glob_match(pattern, name); };
      if (std::ranges::any_of(binary->needed, matches)) found.first = module;
    }
    const std::string path = file.lexically_relative(project.site).generic_string();
    const auto [top, inside] = cut(path, "/");
    const std::string module =
        python::module_of(top.ends_with(python::kBuiltSuffix) ? inside : path);
    // Others are libraries of operators, which their package loads by path.
    const std::string entry = "PyInit_" + module.substr(module.rfind('.') + 1);
    if (!module.empty() &&
        (binary->is_pe ? mapped.bytes().contains(entry)
                       : binary->symbols(Binary::Symbols::Defined).contains(entry)))
      found.modules.push_back(module);
  }
  return found;
}

}  // namespace tfprov::imports
