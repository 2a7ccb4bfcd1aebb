#include "engine/layout/layout.hpp"

#include <deque>
#include <utility>

#include <fmt/core.h>

#include "cache/hash.hpp"

namespace tfprov {
namespace {

using Type = FileRecord::Type;

[[noreturn]] void fail_layout(const Placement& placement, const std::string& problem) {
  refuse_package(placement.owner, fmt::format("its {} {}", placement.file.path, problem));
}

}  // namespace

void refuse_package(const std::string& owner, std::string cause) {
  throw Error({.what = "cannot install " + owner,
               .cause = std::move(cause),
               .remedy = "choose another version of it, or leave it out"});
}

std::string Layout::spelled(std::string path) {
  if (!platform_.is_windows()) return path;
  const std::string key = fold_case(path);
  if (const auto known = spellings_.find(key); known != spellings_.end()) return known->second;
  if (const size_t slash = path.rfind('/'); slash != std::string::npos)
    path.replace(0, slash, spelled(path.substr(0, slash)));
  return spellings_[key] = path;
}

const Placement& Layout::place(Placement placement) {
  if (contained_path(placement.file.path) != placement.file.path || placement.file.path.empty()) {
    fail_layout(placement, "leads out of the stack");
  }
  placement.file.path = spelled(std::move(placement.file.path));
  // A package's files come in order, so most belong right behind the last.
  const size_t count = placements_.size();
  const auto place =
      placements_.try_emplace(last_ ? std::next(*last_) : placements_.end(), placement.file.path);
  const bool is_new = placements_.size() > count;
  last_ = place;
  const Placement& earlier = place->second;
  if (!is_new && earlier.owner != placement.owner) {
    // A folder gives way to a link, which may well lead to one.
    if (placement.file.type == Type::Folder && earlier.file.type == Type::Symlink) return earlier;
    // Entries of the store may have digests of two kinds.
    const bool differs =
        earlier.file.content.size() == placement.file.content.size() || earlier.source.empty()
            ? earlier.file.content != placement.file.content
            : earlier.file.stamp.size != placement.file.stamp.size;
    if (earlier.file.type != Type::Folder && differs && !placement.file.disposable) {
      overwritten_[{placement.owner, earlier.owner}].push_back(placement.file.path);
    }
  }
  return place->second = std::move(placement);
}

const Placement& Layout::place(const std::string& owner, const Path& root, FileRecord file,
                               std::string path) {
  std::string source = root.string();
  source.append("/").append(std::exchange(file.path, std::move(path)));
  return place({owner, std::move(file), std::move(source)});
}

const Placement& Layout::place_text(const std::string& owner, std::string path, std::string text,
                                    bool executable) {
  FileRecord file{.path = std::move(path),
                  .content = content_digest(text),
                  .stamp = {text.size()},
                  .executable = executable};
  return place({.owner = owner, .file = std::move(file), .generate = [text = std::move(text)] {
                  return text;
                }});
}

std::vector<Placement> Layout::take_folder(const std::string& folder) {
  std::vector<Placement> taken;
  const std::string front = folder + "/";
  last_.reset();
  for (auto next = placements_.lower_bound(front);
       next != placements_.end() && next->first.starts_with(front);) {
    taken.push_back(std::move(next->second));
    next = placements_.erase(next);
  }
  return taken;
}

std::optional<std::string> Layout::follow(std::string_view path, bool whole) const {
  constexpr int kMostLinks = 40;
  const auto first_parts = words(path, "/");
  std::deque<std::string_view> parts(first_parts.begin(), first_parts.end());
  std::string real;
  for (int links = 0; !parts.empty();) {
    const std::string_view part = parts.front();
    parts.pop_front();
    if (part == ".") continue;
    if (part == "..") {
      if (real.empty()) return std::nullopt;
      real.resize(has(real, '/') ? real.rfind('/') : 0);
      continue;
    }
    const size_t parent_size = real.size();
    real.append(real.empty() ? "" : "/").append(part);
    const auto found = parts.empty() && !whole ? placements_.end() : placements_.find(real);
    if (found == placements_.end() || found->second.file.type != Type::Symlink) continue;
    const std::string& target = found->second.file.content;
    if (target.starts_with('/') || ++links > kMostLinks) return std::nullopt;
    const auto target_parts = words(target, "/");
    parts.insert(parts.begin(), target_parts.begin(), target_parts.end());
    real.resize(parent_size);
  }
  return real;
}

void Layout::copy_links() {
  std::vector<Placement> copies;
  Strings links;
  const std::function<void(const std::string&, const std::string&, const Placement&, int)> copy =
      [&](const std::string& from, const std::string& to, const Placement& link, int depth) {
        const std::string real = spelled(follow(from, true).value_or(""));
        if (real.empty() || depth > 8) fail_layout(link, "is a link to a folder that holds it");
        for (auto next = placements_.lower_bound(real);
             next != placements_.end() && next->first.starts_with(real); ++next) {
          const std::string rest = next->first.substr(real.size());
          if (!rest.empty() && rest[0] != '/') continue;
          if (next->second.file.type == Type::Symlink) {
            copy(next->first, to + rest, link, depth + 1);
          } else {
            copies.emplace_back(next->second).file.path = to + rest;
          }
        }
      };
  for (const auto& [path, placement] : placements_) {
    if (placement.file.type == Type::Symlink) copy(links.emplace_back(path), path, placement, 0);
  }
  last_.reset();
  for (const std::string& path : links) placements_.erase(path);
  for (Placement& placement : copies) place(std::move(placement));
}

void Layout::settle(Progress& progress) {
  for (bool moved = true; moved;) {
    std::vector<Placement> rerouted;
    last_.reset();
    for (auto next = placements_.begin(); next != placements_.end(); ++next) {
      const auto& [path, parent] = *next;
      const auto after = std::next(next);
      if (parent.file.type == Type::Folder || after == placements_.end() ||
          !after->first.starts_with(path))
        continue;
      const std::string folder = path + "/";
      auto inside = placements_.lower_bound(folder);
      while (inside != placements_.end() && inside->first.starts_with(folder)) {
        if (parent.file.type == Type::File) {
          fail_layout(inside->second, fmt::format("needs {} to be a folder, but it is a file of {}",
                                                  path, parent.owner));
        }
        rerouted.push_back(std::move(inside->second));
        inside = placements_.erase(inside);
      }
    }
    moved = !rerouted.empty();
    for (Placement& placement : rerouted) {
      const std::optional<std::string> real = follow(placement.file.path, false);
      if (!real) fail_layout(placement, "leads out of the stack through a link");
      placement.file.path = *real;
      place(std::move(placement));
    }
  }
  for (const auto& [path, placement] : placements_) {
    if (placement.file.type == Type::Symlink && !follow(path, true)) {
      fail_layout(placement, "is a link that leads out of the stack or in a circle");
    }
  }
  if (platform_.is_windows()) copy_links();
  for (const auto& [owners, paths] : std::exchange(overwritten_, {})) {
    progress.warn(
        fmt::format("{} replaces {}{} of {}", owners.first, paths[0],
                    paths.size() > 1 ? fmt::format(" and {} more files", paths.size() - 1) : "",
                    owners.second));
  }
}

}  // namespace tfprov
