#pragma once

#include <string>
#include <string_view>

namespace tfprov {

/// Whose login environment a stack goes into.
enum class Persist { None, User, System };

/// As manifests and stored files write it.
inline std::string persist_name(Persist persist) {
  return persist == Persist::User ? "user" : persist == Persist::System ? "system" : "";
}

/// None for any other name.
inline Persist persist_named(std::string_view name) {
  return name == "user" ? Persist::User : name == "system" ? Persist::System : Persist::None;
}

}  // namespace tfprov
