#include "plugins/conda/relocate.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::conda {

std::vector<uint64_t> find_placeholders(std::string_view content, std::string_view placeholder) {
  std::vector<uint64_t> offsets;
  for (size_t at = content.find(placeholder); at != std::string_view::npos;
       at = content.find(placeholder, at + placeholder.size())) {
    offsets.push_back(at);
  }
  return offsets;
}

std::string relocate_text(std::string_view content, const Relocation& relocation) {
  std::string text;
  size_t done = 0;
  for (const uint64_t offset : relocation.offsets) {
    text.append(content.substr(done, offset - done)).append(relocation.prefix);
    done = offset + relocation.placeholder.size();
  }
  text.append(content.substr(done));
  return python::with_working_shebang(std::move(text), relocation.prefix);
}

std::string relocate_binary(std::string_view content, const Relocation& relocation,
                            std::string_view origin) {
  if (!relocation.offsets.empty() && relocation.prefix.size() > relocation.placeholder.size()) {
    throw Error({.what = fmt::format("cannot relocate {}", origin),
                 .cause = fmt::format("the prefix {} is {} bytes; this file has room for {}",
                                      relocation.prefix, relocation.prefix.size(),
                                      relocation.placeholder.size()),
                 .remedy = "choose a shorter --prefix"});
  }
  std::string image;
  image.reserve(content.size());
  size_t done = 0;
  for (size_t i = 0; i < relocation.offsets.size(); ++i) {
    image.append(content.substr(done, relocation.offsets[i] - done)).append(relocation.prefix);
    done = relocation.offsets[i] + relocation.placeholder.size();
    const size_t end = std::min(content.find('\0', done), content.size());
    if (i + 1 < relocation.offsets.size() && relocation.offsets[i + 1] < end) continue;
    image.append(content.substr(done, end - done)).resize(end);
    done = end;
  }
  return image.append(content.substr(done));
}

}  // namespace tfprov::conda
