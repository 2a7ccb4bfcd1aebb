#include "plugins/conda/relocate.hpp"

#include <fmt/core.h>

#include "base/error.hpp"
#include "plugins/conda/quoting.hpp"
#include "plugins/python/python.hpp"

namespace tfprov::conda {

std::vector<uint64_t> find_placeholders(ByteStream& content, std::string_view placeholder) {
  const std::boyer_moore_horspool_searcher searcher(placeholder.begin(), placeholder.end());
  std::vector<uint64_t> offsets;
  BufferedStream buffered(content);
  for (std::string_view ahead;
       (ahead = buffered.peek(placeholder.size())).size() >= placeholder.size();) {
    const auto at =
        static_cast<size_t>(std::search(ahead.begin(), ahead.end(), searcher) - ahead.begin());
    if (at < ahead.size()) offsets.push_back(buffered.position() + at);
    buffered.skip(at < ahead.size() ? at + placeholder.size()
                                    : ahead.size() + 1 - placeholder.size());
  }
  return offsets;
}

std::string relocate_text(std::string_view content, const Relocation& relocation,
                          std::string_view path) {
  std::string text;
  size_t done = 0;
  for (const uint64_t offset : relocation.offsets) {
    text.append(content.substr(done, offset - done));
    text.append(quoted_prefix(relocation.prefix, path, content.substr(0, offset)));
    done = offset + relocation.placeholder.size();
  }
  text.append(content.substr(done));
  return relocation.has_shebangs ? python::with_working_shebang(std::move(text), relocation.prefix)
                                 : text;
}

std::string relocate_launcher(std::string_view content, const Relocation& relocation) {
  const size_t mark = relocation.offsets.empty() ? std::string_view::npos
                                                 : content.rfind("#!", relocation.offsets.back());
  const size_t end = content.find('\n', mark);
  if (end == std::string_view::npos || !trim(content.substr(end)).starts_with("PK\3\4"))
    return std::string(content);
  const std::string_view program = trim(content.substr(mark + 2, end - mark - 2), "\"\r");
  return fmt::format("{}#!\"{}\"{}", content.substr(0, mark),
                     replace_all(program, relocation.placeholder, relocation.prefix),
                     content.substr(end));
}

std::vector<Patch> relocate_binary(std::string_view content, const Relocation& relocation,
                                   std::string_view origin) {
  if (!relocation.offsets.empty() && relocation.prefix.size() > relocation.placeholder.size()) {
    throw Error({.what = fmt::format("cannot relocate {}", origin),
                 .cause = fmt::format("the prefix {} is {} bytes; this file has room for {}",
                                      relocation.prefix, relocation.prefix.size(),
                                      relocation.placeholder.size()),
                 .remedy = "choose a shorter --prefix"});
  }
  std::vector<Patch> patches;
  // One patch for each string, from its first placeholder to its end.
  for (std::span<const uint64_t> rest = relocation.offsets; !rest.empty();) {
    const uint64_t begin = rest[0];
    const uint64_t end = std::min(content.find('\0', begin), content.size());
    std::string text =
        replace_all(content.substr(begin, end - begin), relocation.placeholder, relocation.prefix);
    text.resize(end - begin);
    patches.push_back({begin, std::move(text)});
    while (!rest.empty() && rest[0] < std::max(end, begin + 1)) rest = rest.subspan(1);
  }
  return patches;
}

}  // namespace tfprov::conda
