#include "plugins/loader/late.hpp"

#include <algorithm>

namespace tfprov::loader {
namespace {

/// A pattern for any version of a library, such as libcublas.so.* or cublas64_*.dll.
std::string any_version_of(const std::string& library) {
  return contains(library, "64_") ? std::string(cut(library, "64_").first) + "64_*.dll"
                                  : std::string(cut(library, ".so").first) + ".so.*";
}

bool is_of_cuda(const Catalog& catalog, const std::string& library) {
  const std::string name =
      contains(library, "64_") ? "lib" + std::string(cut(library, "64_").first) + ".so" : library;
  return glob_match_any(catalog.library_files, "lib/" + name);
}

}  // namespace

LateBinaries examine_binaries(
    const python::Installed& package, const CheckContext& context,
    const std::function<bool(const std::string&, bool must_be_own)>& exists) {
  const Catalog& catalog = context.compatibility.catalog;
  const Target& target = context.compatibility.target;
  LateBinaries found;
  bool has_working_cuda = false;
  for (const python::Installed::File& file : package.files) {
    const Path path = package.site / file.path;
    if (!glob_match_any({"*.so", "*.so.*", "*.pyd", "*.dll"}, file.path) ||
        !fs::is_regular_file(path))
      continue;
    const MappedFile mapped(path);
    const std::optional<Binary> binary = Binary::parse(mapped.bytes());
    if (!binary || binary->machine != target.platform.binary_machine ||
        binary->is_pe != target.platform.is_windows())
      continue;
    ++found.count;
    bool uses_cuda = false;
    bool lacks_cuda = false;
    for (const std::string_view needed : binary->needed) {
      const std::string library(needed);
      if (has(catalog.driver_libraries, lower(library)) ||
          glob_match_any(catalog.system_libraries, lower(library)))
        continue;
      const bool is_cuda = is_of_cuda(catalog, library);
      uses_cuda = uses_cuda || is_cuda;
      if ((is_cuda && !target.gpu_builds) || exists(library, is_cuda)) continue;
      lacks_cuda = lacks_cuda || is_cuda;
      (is_cuda && exists(any_version_of(library), true) ? found.wrong_cuda : found.optional)
          .push_back({path, library});
    }
    has_working_cuda = has_working_cuda || (uses_cuda && !lacks_cuda);
  }
  // Some packages have a binary for each CUDA, and pick one.
  if (has_working_cuda) found.wrong_cuda.clear();
  return found;
}

}  // namespace tfprov::loader
