#include "plugins/oci/program.hpp"

#include "base/system.hpp"
#include "engine/values/version_range.hpp"
#include "plugins/binaries/binary.hpp"

namespace tfprov::oci {

OwnProgram OwnProgram::find() {
  const Strings glibc{"ld-linux*",      "libc.so*",      "libdl.so*", "libm.so*",
                      "libpthread.so*", "libresolv.so*", "librt.so*"};
  const std::vector<Path> loaded = loaded_libraries();
  OwnProgram program{{{kPlace, own_executable()}}};
  for (std::vector<Path> unread{own_executable()}; !unread.empty();) {
    const MappedFile file(unread.back());
    unread.pop_back();
    const Binary binary = Binary::parse(file.bytes()).value_or(Binary{});
    for (const auto& need : binary.needed_versions) {
      std::string_view version = need.second;
      if (consume(version, "GLIBC_") &&
          release_numbers(version) > release_numbers(program.least_glibc))
        program.least_glibc = version;
    }
    for (const Path& library : loaded) {
      const std::string name = library.filename().string();
      if (has(binary.needed, name) && !glob_match_any(glibc, name) &&
          program.files.emplace(Path(TFPROV_IMAGE_LIBRARIES) / name, fs::canonical(library)).second)
        unread.push_back(library);
    }
  }
  return program;
}

}  // namespace tfprov::oci
