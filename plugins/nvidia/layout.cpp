#include "plugins/nvidia/layout.hpp"

#include <fmt/core.h>

#include "plugins/nvidia/unpack.hpp"

namespace tfprov::nvidia {
namespace {

/// The folder of the stack that a package goes to.
std::string folder_of(const LockedPackage& package, bool has_toolkit) {
  return package.name == kCudnn && (package.details.get(kLayout) == "adjacent" || !has_toolkit)
             ? kCudnn
             : kCuda;
}

/// The redistributable archives say `lib` on Linux, where nvcc and everyone else say `lib64`.
std::string in_toolkit(std::string_view member) {
  std::string_view path = toolkit_path(member);
  if (!path.starts_with("lib/x64/") && !path.ends_with(".lib") && consume(path, "lib/"))
    return fmt::format("lib64/{}", path);
  return std::string(path);
}

Strings patterns_of(const Facts& facts, const LockedPackage& package) {
  if (!package.details.has(kParts)) return {"*"};
  Strings patterns;
  for (const std::string& name : package.details.get(kParts)) {
    if (const auto part = facts.parts.find(name); part != facts.parts.end())
      patterns.append_range(part->second.files);
  }
  return patterns;
}

void place_package(const Facts& facts, const StoredPackage& stored, const std::string& folder,
                   Layout& layout) {
  const LockedPackage& package = stored.package;
  const Strings patterns = patterns_of(facts, package);
  // A patch is meant to replace the toolkit's files, so it goes under that name.
  const std::string owner = package.name == kCudnn ? package.label() : kCuda;
  size_t placed = 0;
  for (const FileRecord& file : stored.entry.files) {
    const std::string path = in_toolkit(file.path);

    if (file.type == FileRecord::Type::File && path.empty() && is_licence(file.path)) {
      layout.place(owner, stored.entry.root, file,
                   fmt::format("{}/licences/{}.txt", folder, package.name));
    } else if (file.type != FileRecord::Type::Folder && !path.empty() &&
               glob_match_any(patterns, path)) {
      layout.place(owner, stored.entry.root, file, fmt::format("{}/{}", folder, path));
      ++placed;
    }
  }
  if (placed == 0 && package.name != kPatch)
    refuse_package(package.label(), package.file + " has none of the toolkit's files");
}

/// nvcc looks for `gcc` and `g++` in its own folder first, and conda's have a prefix to their
/// names.
void link_host_compiler(Layout& layout) {
  if (!layout.placements().contains("cuda/bin/nvcc")) return;
  for (const std::string name : {"gcc", "g++"}) {
    for (const char* vendor : {"conda_cos6", "conda"}) {
      const std::string prefix =
          fmt::format("{}-{}-linux-gnu-", layout.platform().processor, vendor);
      if (!layout.placements().contains(fmt::format("bin/{}{}", prefix, name))) continue;
      layout.place({kCuda,
                    {.path = "cuda/bin/" + name,
                     .type = FileRecord::Type::Symlink,
                     .content = fmt::format("../../bin/{}{}", prefix, name)}});
    }
  }
}

const LockedPackage* find_own(const Solution& solution, const std::string& name) {
  const auto found = std::ranges::find_if(solution.packages, [&](const LockedPackage& p) {
    return p.source == kSource && p.name == name;
  });
  return found == solution.packages.end() ? nullptr : &*found;
}

Strings library_folders(const LockedPackage& package, const Target& target) {
  Strings folders = package.is_in_place()          ? Strings{package.details.get(kLocal)}
                    : target.platform.is_windows() ? Strings{"bin", "bin/x64"}
                                                   : Strings{"lib64"};
  const bool has_cupti = package.is_in_place() || has(package.details.get(kParts), "cupti");
  if (package.name != kCuda || !has_cupti) return folders;
  const bool says_x64 = target.platform.is_windows() &&
                        release_numbers(package.version) < std::vector<uint64_t>{10, 1};
  folders.insert(folders.begin(), says_x64 ? "extras/CUPTI/libx64" : "extras/CUPTI/lib64");
  return folders;
}

}  // namespace

void lay_out_toolkit(const Facts& facts, const std::vector<const StoredPackage*>& packages,
                     Layout& layout) {
  const auto turn = [](const StoredPackage* stored) {
    return stored->package.name == kCudnn ? 2 : stored->package.name == kPatch ? 1 : 0;
  };
  std::vector<const StoredPackage*> ordered = packages;
  std::ranges::stable_sort(ordered, {}, turn);
  for (const StoredPackage* stored : ordered)
    place_package(facts, *stored, folder_of(stored->package, turn(ordered[0]) == 0), layout);
  link_host_compiler(layout);
}

std::vector<EnvEdit> toolkit_environment(const Request& request, const Facts& facts,
                                         const Solution& solution) {
  const LockedPackage* toolkit = find_own(solution, kCuda);
  std::vector<EnvEdit> edits;
  const auto add = [&](EnvEdit edit) {
    if (!has(edits, edit)) edits.push_back(std::move(edit));
  };
  for (const LockedPackage* package : {toolkit, find_own(solution, kCudnn)}) {
    if (package == nullptr) continue;
    const std::string root =
        package->is_in_place()
            ? (request.manifest.folder() / package->origin / "")
                  .lexically_normal()
                  .parent_path()
                  .string()
            : "${prefix}/" + folder_of(*package, toolkit != nullptr && !toolkit->is_in_place());
    std::vector<uint64_t> numbers = release_numbers(package->version);
    numbers.resize(2);
    const auto variables = facts.env.find(package->name);
    for (const EnvEdit& edit :
         variables == facts.env.end() ? std::vector<EnvEdit>() : variables->second) {
      add({replace_all(edit.name, "X_Y", fmt::format("{}_{}", numbers[0], numbers[1])), edit.action,
           replace_all(edit.value, "{root}", root)});
    }
    for (const std::string& folder : library_folders(*package, request.target)) {
      add({request.target.platform.library_variable(), EnvEdit::Action::Prepend,
           fmt::format("{}/{}", root, folder)});
    }
  }
  return edits;
}

}  // namespace tfprov::nvidia
