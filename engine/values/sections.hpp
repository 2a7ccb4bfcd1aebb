#pragma once

#include <map>
#include <memory>

namespace tfprov {

/// What plugins have read from a manifest or from the catalog. Each keeps its part in a type of
/// its own, which the engine carries without knowing it. Copies share their parts.
class Sections {
 public:
  /// An empty one if nothing was read.
  template <class Section>
  const Section& get() const {
    static const Section kEmpty{};
    const auto found = parts_.find(&key<Section>);
    return found == parts_.end() ? kEmpty : *static_cast<const Section*>(found->second.get());
  }

  /// For use while reading.
  template <class Section>
  Section& edit() {
    std::shared_ptr<void>& part = parts_[&key<Section>];
    if (!part) part = std::make_shared<Section>();
    return *static_cast<Section*>(part.get());
  }

 private:
  /// Its address stands for the type. libstdc++ does not order `type_index` consistently on
  /// Windows.
  template <class Section>
  static inline char key = 0;

  std::map<const char*, std::shared_ptr<void>> parts_;
};

}  // namespace tfprov
