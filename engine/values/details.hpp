#pragma once

#include <map>
#include <string>

#include "base/text.hpp"

namespace tfprov {

/// Declares a fact that a locked package may have: its type, and its key in the lock.
template <class Value>
struct Detail {
  const char* key;
  char separator = '\n';  // Between the items of a list.
};

/// A locked package's facts beyond those that every package has. One that is missing reads as
/// empty, zero or false.
class Details {
 public:
  template <class Value>
  bool has(Detail<Value> detail) const {
    return texts_.contains(detail.key);
  }

  std::string get(Detail<std::string> detail) const { return text(detail.key); }
  bool get(Detail<bool> detail) const { return !text(detail.key).empty(); }
  uint64_t get(Detail<uint64_t> detail) const { return parse_number(text(detail.key)).value_or(0); }
  Strings get(Detail<Strings> detail) const {
    const std::string all = text(detail.key);
    const std::vector<std::string_view> items = words(all, {&detail.separator, 1});
    return {items.begin(), items.end()};
  }

  void set(Detail<std::string> detail, std::string value) { texts_[detail.key] = std::move(value); }
  void set(Detail<bool> detail, bool value) { texts_[detail.key] = value ? "true" : ""; }
  void set(Detail<uint64_t> detail, uint64_t value) { texts_[detail.key] = std::to_string(value); }
  void set(Detail<Strings> detail, const Strings& items) {
    texts_[detail.key] = join(items, {&detail.separator, 1});
  }

  /// As the lock has them, with any that only a later release declares.
  std::map<std::string, std::string>& stored() { return texts_; }
  const std::map<std::string, std::string>& stored() const { return texts_; }

  bool operator==(const Details&) const = default;

 private:
  std::string text(const char* key) const {
    const auto found = texts_.find(key);
    return found == texts_.end() ? "" : found->second;
  }

  std::map<std::string, std::string> texts_;
};

}  // namespace tfprov
