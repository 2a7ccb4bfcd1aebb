#pragma once

#include <string>

#include "engine/install/install.hpp"
#include "engine/stack/recipe.hpp"
#include "engine/target/request.hpp"
#include "plugins/oci/blobs.hpp"
#include "plugins/oci/program.hpp"

namespace tfprov::oci {

struct Built {
  std::string digest;
  std::string base_digest;
  uint64_t bytes;
};

/// Its image depends on the recipe, the base and this program, and on nothing else.
class ImageBuilder {
 public:
  /// Fetches the base.
  ImageBuilder(const Fetcher& fetcher, const Store& store, Progress& progress,
               const Platform& platform, const std::string& base, const Path& out, std::string tag);

  /// `request`, with the base's glibc for its target.
  Request on_base(const Request& request) const;
  /// The request is one from `on_base`, and so are the generations.
  Built build(const Request& request, const GenerationBuilder& generations, Recipe recipe) const;

 private:
  const Store& store_;
  Progress& progress_;
  LayoutFolder out_;
  std::string tag_;
  Base base_;
  std::string glibc_;  // The base's.
  OwnProgram program_;
};

}  // namespace tfprov::oci
