#pragma once

#include "engine/values/details.hpp"

namespace tfprov::pypi {

constexpr Detail<std::string> kPage{"page"};                  // Of the maker's index that lists it.
constexpr Detail<std::string> kSubdirectory{"subdirectory"};  // Of its archive or repository.
constexpr Detail<std::string> kSshUser{"ssh_user"};           // `origin` has no user.
constexpr Detail<bool> kRequested{"requested"};               // The manifest names it.
constexpr Detail<Strings> kBuildRequires{"build_requires"};

}  // namespace tfprov::pypi
