#include "engine/bundle/bundle.hpp"

#include <fmt/core.h>

#include "base/json.hpp"
#include "base/stream.hpp"
#include "cache/hash.hpp"

namespace tfprov {
namespace {

// The mark, the entries, an index in JSON, and last that index's SHA-256 and size.
constexpr std::string_view kMark = "tfprov-bundle\n";
constexpr Format kBundleFormat{"bundle", 2, "copy it again, or make it again with `tfprov pack`"};
constexpr size_t kTrailerSize = 64 + 20;

[[noreturn]] void refuse(std::string cause, std::string remedy) {
  throw Error({.code = ErrorCode::Usage,
               .what = "the stack cannot leave this machine",
               .cause = std::move(cause),
               .remedy = std::move(remedy)});
}

}  // namespace

void require_portable(const Recipe& recipe) {
  if (!recipe.installers.empty())
    refuse("it has `installers`, which act on a machine",
           "keep them in a manifest of their own, with their files beside it");
  for (const LockedPackage& package : recipe.solution.packages) {
    if (package.is_in_place() || package.details.get(kEditable))
      refuse(package.label() + " is used where it lies on this machine",
             "install it into the stack: leave out its `-e` or `from`");
    if (package.from_source && !recipe.target.platform.is_host())
      refuse(package.label() + " must be built from source",
             "pack on " + recipe.target.platform.name + ", or choose a version that has a wheel");
  }
}

bool Bundle::is_one(const Path& path) {
  return fs::is_regular_file(path) && stream_file(path, 0, kMark.size())->rest() == kMark;
}

Bundle Bundle::read(const Path& path) {
  const uint64_t size = fs::file_size(path);
  const uint64_t end = size - std::min<uint64_t>(size, kTrailerSize);
  const std::string trailer = stream_file(path, end)->rest();
  const uint64_t index_size = std::min(
      end, parse_number(std::string_view(trailer).substr(std::min<size_t>(64, trailer.size())))
               .value_or(0));
  const std::string index = stream_file(path, end - index_size, index_size)->rest();
  if (!trailer.starts_with(sha256(index)))
    throw Error({.code = ErrorCode::Checksum,
                 .what = path.string() + " is damaged or cut short",
                 .remedy = std::string(kBundleFormat.remedy)});
  Bundle bundle;
  parse_document(kBundleFormat, index, path, [&](const Json& json) {
    json.at("name").get_to(bundle.name);
    json.at("ignored_rules").get_to(bundle.ignored_rules);
    json.at("recipe").get_to(bundle.recipe);
    json.at("offsets").get_to(bundle.offsets);
  });
  if (!is_stack_name(bundle.name))
    fail_at({path.string()}, "its stack has no valid name", std::string(kBundleFormat.remedy));
  return bundle;
}

void Bundle::write(const Path& path, const std::vector<Path>& pieces) const {
  Json json{{"name", name},
            {"ignored_rules", ignored_rules},
            {"offsets", Json::object()},
            {"recipe", recipe}};
  replace_file(path, Durability::Synced, [&](const File& file) {
    file.write(kMark);
    uint64_t offset = kMark.size();
    for (size_t i = 0; i < pieces.size(); ++i) {
      const LockedPackage& package = recipe.solution.packages[i];
      json["offsets"][package.content_key()] = std::exchange(offset, offset + package.size);
      stream_file(pieces[i])->for_each([&](std::string_view block) { file.write(block); });
      fs::remove(pieces[i]);
    }
    const std::string index = document_text(kBundleFormat, json);
    file.write(fmt::format("{}{}{:020}", index, sha256(index), index.size()));
  });
}

}  // namespace tfprov
